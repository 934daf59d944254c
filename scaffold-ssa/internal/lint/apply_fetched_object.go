package lint

import "github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"

func init() {
	register(report.Rule{
		Name:     "apply-fetched-object",
		Topic:    report.ControllerCode,
		Severity: report.Warning,
		Rank:     1,
		Summary:  "An object read from the server is applied, which claims every field.",
	}, findFetchedApplies)
}

func findFetchedApplies(p *pass) {
	for _, r := range p.applies() {
		if !r.IsStored || takesFetchedObject(r) {
			continue
		}
		p.report(r.Position, noField,
			"an object that was read from the server at "+r.Lookup.Position.String()+" is applied, "+
				"so this manager claims every field of it",
			"start from an empty builder, and set only what this controller decides")
	}
}
