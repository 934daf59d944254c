// Package compile checks that a change breaks neither the build nor go vet, in tests too. It also tells the
// user when Go's first build of the dependencies is what takes time. It must not know what the change is for.
package compile

import (
	"context"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
)

// Builders returns the check that the API packages and the builders compile. If they do not,
// blame turns the compiler's errors into findings.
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
		// Each package repeats the problems of its imports, so remove the duplicates.
		var problems []string
		for _, pkg := range after.Code.API {
			problems = append(problems, pkg.Problems...)
		}
		slices.Sort(problems)
		problems = slices.Compact(problems)
		part := report.PartOf(claim.Failed(report.Clip(report.ListFirst(problems, 3), 700)))
		part.Findings = blame(problems)
		return part, nil
	}
}
