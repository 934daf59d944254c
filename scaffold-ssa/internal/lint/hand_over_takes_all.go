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
	}, findWideHandOvers)
}

// commonName is the name of nearly every Kubebuilder binary, and so its default field manager.
const commonName = "manager"

// sharedPaths are the paths below which other writers have fields beside a controller's own.
var sharedPaths = []string{"spec", "status", "status.conditions", "metadata", "metadata.finalizers"}

func findWideHandOvers(p *pass) {
	for _, r := range p.calls.Upgrades {
		if slices.Contains(r.OldNames, commonName) && !p.isOnlyWriter(r) {
			p.reportHandOver(r, "csaupgrade takes all",
				"hand over only this controller's paths, with migrate --helpers")
		}
	}
	for _, r := range p.calls.Requests {
		i := slices.IndexFunc(r.Paths, func(path string) bool { return slices.Contains(sharedPaths, path) })
		if i >= 0 && !takesFetchedObject(r) && slices.Contains(r.OldNames, commonName) && !p.isOnlyWriter(r) {
			p.reportHandOver(r, "this hand-over takes all of "+r.Paths[i], "name this controller's own fields in Paths")
		}
	}
}

func (p *pass) reportHandOver(r *calls.Request, what, fix string) {
	p.report(r.Position, r.Kind.Name,
		what+` that was written to the `+cmp.Or(r.Kind.Name, "resource")+` as "manager", `+
			"which is the name of other operators and of this binary's other controllers too; "+
			"the next apply deletes what they wrote",
		fix)
}

// isOnlyWriter reports whether a hand-over is safe because its Kind is a child that the project creates, and that it
// only ever changes by applies.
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
