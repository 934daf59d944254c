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
	for _, w := range p.client.writes {
		if w.isApply() && w.fetched {
			p.report(report.Finding{
				Position: w.at,
				Message: "an object that was read from the server is applied, " +
					"so this manager claims every field of it",
				Fix: "start from an empty builder, and set only what this controller decides",
			})
		}
	}
}
