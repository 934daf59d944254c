package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// verify holds the committed study to a fresh one, and the committed pages to their evidence.
func verify(fresh *report.Report, command string) error {
	committed, err := load(studyFile)
	if err != nil {
		return err
	}
	if err := sameVerdicts(committed, fresh); err != nil {
		return err
	}
	files, err := renderFiles(committed, command)
	if err != nil {
		return err
	}
	var errs []error
	for name, want := range files {
		got, _ := os.ReadFile(name) // a missing file differs too
		if !bytes.Equal(got, want) {
			errs = append(errs, fmt.Errorf("%s is not what its evidence gives; run make report", name))
		}
	}
	return errors.Join(errs...)
}

// verdicts is a study without its wording, which may vary with a tool's messages.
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
