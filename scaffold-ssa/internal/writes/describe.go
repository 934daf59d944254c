package writes

import (
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rbac"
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
		group.Paths, group.OpenPaths = g.paths()
		if g.Kind.Name != "" && len(group.OldManagers) > 0 {
			group.Lacks = append(group.Lacks, Lacks(production.Grants, g.Kind, g.Subresource, g.creates(), true)...)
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

// Lacks lists what RBAC keeps from an apply. One that creates needs that verb
// too, and a hand-over patches the resource itself even for its status.
func Lacks(grants rbac.Grants, kind calls.Kind, subresource string, creates, handsOver bool) []report.Permission {
	resource := rbac.Resource{Kind: kind.Name, Group: kind.Group, HasGroup: kind.HasGroup}
	verbs := []string{"patch"}
	if creates {
		verbs = []string{"create", "patch"}
	}
	lacking := grants.Lacks(resource, subresource, verbs...)
	if handsOver && subresource != "" {
		lacking = append(grants.Lacks(resource, "", "patch"), lacking...)
	}
	return lacking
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

// paths are those that the calls set which could convert. An owner reference is
// not among them: it is never removed, and the list may have other owners'.
func (g *Group) paths() (whole, open []string) {
	whole, open = []string{}, []string{}
	for _, call := range g.Calls {
		for _, r := range call.Requests {
			if call.alone.Verdict == report.LeaveAlone {
				continue
			}
			for _, f := range sentFields(r) {
				top, isWhole := f.Top()
				switch {
				case f.Within("metadata.ownerReferences", "metadata.finalizers", "metadata.generateName"):
				case f.Within("stringData"):
					whole = append(whole, "data")
				case !isWhole || isUnseen(f) || top == "metadata":
					open = append(open, strings.TrimSuffix(strings.TrimSuffix(top, calls.Somewhere), "."))
				default:
					whole = append(whole, top)
				}
			}
		}
	}
	open = slices.DeleteFunc(open, func(path string) bool { return path == "" })
	slices.Sort(whole)
	slices.Sort(open)
	return slices.Compact(whole), slices.Compact(open)
}

// sentFields has those of the part that a request writes. A status that is set as a whole stands for all its fields.
func sentFields(r *calls.Request) []calls.Field {
	if r.Subresource != calls.Status {
		if r.IsFetched {
			return without(r.Edits(), calls.Status)
		}
		return without(r.Fields, calls.Status)
	}
	fields := within(r.Fields, calls.Status)
	isWhole := func(f calls.Field) bool { return len(f.Path) == 1 }
	if !slices.ContainsFunc(fields, isWhole) || r.Kind.Type == nil {
		return fields
	}
	fields = slices.DeleteFunc(fields, isWhole)
	for _, status := range new(gotypes.Index).Find(r.Kind.Type, calls.Status) {
		for _, name := range jsonNames(status) {
			if len(within(fields, calls.Status+"."+name)) == 0 {
				fields = append(fields, calls.Field{Path: []string{calls.Status, name}})
			}
		}
	}
	return fields
}

func jsonNames(of gotypes.Field) []string {
	var names []string
	for _, f := range gotypes.Fields(of.Type()) {
		switch {
		case f.Inline():
			names = append(names, jsonNames(f)...)
		case f.Tagged:
			names = append(names, f.JSONName)
		}
	}
	return names
}
