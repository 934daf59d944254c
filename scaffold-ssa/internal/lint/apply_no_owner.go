package lint

import (
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "apply-no-owner",
		Topic:    report.ControllerCode,
		Severity: report.Warning,
		Rank:     3,
		Summary:  "An apply names no field owner, which the server refuses.",
	}, findAppliesWithoutOwner)
}

func findAppliesWithoutOwner(p *pass) {
	if slices.ContainsFunc(p.project.Sources, givesClientAnOwner) {
		return
	}
	for _, w := range p.client.writes {
		if w.isApply() && !slices.ContainsFunc(w.options, mayNameOwner) {
			p.report(report.Finding{
				Position: w.at,
				Message:  "this apply names no field owner, so the server refuses it",
				Fix:      `add client.FieldOwner("your-controller")`,
			})
		}
	}
}

// givesClientAnOwner reports whether a file may set up a client that carries the owner for all of its calls.
func givesClientAnOwner(f *gosource.File) bool {
	return !f.IsTest() && f.Contains("WithFieldOwner(", "FieldOwner:", ".FieldOwner = ")
}

// mayNameOwner is false only for the options that are known not to. Of one behind
// an interface or in a struct, it cannot be told what it holds.
func mayNameOwner(option types.Type) bool {
	others := []string{
		clientPackage + ".forceOwnership",
		clientPackage + ".dryRunAll",
		clientPackage + ".FieldValidation",
	}
	return !slices.Contains(others, gotypes.Qualified(option))
}
