package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// verify checks that the committed study has the verdicts of a fresh one, and that the committed pages equal files.
func verify(fresh *report.Report, files map[string][]byte) error {
	committed, err := loadReport(studyFile)
	if err != nil {
		return err
	}
	errs := []error{sameVerdicts(committed, fresh)}
	for _, name := range []string{reportFile, commentFile} {
		got, _ := os.ReadFile(name) // a missing file differs too
		if diff := udiff.Unified(name, "this run", string(got), string(files[name])); diff != "" {
			errs = append(errs, fmt.Errorf("%s is not what its evidence gives; run make report\n%s", name, diff))
		}
	}
	return errors.Join(errs...)
}

// verdicts returns a study's results without their wording, which may vary with a tool's messages.
func verdicts(r *report.Report) map[string]string {
	all := map[string]string{
		"the verdict":           string(r.Verdict),
		"the tools":             fmt.Sprint(r.Tools),
		"the diff":              r.Study.Diff,
		"the uses of groupName": fmt.Sprint(r.Study.GroupNameUses),
	}
	for _, row := range r.Study.Rows {
		row.Problems = nil
		all[fmt.Sprintf("%s without %s", row.Generator, row.LeftOut)] = fmt.Sprintf("%+v", row)
	}
	for _, c := range r.Study.Conclusions {
		all[fmt.Sprintf("%s under %s", c.Edit, c.Generator)] = string(c.Result)
	}
	for _, step := range r.Study.NextSteps {
		all[string(step.Name)] = fmt.Sprintf("works before: %v, after: %v, builder: %v",
			step.Before.Works, step.After.Works, step.After.Builder)
	}
	return all
}

func sameVerdicts(committed, fresh *report.Report) error {
	was, is := verdicts(committed), verdicts(fresh)
	if maps.Equal(was, is) {
		return nil
	}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(is)) {
		if was[name] != is[name] {
			errs = append(errs, fmt.Errorf("%s:\n  committed: %.500s\n  now:       %.500s", name, was[name], is[name]))
		}
	}
	errs = append(errs, errors.New("a new run differs from REPORT.md; run make report, and read what changed"))
	return errors.Join(errs...)
}
