package lint

import (
	"fmt"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "deprecated-apply-patch",
		Topic:    report.ControllerCode,
		Severity: report.Warning,
		Rank:     4,
		Summary:  "The deprecated `client.Apply` patch constant is used.",
	}, findApplyPatches)
}

func findApplyPatches(p *pass) {
	m := p.project.Modules.Requiring(gomod.ControllerRuntime)
	if m == nil || gomod.Minor(m.Version(gomod.ControllerRuntime)) < gomod.RuntimeWithApply {
		return // there is nothing better to use yet
	}
	for _, at := range p.client.applyPatches {
		p.report(report.Finding{
			Position: at,
			Message: fmt.Sprintf("the client.Apply patch is deprecated from controller-runtime v0.%d",
				gomod.RuntimeWithStatusApply),
			Fix: "pass a builder to Client.Apply or Status().Apply",
		})
	}
}
