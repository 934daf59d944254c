// Command publish writes REPORT.md and its comment from a study's JSON and the
// other evidence in docs/evidence. It runs from the top of the repository.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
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
	onlyVerify := flag.Bool("verify", false, "write nothing, and fail if the committed verdicts are not the study's")
	operatorsDir := flag.String("operators", "",
		"a `folder` of reports named OWNER+REPO@COMMIT.json and OWNER+REPO@COMMIT.no-alias.json, to record anew")
	flag.Parse()
	log.SetFlags(0)

	fresh, err := load(flag.Arg(0))
	switch {
	case err != nil || fresh.Study == nil:
		err = errors.Join(fmt.Errorf("%s is no study", flag.Arg(0)), err)
	case *onlyVerify:
		err = verify(fresh, *command)
	default:
		err = write(fresh, *command, *operatorsDir)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func write(fresh *report.Report, command, operatorsDir string) error {
	if err := errors.Join(recordOperators(operatorsDir), recordSuite()); err != nil {
		return err
	}
	files, err := renderFiles(fresh, command)
	if err != nil {
		return err
	}
	for name, data := range files {
		if err := os.WriteFile(name, data, 0o644); err != nil {
			return err
		}
	}
	return nil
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

// renderFiles returns the content of each file that follows from a study and the other evidence.
func renderFiles(result *report.Report, command string) (map[string][]byte, error) {
	operators, operatorsErr := operatorsSection()
	suite, suiteErr := suiteSection()
	upstream, upstreamErr := upstreamSection(context.Background(), result.Study)
	comment, commentErr := render.Reports(render.Comment, render.Screen{}, result)
	data, dataErr := render.Reports(render.JSON, render.Screen{}, result)
	if err := errors.Join(operatorsErr, suiteErr, upstreamErr, commentErr, dataErr); err != nil {
		return nil, err
	}
	rerun := "## Running it again\n\n" +
		"`make report` runs this study and writes this file; `make verify-report` fails if a verdict has changed.\n\n" +
		render.Fence("sh", command) + "\n"
	page := render.StudyPage(result, render.Supplement{
		Command:   "make report",
		Operators: operators,
		Sections:  suite + upstream + rerun,
	})
	return map[string][]byte{reportFile: []byte(page), commentFile: comment, studyFile: data}, nil
}
