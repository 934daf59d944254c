package lint

import (
	"fmt"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/writes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/rbac"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "apply-not-permitted",
		Topic:    report.ControllerCode,
		Severity: report.Warning,
		Rank:     6,
		Summary:  "The project's RBAC lacks `patch` for an apply or a hand-over, or `create` for an apply of a child.",
	}, findForbiddenApplies)
	register(report.Rule{
		Name:     "rbac-unknown",
		Topic:    report.ControllerCode,
		Severity: report.Note,
		Summary:  "The project applies, and has neither RBAC markers nor a bound role to hold that to.",
	}, findUnknownRBAC)
}

func findForbiddenApplies(p *pass) {
	for _, r := range p.calls.Requests {
		if (r.Verb != calls.Apply && r.Verb != calls.HandOver) || r.Kind.Name == "" {
			continue
		}
		subresource := r.Subresource
		if r.Verb == calls.HandOver {
			subresource = ""
		}
		creates := r.Verb == calls.Apply && makesChild(r)
		lacking := writes.Lacks(p.grants(), r.Kind, subresource, creates)
		if len(lacking) == 0 {
			continue
		}
		p.report(r.Position, r.Kind.Name,
			fmt.Sprintf("the project's RBAC lacks %s on %s, so the server refuses this %s",
				lacking[0].Verb, lacking[0].Resource, r.Verb),
			"add "+strings.Join(report.RBACMarkers(lacking), " and ")+
				" and run make manifests; a Helm chart has its own copy of the role")
	}
}

func findUnknownRBAC(p *pass) {
	if applies := p.applies(); len(applies) > 0 && !p.grants().IsKnown() {
		p.report(applies[0].Position, noField,
			"whether the applies have the patch verb was not checked: "+rbac.Unknown,
			"name the rendered manifests under rehearse.manifests in .scaffold-ssa.yaml")
	}
}
