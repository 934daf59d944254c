// Command report writes REPORT.md and its comment from a study's JSON and the
// other evidence in docs/evidence. It runs from the top of the repository.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"reflect"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const (
	reportFile    = "REPORT.md"
	commentFile   = "docs/evidence/comment.md"
	studyFile     = "docs/evidence/study.json"
	operatorsFile = "docs/evidence/operators.json"
	suiteFile     = "docs/evidence/suite.json"
	junitFile     = "out/e2e/kind/junit.xml"
)

func main() {
	command := flag.String("command", "", "the command that ran the study")
	verify := flag.Bool("verify", false, "write nothing, and fail if the committed verdicts are not the study's")
	operators := flag.String("operators", "", "a `folder` of reports named OWNER+REPO@COMMIT.json and OWNER+REPO@COMMIT.no-alias.json, to record anew")
	flag.Parse()
	log.SetFlags(0)
	if err := run(flag.Arg(0), *command, *operators, *verify); err != nil {
		log.Fatal(err)
	}
}

func run(name, command, operators string, verify bool) error {
	fresh, err := load(name)
	if err != nil || fresh.Study == nil {
		return errors.Join(fmt.Errorf("%s is no study", name), err)
	}
	study := fresh
	if verify {
		if study, err = load(studyFile); err == nil {
			err = sameVerdicts(study, fresh)
		}
	} else {
		err = errors.Join(recordOperators(operators), recordSuite())
	}
	if err != nil {
		return err
	}

	files, err := render(study, command)
	for name, want := range files {
		if !verify {
			err = errors.Join(err, os.WriteFile(name, want, 0o644))
		} else if got, _ := os.ReadFile(name); !bytes.Equal(got, want) {
			err = errors.Join(err, fmt.Errorf("%s is not what its evidence gives; run make report", name))
		}
	}
	return err
}

func load(name string) (*report.Report, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	reports, err := report.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return reports[0], nil
}

func render(study *report.Report, command string) (map[string][]byte, error) {
	operators, err1 := operatorsSection()
	suite, err2 := suiteSection()
	upstream, err3 := upstreamSection(context.Background(), study.Study)
	var comment, data bytes.Buffer
	if err := errors.Join(err1, err2, err3, report.Render(&comment, "comment", false, study), report.Render(&data, "json", false, study)); err != nil {
		return nil, err
	}
	rerun := "## Running it again\n\n`make report` runs this study and writes this file; `make verify-report` fails if a verdict has changed.\n\n" + report.Fence("sh", command) + "\n"
	text := report.StudyMarkdown(study, report.Supplement{Command: "make report", Operators: operators, Sections: suite + upstream + rerun})
	return map[string][]byte{reportFile: []byte(text), commentFile: comment.Bytes(), studyFile: data.Bytes()}, nil
}

// verdicts is a study without its wording, which may vary with a tool's messages.
func verdicts(r *report.Report) map[string]string {
	all := map[string]string{"the verdict": string(r.Verdict), "the tools": fmt.Sprint(r.Tools), "the diff": r.Study.Diff, "the uses of groupName": fmt.Sprint(r.Study.GroupNameUses)}
	for _, t := range r.Study.Rows {
		t.Problems = nil
		all[fmt.Sprintf("%s without %s", t.Generator, t.LeftOut)] = fmt.Sprintf("%+v", t)
	}
	for _, c := range r.Study.Conclusions {
		all[fmt.Sprintf("%s under %s", c.Edit, c.Generator)] = c.Result
	}
	for _, n := range r.Study.NextSteps {
		all[n.Name] = fmt.Sprintf("works before: %v, after: %v, builder: %v", n.Before.Works, n.After.Works, n.After.Builder)
	}
	return all
}

func sameVerdicts(committed, fresh *report.Report) (err error) {
	was, is := verdicts(committed), verdicts(fresh)
	if reflect.DeepEqual(was, is) {
		return nil
	}
	for name := range is {
		if was[name] != is[name] {
			err = errors.Join(err, fmt.Errorf("%s:\n  committed: %.500s\n  now:       %.500s", name, was[name], is[name]))
		}
	}
	return errors.Join(err, errors.New("a new run differs from REPORT.md; run make report, and read what changed"))
}
