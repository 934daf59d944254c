package lint

import (
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "update-to-convert",
		Topic:    report.ControllerCode,
		Severity: report.Note,
		Rank:     5,
		Summary:  "`Update`, `CreateOrUpdate` or `Status().Update` writes a Kind that has builders.",
	}, findUpdates)
}

func findUpdates(p *pass) {
	for _, w := range p.client.writes {
		i := slices.IndexFunc(p.project.Kinds, func(k *project.Kind) bool {
			// By name, as the model and the calls come from different loads.
			return p.builders.Of(k) != "" && gotypes.Qualified(k.Type) == gotypes.Qualified(w.object)
		})
		if w.isApply() || i < 0 {
			continue
		}
		kind := p.project.Kinds[i].Name
		p.report(report.Finding{
			Position: w.at,
			Field:    kind,
			Message: fmt.Sprintf("%s writes a %s, which has builders; "+
				"an apply cannot remove what this wrote until it is handed over", w.method, kind),
			Fix: howToConvert(w.method),
		})
	}
}

func howToConvert(from method) string {
	const handOver = "after handing over only the fields that this controller applies"
	if from == statusUpdate {
		return "use Status().Apply, " + handOver
	}
	return "use Client.Apply, " + handOver
}
