package lint

import (
	"fmt"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "deprecated-apply-patch",
		Topic:    report.ControllerCode,
		Severity: report.Warning,
		Rank:     8,
		Summary:  "The deprecated `client.Apply` patch constant is used.",
	}, findApplyPatches)
}

func findApplyPatches(p *pass) {
	m := p.project.Modules.Requiring(gomod.ControllerRuntime)
	if m == nil || gomod.Minor(m.Version(gomod.ControllerRuntime)) < gomod.RuntimeWithApply {
		return // there is nothing better to use yet
	}
	fix := "pass a builder to Client.Apply or Status().Apply"
	if gomod.Minor(m.Version(gomod.ControllerRuntime)) < gomod.RuntimeWithStatusApply {
		fix = "pass a builder to Client.Apply; a status has no other way until then"
	}
	const message = "the client.Apply patch is deprecated from controller-runtime v0.%d"
	for _, at := range p.calls.ApplyPatches {
		p.report(at, noField, fmt.Sprintf(message, gomod.RuntimeWithStatusApply), fix)
	}
}
