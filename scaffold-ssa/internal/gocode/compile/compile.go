// Package compile owns the checks that a project builds and vets, tests too, no
// worse after a change than before. It must not know what the change is for.
package compile

import (
	"context"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
)

// Builders is the check that the API packages and the builders compile. If they
// do not, it reports what blame makes of the compiler's problems.
func Builders(blame func(problems []string) []report.Finding) check.Check {
	return func(_ context.Context, _, after *snapshot.Snapshot) (report.Part, error) {
		claim := report.Claim{ID: "compile", Subject: after.Project.Name()}
		if after.Builders.Failed {
			return report.PartOf(claim.Skipped("the generator failed")), nil
		}
		if after.Compiles() {
			evidence := report.Count(len(after.Code.API), "API or builder package") + " compile"
			return report.PartOf(claim.Passed(evidence)), nil
		}
		// A package has the problems of those that it imports too.
		var problems []string
		for _, pkg := range after.Code.API {
			problems = append(problems, pkg.Problems...)
		}
		slices.Sort(problems)
		problems = slices.Compact(problems)
		part := report.PartOf(claim.Failed(report.Clip(report.Some(problems, 3), 700)))
		part.Findings = blame(problems)
		return part, nil
	}
}
