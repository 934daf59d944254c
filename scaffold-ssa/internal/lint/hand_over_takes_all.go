package lint

import (
	"cmp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "hand-over-takes-all",
		Topic:    report.ControllerCode,
		Severity: report.Warning,
		Rank:     1,
		Summary:  "A hand-over takes all that was written as `manager` from an object that others write too.",
	}, findGreedyHandOvers)
}

// commonName is that of nearly every Kubebuilder binary.
const commonName = "manager"

// sharedPaths hold what others put beside a controller's own fields.
var sharedPaths = []string{"spec", "status", "status.conditions", "metadata", "metadata.finalizers"}

func findGreedyHandOvers(p *pass) {
	for _, r := range p.calls.Upgrades {
		if slices.Contains(r.OldNames, commonName) && !p.isOnlyWriter(r) {
			p.reportGreed(r, "csaupgrade takes all", "hand over only this controller's paths, with migrate --helpers")
		}
	}
	for _, r := range p.calls.Requests {
		i := slices.IndexFunc(r.Paths, func(path string) bool { return slices.Contains(sharedPaths, path) })
		if i >= 0 && !takesEdits(r) && slices.Contains(r.OldNames, commonName) && !p.isOnlyWriter(r) {
			p.reportGreed(r, "this hand-over takes all of "+r.Paths[i], "name this controller's own fields in Paths")
		}
	}
}

func (p *pass) reportGreed(r *calls.Request, what, fix string) {
	p.report(report.Finding{
		Position: r.Position,
		Field:    r.Kind.Name,
		Message: what + ` that was written to the ` + cmp.Or(r.Kind.Name, "resource") + ` as "manager", ` +
			"which is the name of other operators and of this binary's other controllers too; " +
			"the next apply deletes what they wrote",
		Fix: fix,
	})
}

// isOnlyWriter reports whether a Kind is a child that the project makes, and changes in no other way than by applies.
func (p *pass) isOnlyWriter(handOver *calls.Request) bool {
	isChild := false
	for _, r := range p.calls.Requests {
		if !r.Kind.Is(handOver.Kind) || r.Subresource != "" {
			continue
		}
		if r.Verb != calls.Apply && r.IsFetched && len(r.Edits()) > 0 && r.Verb != calls.HandOver {
			return false
		}
		isChild = isChild || makesChild(r)
	}
	return isChild && handOver.Subresource == ""
}
