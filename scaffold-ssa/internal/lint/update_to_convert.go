package lint

import (
	"fmt"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/writes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const updateToConvert = "update-to-convert"

func init() {
	register(report.Rule{
		Name:     updateToConvert,
		Topic:    report.ControllerCode,
		Severity: report.Note,
		Rank:     9,
		Summary:  "A call that writes could become an apply. `scaffold-ssa writes` also lists those that should not.",
	}, findUpdates)
}

func findUpdates(p *pass) {
	for _, group := range writes.Judge(p.calls).Groups {
		for _, call := range group.Calls {
			if call.Verdict == report.LeaveAlone {
				continue
			}
			p.report(call.Position, group.Kind.Name,
				fmt.Sprintf("this write of the %s could become an apply", group.Kind.Name),
				"run scaffold-ssa writes, which lists every write, with what to hand over first")
		}
	}
}
