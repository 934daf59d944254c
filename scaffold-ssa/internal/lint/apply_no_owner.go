package lint

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "apply-no-owner",
		Topic:    report.ControllerCode,
		Severity: report.Warning,
		Rank:     7,
		Summary:  "An apply names no field owner, which the server refuses.",
	}, findAppliesWithoutOwner)
}

func findAppliesWithoutOwner(p *pass) {
	if slices.ContainsFunc(p.project.Sources, givesClientAnOwner) {
		return
	}
	for _, r := range p.applies() {
		if r.LacksManager {
			p.report(r.Position, noField,
				"this apply names no field owner, so the server refuses it",
				`add client.FieldOwner("your-controller")`)
		}
	}
}

// givesClientAnOwner reports whether a file may set up a client that carries the owner for all of its calls.
func givesClientAnOwner(f *gosource.File) bool {
	return !f.IsTest() && f.Contains("WithFieldOwner(", "FieldOwner:", ".FieldOwner = ")
}
