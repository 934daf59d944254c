//go:build e2e

package pipeline

import (
	"cmp"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// upgradeCase is the header of a pair of builds of one operator. Its folder old/ is laid over the operator and
// committed, and new/ over that. A folder fix/ is a sound new build that changes something on purpose.
type upgradeCase struct {
	// Verdict and First are of the new build, with and without --expect-changes. First is the report's first finding.
	Verdict report.Verdict
	First   fixture.WantFinding
	// Errors is the most that the report may have. The default is 2: the harm, and the change behind it.
	Errors int
}

func TestRealUpgrades(t *testing.T) {
	operator := fixture.Load[struct{}](t, "testdata/harbor.txtar").Files
	for _, c := range fixture.LoadAll[upgradeCase](t, "testdata/upgrades") {
		t.Run(c.Name, func(t *testing.T) {
			dir := fixture.Dir(t)
			lay := func(files ...fixture.Files) {
				fixture.Write(t, dir, files...)
				fixture.Run(t, dir, filepath.Join(fixture.Repository(), "bin", "controller-gen"), "paths=./api/v1",
					"object:headerFile=hack/boilerplate.go.txt", "crd", "output:crd:artifacts:config=config/crd/bases")
			}
			rehearse := func(expectsChanges bool) *report.Report {
				options := RehearseOptions{ExpectsChanges: expectsChanges}
				options.Dir, options.Against = dir, "HEAD"
				outcome, err := Rehearse(t.Context(), options)
				fixture.Must(t, err)
				fixture.AssertFitsSchema(t, outcome.Report)
				return outcome.Report
			}
			lay(fixture.GoMod(t, "example.org/harbor"), operator, c.Files.Under("old"))
			fixture.Commit(t, dir)

			lay(c.Files.Under("new"))
			for _, expectsChanges := range []bool{false, true} {
				got := rehearse(expectsChanges)
				shown := slices.DeleteFunc(slices.Clone(got.Findings), report.Finding.IsOld)
				isFirst := len(c.Header.First.Matching(shown[:min(1, len(shown))])) > 0
				if got.Verdict != c.Header.Verdict || !isFirst ||
					got.CountOpen(report.Error) > cmp.Or(c.Header.Errors, 2) ||
					got.Rehearsed.FailsOnlyOnChanges {
					t.Errorf("with --expect-changes=%v it is %s:%s", expectsChanges, got.Verdict,
						fixture.Describe(shown))
				}
			}

			if fix := c.Files.Under("fix"); len(fix) > 0 {
				fixture.Run(t, dir, "git", "stash", "--include-untracked")
				lay(fix)
				if got := rehearse(true); got.Verdict != report.VerdictPassed {
					t.Errorf("the fix is %s: %q%s", got.Verdict, got.Rehearsed.Unseen, fixture.Describe(got.Findings))
				}
			}
		})
	}
}
