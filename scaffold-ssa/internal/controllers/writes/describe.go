package writes

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/rbac"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Production is how the manager runs.
type Production struct {
	// Names are the field managers of the calls that name none.
	Names []string
	// Has reports whether a file is compiled into it. The calls of other programs have other names.
	Has    func(file string) bool
	Grants rbac.Grants
}

// Describe is the judgement as a report has it.
func (j *Judgement) Describe(production Production) *report.Writes {
	described := &report.Writes{Totals: j.Totals()}
	for _, g := range j.Groups {
		group := report.WriteGroup{
			Kind:        g.Kind.Name,
			Subresource: g.Subresource,
			Verdict:     g.Verdict(),
			OldManagers: g.oldManagers(production),
			Lacks:       []report.Permission{},
		}
		if g.Kind.HasGroup {
			group.Group = &g.Kind.Group
		}
		g.places.describe(&group)
		if g.Kind.Name != "" && len(group.OldManagers) > 0 {
			// The helpers read the object before they write to it, or to its status.
			group.Lacks = append(group.Lacks, production.Grants.Lacks(resourceOf(g.Kind), "", "get")...)
			group.Lacks = append(group.Lacks, Lacks(production.Grants, g.Kind, g.Subresource, g.creates())...)
		}
		for _, call := range g.Calls {
			group.Calls = append(group.Calls, call.describe())
		}
		described.Groups = append(described.Groups, group)
	}
	return described
}

func (c *Call) describe() report.Write {
	write := report.Write{Position: c.Position, Call: c.Call, In: c.In, Verdict: c.Verdict, Reason: c.Reason}
	write.Verb = string(c.Requests[0].Verb)
	for _, r := range c.Requests {
		if len(r.Callers) > 0 && !slices.Contains(write.Callers, r.Callers[0]) {
			write.Callers = append(write.Callers, r.Callers[0])
		}
	}
	return write
}

// Lacks lists what RBAC keeps from an apply. One that creates needs that verb too.
func Lacks(grants rbac.Grants, kind calls.Kind, subresource string, creates bool) []report.Permission {
	if creates {
		return grants.Lacks(resourceOf(kind), subresource, "create", "patch")
	}
	return grants.Lacks(resourceOf(kind), subresource, "patch")
}

func resourceOf(kind calls.Kind) rbac.Resource {
	return rbac.Resource{Kind: kind.Name, Group: kind.Group, HasGroup: kind.HasGroup}
}

func (g *Group) creates() bool {
	return g.Subresource == "" && slices.ContainsFunc(g.Calls, func(call *Call) bool {
		r := call.Requests[0]
		return r.Verb == calls.Create || (r.Verb == calls.CreateOrUpdate && !r.Mutation.WasFetched)
	})
}

func (g *Group) oldManagers(production Production) []string {
	names := []string{}
	for _, call := range g.Calls {
		for _, r := range call.Requests {
			switch {
			case !call.isOldStyle():
			case r.Manager.Recipe != "":
				names = append(names, r.Manager.Constants...)
			case production.Has(r.File):
				names = append(names, production.Names...)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
