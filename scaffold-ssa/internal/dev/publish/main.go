// Command publish writes REPORT.md and the comment for Kubebuilder's issue. It fills in templates from
// a study's JSON, which the argument names, and from the results recorded in docs/evidence. Its flags
// record those results again. Run it from the top of the repository.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
)

const (
	reportFile     = "REPORT.md"
	commentFile    = "docs/evidence/comment.md"
	studyFile      = "docs/evidence/study.json"
	operatorsFile  = "docs/evidence/operators.json"
	scaffoldsFile  = "docs/evidence/scaffolds.json"
	rehearsalsFile = "docs/evidence/rehearsals.json"
	suiteFile      = "docs/evidence/suite.json"
	junitFile      = "out/e2e/kind/junit.xml"
)

type options struct {
	command, operators, kubebuilder string
	rehearse, onlyVerify            bool
}

func main() {
	var o options
	flag.StringVar(&o.command, "command", "", "the command that ran the study")
	flag.BoolVar(&o.onlyVerify, "verify", false, "write nothing, and fail if the study does not support the pages")
	flag.StringVar(&o.operators, "operators", "", "assess these `checkouts`, or those in this folder, anew")
	flag.StringVar(&o.kubebuilder, "kubebuilder", "", "try the patches and alpha update anew, with this `checkout`")
	flag.BoolVar(&o.rehearse, "rehearse", false, "rehearse the sample's conversion anew")
	flag.Parse()
	log.SetFlags(0)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := o.run(ctx, flag.Arg(0))
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (o options) run(ctx context.Context, freshStudy string) error {
	if err := o.record(ctx); err != nil {
		return err
	}
	fresh, err := loadReport(freshStudy)
	if err != nil {
		return err
	}
	if fresh.Study == nil {
		return fmt.Errorf("%s is no study", freshStudy)
	}
	data, err := gatherFacts(ctx, fresh, o.command)
	if err != nil {
		return err
	}
	files, err := data.files()
	if err != nil {
		return err
	}
	if o.onlyVerify {
		return verify(fresh, files)
	}
	for name, content := range files {
		if err := os.WriteFile(name, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// record updates the files in docs/evidence that the flags ask for.
func (o options) record(ctx context.Context) (err error) {
	if !o.onlyVerify {
		err = recordSuite()
	}
	if err == nil && o.operators != "" {
		err = recordOperators(ctx, o.operators)
	}
	if err == nil && o.kubebuilder != "" {
		err = recordScaffolds(ctx, o.kubebuilder)
	}
	if err == nil && o.rehearse {
		err = recordRehearsals(ctx)
	}
	return err
}
