package writes

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/rbac"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Production describes the manager as it is deployed.
type Production struct {
	// Names are the field managers that the server records for a call which names none.
	Names []string
	// Has reports whether a file is compiled into the manager. Calls in other programs do not write under Names.
	Has    func(file string) bool
	Grants rbac.Grants
}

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
		g.paths.describe(&group)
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

// Lacks lists the permissions that an apply needs and RBAC does not grant: patch, and create if it makes the object.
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

// oldManagers lists the field managers under which the group's classic calls write.
func (g *Group) oldManagers(production Production) []string {
	names := sets.New[string]()
	for _, call := range g.Calls {
		for _, r := range call.Requests {
			switch {
			case !call.isClassic():
			case r.Manager.Fingerprint != "":
				names.Insert(r.Manager.Constants...)
			case production.Has(r.File):
				names.Insert(production.Names...)
			}
		}
	}
	return sets.List(names)
}

// Checks returns the results that say whether all calls were resolved, and whether RBAC could be checked.
func (j *Judgement) Checks(project string, inventory *calls.Inventory, production Production) []report.Result {
	var unresolved []string
	for _, g := range j.Groups {
		for _, call := range g.Calls {
			if g.Kind.Name == "" && !slices.Contains(unresolved, call.String()) {
				unresolved = append(unresolved, call.String())
			}
		}
	}
	claim := report.Claim{ID: "resolved", Subject: project}
	resolved := claim.Passed("the source shows the Kinds of " + report.Count(len(j.bySite), "call"))
	switch {
	case inventory.Failure != "":
		resolved = claim.Skipped(inventory.Failure)
	case inventory.OverBudget != "":
		resolved = claim.Limited(inventory.OverBudget)
	case len(unresolved) > 0:
		resolved = claim.Limited("the source does not show the Kinds of " + report.ListFirst(unresolved, 6))
	case len(inventory.Truncated) > 0:
		const reason = "these are called too often to follow each call, so a call may be missing from a group: "
		resolved = claim.Limited(reason + report.ListFirst(inventory.Truncated, 3))
	case len(j.bySite) == 0:
		resolved = claim.Skipped("no call was found that writes with controller-runtime or client-go")
	}

	claim = report.Claim{ID: "rbac", Subject: project}
	if !production.Grants.IsKnown() {
		return []report.Result{resolved, claim.Skipped(rbac.Unknown)}
	}
	return []report.Result{resolved, claim.Passed("each group was held to the markers and the bound roles")}
}
