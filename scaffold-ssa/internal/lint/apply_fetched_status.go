package lint

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "apply-fetched-status",
		Topic:    report.ControllerCode,
		Severity: report.Warning,
		Rank:     2,
		Summary:  "A status read from the server is copied into an apply, which claims what others have set.",
	}, findFetchedStatuses)
}

func findFetchedStatuses(p *pass) {
	for _, r := range p.applies() {
		fields := appliedFields(r)
		i := slices.IndexFunc(fields, func(f calls.Field) bool { return isStoredStatus(r, f) })
		if r.IsFetched || i < 0 {
			continue
		}
		part := fields[i].Top()
		p.report(r.Position, r.Kind.Name,
			"the stored "+part+" of the "+r.Kind.Name+" is copied into this apply, "+
				"so this manager claims what others have set, and they can no longer remove it",
			"set only this controller's own fields and conditions; or use ApplyStatus, of migrate --helpers")
	}
}

// isStoredStatus reports whether a field is a copy of the stored status, of its conditions, or of every condition in a
// loop.
func isStoredStatus(r *calls.Request, f calls.Field) bool {
	isCopyOf := func(path string) bool {
		return slices.ContainsFunc(f.Sources, func(s flow.Source) bool {
			return s.Origin == flow.Server && s.Name == r.Kind.Name && !s.IsComputed && s.Path == "."+path
		})
	}
	const conditions = "status.conditions"
	isOfItem := func(s flow.Source) bool { return s.Within(conditions + "." + flow.AnyKey) }
	picksSome := func(g flow.Guard) bool { return slices.ContainsFunc(g.Sources, isOfItem) }
	switch f.String() {
	case calls.Status, conditions:
		return isCopyOf(f.String())
	case conditions + "[].type":
		return isCopyOf(conditions+"."+flow.AnyKey+".type") && !slices.ContainsFunc(f.Guards(), picksSome)
	}
	return false
}
