package project

import (
	"errors"
	"path"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

var unusedSkip = report.Define(report.Rule{
	Name:     "unused-skip",
	Topic:    report.ProjectLayout,
	Severity: report.Note,
	Rank:     11,
	Summary:  "The Makefile's block records a `--skip-package` for a folder that has no API package.",
})

// UnusedSkips looks for each --skip-package that matches no package. One from the command line is an error.
// One that the Makefile records is only a finding, because its folder may have been deleted since.
func (t *Tree) UnusedSkips() ([]report.Finding, error) {
	recorded, err := t.Makefile.Options()
	if err != nil {
		return nil, err
	}
	var findings []report.Finding
	for _, dir := range t.Options.SkipPackages {
		isUsed := slices.ContainsFunc(t.LeftAlone, func(pkg LeftAlone) bool {
			return relpath.Within(pkg.Dir, path.Clean(dir))
		})
		cause := "--skip-package " + dir + ": no package in or below that folder has a +groupName"
		switch {
		case isUsed:
		case !slices.Contains(recorded.SkipPackages, dir):
			return nil, errors.New(cause + "\n  name a folder as it is from the project's top, such as " + t.API[0].Dir)
		default:
			findings = append(findings, unusedSkip.Found(report.Finding{
				Position: report.TopOf(t.Makefile.Path),
				Field:    dir,
				Message:  cause,
				Fix:      "run scaffold-ssa migrate with the --skip-package flags that still hold, or an empty one",
			}))
		}
	}
	return findings, nil
}
