// Package writes owns the verdict on each call that writes to a cluster: whether it can become an apply, with
// which others, and what must be handed over. It judges the facts of package calls, and must not read source itself.
package writes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Judgement is that of all of a project's calls.
type Judgement struct {
	Groups []*Group
}

// Group is the calls that write one Kind, or one subresource of it.
type Group struct {
	// Kind has no name for the calls that could not be resolved.
	Kind        calls.Kind
	Subresource string
	Calls       []*Call
	places      places
	bySite      map[calls.Site]*Call
}

// Call is a site, for the objects of one group.
type Call struct {
	calls.Site
	Requests []*calls.Request
	Ruling
	// alone is its ruling if no other call or Kind had a say.
	alone Ruling
	// index is its place in its group.
	index int
}

// Ruling is a verdict with its reason.
type Ruling struct {
	Verdict report.Conversion
	Reason  string
}

func (r Ruling) orMoreCareful(other Ruling) Ruling {
	if r.Verdict == "" || other.Verdict.IsMoreCareful(r.Verdict) {
		return other
	}
	return r
}

// Judge gives each call its verdict.
func Judge(inventory *calls.Inventory) *Judgement {
	j := &Judgement{}
	pairs := findPairs(inventory.Requests)
	for _, r := range inventory.Requests {
		call := j.groupFor(r).callFor(r)
		call.Requests = append(call.Requests, r)
		call.alone = call.alone.orMoreCareful(judge(r, pairs[r]))
		call.Ruling = call.alone
	}
	slices.SortFunc(j.Groups, func(a, b *Group) int {
		const last = "\uffff"
		return cmp.Or(
			cmp.Compare(cmp.Or(a.Kind.Name, last), cmp.Or(b.Kind.Name, last)),
			cmp.Compare(a.Kind.Group, b.Kind.Group),
			cmp.Compare(a.Subresource, b.Subresource),
		)
	})
	for _, g := range j.Groups {
		g.places = placesOf(g.Calls)
		g.mindSharedObjects(pairs)
		g.mindFilters(inventory.Filters)
		g.mindUnknownPaths()
		j.mindUnresolved(g)
	}
	for j.spreadOnce() {
	}
	return j
}

func (j *Judgement) groupFor(r *calls.Request) *Group {
	for _, g := range j.Groups {
		isSameKind := g.Kind.Is(r.Kind) || (g.Kind.Name == "" && r.Kind.Name == "")
		if isSameKind && g.Subresource == r.Subresource {
			return g
		}
	}
	g := &Group{Kind: r.Kind, Subresource: r.Subresource, bySite: map[calls.Site]*Call{}}
	j.Groups = append(j.Groups, g)
	return g
}

func (g *Group) callFor(r *calls.Request) *Call {
	if g.bySite[r.Site] == nil {
		g.bySite[r.Site] = &Call{Site: r.Site, index: len(g.Calls)}
		g.Calls = append(g.Calls, g.bySite[r.Site])
	}
	return g.bySite[r.Site]
}

// isOldStyle reports whether the call gives fields to a manager by other means than an apply.
func (c *Call) isOldStyle() bool {
	return slices.ContainsFunc(c.Requests, func(r *calls.Request) bool {
		return !slices.Contains([]calls.Verb{calls.Delete, calls.DryRun, calls.Apply, calls.HandOver}, r.Verb)
	})
}

// mayCompete is false for a call that changes only finalizers, which no hand-over takes and no apply touches.
func (c *Call) mayCompete() bool {
	setsMore := func(r *calls.Request) bool { return !setsOnlyFinalizers(r) }
	return c.isOldStyle() && slices.ContainsFunc(c.Requests, setsMore)
}

func setsOnlyFinalizers(r *calls.Request) bool {
	// An update of an object that the code has built replaces all else too.
	isEdit := r.Verb == calls.Patch || r.Verb == calls.CreateOrUpdate ||
		(r.Verb == calls.Update && (r.IsFetched || r.IsOpaque))
	edits := without(r.Edits(), calls.Status)
	return isEdit && r.Subresource == "" && len(edits) > 0 && len(without(edits, "metadata.finalizers")) == 0
}

// mindSharedObjects finds calls that would become two applies to one object.
func (g *Group) mindSharedObjects(pairs map[*calls.Request]*pair) {
	if g.Subresource != "" {
		return
	}
	// A call is held against those of the same name and those of no known one, and not against every other.
	var competing []*Call
	byName := map[string][]*Call{}
	for _, call := range g.Calls {
		if !call.mayCompete() {
			continue
		}
		competing = append(competing, call)
		for _, name := range call.names() {
			byName[name] = append(byName[name], call)
		}
	}
	for _, call := range g.Calls {
		lists := [][]*Call{byName[""]}
		for _, name := range call.names() {
			lists = append(lists, byName[name])
			if name == "" {
				lists = append(lists, competing)
			}
		}
		var first *Call
		for _, list := range lists {
			i := slices.IndexFunc(list, func(other *Call) bool {
				return other != call && mayShareObject(call, other, pairs)
			})
			if i >= 0 && (first == nil || list[i].index < first.index) {
				first = list[i]
			}
		}
		if first != nil {
			const reason = "%s may write the same object, and two applies of one owner undo each other"
			call.Ruling = call.orMoreCareful(rehearse(reason, first.Position))
		}
	}
}

// names are the recipes of its objects' names. An unknown one is empty.
func (c *Call) names() []string {
	var names []string
	for _, r := range c.Requests {
		names = append(names, r.Name.Recipe)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func mayShareObject(a, b *Call, pairs map[*calls.Request]*pair) bool {
	for _, one := range a.Requests {
		for _, other := range b.Requests {
			arePair := pairs[one] != nil && pairs[other] != nil && pairs[one].create.Site == pairs[other].create.Site
			isNameKnown := one.Name.Recipe != "" && other.Name.Recipe != ""
			if !arePair && (!isNameKnown || one.Name.Recipe == other.Name.Recipe) {
				return true
			}
		}
	}
	return false
}

// mindFilters finds the Kinds for which a Get misses an object that exists, so that the create fails.
func (g *Group) mindFilters(filters []calls.Filter) {
	i := slices.IndexFunc(filters, func(f calls.Filter) bool { return f.Kind.Name == "" || f.Kind.Is(g.Kind) })
	if i < 0 || !g.creates() {
		return
	}
	for _, call := range g.Calls {
		const reason = "the cache's selector at %s hides others' objects, so the create fails " +
			"on one of the same name, where an apply would take it"
		call.Ruling = call.orMoreCareful(rehearse(reason, filters[i].Position))
	}
}

// mindUnknownPaths leaves to a person a conversion whose paths the source does not give.
func (g *Group) mindUnknownPaths() {
	if g.places.unseen == "" {
		return
	}
	for _, call := range g.Calls {
		const reason = "it could convert, but the source does not show all fields to hand over"
		call.Ruling = call.orMoreCareful(rehearse(reason))
	}
}

// mindUnresolved promises nothing to a group that a call of unknown Kind may belong to.
func (j *Judgement) mindUnresolved(g *Group) {
	for _, unresolved := range j.Groups {
		i := slices.IndexFunc(unresolved.Calls, (*Call).mayCompete)
		if unresolved.Kind.Name != "" || unresolved.Subresource != g.Subresource || i < 0 {
			continue
		}
		for _, call := range g.Calls {
			const reason = "it could convert, but %s is unresolved, and may write this Kind too"
			call.Ruling = call.orMoreCareful(rehearse(reason, unresolved.Calls[i].Position))
		}
	}
}

// spreadOnce holds a call back for the others of its group, and for its other Kinds. It reports whether it has.
func (j *Judgement) spreadOnce() (hasChanged bool) {
	holdBack := func(call *Call, ruling Ruling) {
		hasChanged = hasChanged || ruling.Verdict.IsMoreCareful(call.Verdict)
		call.Ruling = call.orMoreCareful(ruling)
	}
	for _, g := range j.Groups {
		isHeldBack := false
		for _, cause := range g.Calls {
			if !cause.isOldStyle() {
				continue
			}
			if !isHeldBack && cause.Verdict == report.LeaveAlone && cause.mayCompete() {
				isHeldBack = true
				for _, call := range g.Calls {
					const reason = "it could convert, but %s must stay, and a group converts whole or not at all"
					holdBack(call, leave(reason, cause.Position))
				}
			}
			for _, call := range j.callsAt(cause.Site) {
				const form = "it also writes %s objects, for which: %s"
				reason := fmt.Sprintf(form, cmp.Or(g.Kind.Name, "unresolved"), cause.Reason)
				holdBack(call, Ruling{cause.Verdict, reason})
			}
		}
	}
	return hasChanged
}

func (j *Judgement) callsAt(site calls.Site) []*Call {
	var found []*Call
	for _, g := range j.Groups {
		if call := g.bySite[site]; call != nil {
			found = append(found, call)
		}
	}
	return found
}

// Verdict is the most careful of those of the calls that have something to convert.
func (g *Group) Verdict() report.Conversion {
	var all Ruling
	for _, call := range g.Calls {
		if call.Verdict != report.LeaveAlone {
			all = all.orMoreCareful(call.Ruling)
		}
	}
	return cmp.Or(all.Verdict, report.LeaveAlone)
}

// Totals counts each site once.
func (j *Judgement) Totals() report.WriteTotals {
	var totals report.WriteTotals
	seen := map[calls.Site]bool{}
	// The unresolved come last, and a site that is among them counts as such.
	for _, g := range slices.Backward(j.Groups) {
		for _, call := range g.Calls {
			if seen[call.Site] {
				continue
			}
			seen[call.Site] = true
			switch verb := call.Requests[0].Verb; {
			case verb == calls.Delete:
				totals.Deletes++
			case call.Verdict == report.Convert:
				totals.Convert++
			case call.Verdict == report.ConvertAndRehearse:
				totals.Rehearse++
			case g.Kind.Name == "":
				totals.Leave++
				totals.Unresolved++
			case verb == calls.Apply || verb == calls.HandOver:
				totals.Leave++
				totals.Applies++
			default:
				totals.Leave++
			}
		}
	}
	return totals
}
