package lint

import (
	"fmt"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "old-controller-runtime",
		Topic:    report.ProjectLayout,
		Severity: report.Warning,
		Rank:     2,
		Summary:  "controller-runtime is too old for `Client.Apply` or `Status().Apply`.",
	}, findOldRuntime)
}

func findOldRuntime(p *pass) {
	m := p.project.Modules.Requiring(gomod.ControllerRuntime)
	if m == nil {
		return
	}
	version := m.Version(gomod.ControllerRuntime)
	lacks := func(call string, since int, instead string) {
		p.report(m.PositionOf(gomod.ControllerRuntime), noField,
			fmt.Sprintf("controller-runtime %s has no %s, which came with v0.%d", version, call, since),
			"send the builder's JSON: "+instead+
				"(ctx, obj, client.RawPatch(types.ApplyPatchType, data), client.FieldOwner(name)); "+
				"or use the package of migrate --helpers, or upgrade")
	}
	switch {
	case gomod.Minor(version) < gomod.RuntimeWithApply:
		lacks("Client.Apply", gomod.RuntimeWithApply, "c.Patch")
	case gomod.Minor(version) < gomod.RuntimeWithStatusApply:
		lacks("Status().Apply", gomod.RuntimeWithStatusApply, "c.Status().Patch")
	}
}
