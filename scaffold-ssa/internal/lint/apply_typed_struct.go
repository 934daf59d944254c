package lint

import (
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "apply-typed-struct",
		Topic:    report.ControllerCode,
		Severity: report.Warning,
		Rank:     3,
		Summary:  "A typed struct is applied, be it as JSON or as unstructured, which claims its zero values.",
	}, findTypedApplies)
}

func findTypedApplies(p *pass) {
	for _, r := range p.applies() {
		// A fetched object has a rule of its own, and the helpers leave out zero values.
		if !r.IsTyped || r.IsStored || r.Client == calls.Helpers {
			continue
		}
		p.report(r.Position, r.Kind.Name,
			"a typed "+r.Kind.Name+" is applied, "+
				"so this manager claims every empty struct, and every zero value that has no omitempty",
			"build it with the generated builder, which sends only what is set; or use Apply, of migrate --helpers")
	}
}
