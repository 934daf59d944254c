package lint

import (
	"go/types"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "apply-typed-struct",
		Topic:    report.ControllerCode,
		Severity: report.Warning,
		Rank:     2,
		Summary:  "A typed struct is applied, which claims its zero values.",
	}, findTypedApplies)
}

func findTypedApplies(p *pass) {
	for _, w := range p.client.writes {
		// A fetched object has a rule of its own, and an interface does not say what it holds.
		named := gotypes.Named(w.object)
		if w.method != applyPatch || w.fetched || named == nil || types.IsInterface(named) {
			continue
		}
		name := named.Obj().Name()
		if name == "Unstructured" {
			continue
		}
		p.report(report.Finding{
			Position: w.at,
			Field:    name,
			Message:  "a typed " + name + " is applied, so this manager claims every zero value that has no omitempty",
			Fix:      "build it with the generated builder, which sends only what is set",
		})
	}
}
