package writes

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// mayCompete reports whether a classic call can conflict with an apply. One that only changes finalizers cannot, since
// neither a hand-over nor an apply touches those.
func (c *Call) mayCompete() bool {
	setsMore := func(r *calls.Request) bool { return !setsOnlyFinalizers(r) }
	return c.isClassic() && slices.ContainsFunc(c.Requests, setsMore)
}

func setsOnlyFinalizers(r *calls.Request) bool {
	// An Update of an object that the code has built also replaces every other field.
	isEdit := r.Verb == calls.Patch || r.Verb == calls.CreateOrUpdate ||
		(r.Verb == calls.Update && (r.IsFetched || r.IsOpaque))
	edits := without(r.Edits(), calls.Status)
	return isEdit && r.Subresource == "" && len(edits) > 0 && len(without(edits, "metadata.finalizers")) == 0
}

// checkSharedObjects asks for a rehearsal of calls that may become two applies to one object.
func (g *Group) checkSharedObjects(pairs map[*calls.Request]*pair) {
	if g.Subresource != "" {
		return
	}
	// To avoid comparing all pairs, a call is only compared with those whose object has the same name or an unknown
	// one.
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
			holdBack(rehearse(reason, first.Position), call)
		}
	}
}

// names lists the fingerprints of the names of the call's objects. That of an unknown name is empty.
func (c *Call) names() []string {
	names := sets.New[string]()
	for _, r := range c.Requests {
		names.Insert(r.Name.Fingerprint)
	}
	return sets.List(names)
}

func mayShareObject(a, b *Call, pairs map[*calls.Request]*pair) bool {
	for _, one := range a.Requests {
		for _, other := range b.Requests {
			arePair := pairs[one] != nil && pairs[other] != nil && pairs[one].create.Site == pairs[other].create.Site
			isNameKnown := one.Name.Fingerprint != "" && other.Name.Fingerprint != ""
			if !arePair && (!isNameKnown || one.Name.Fingerprint == other.Name.Fingerprint) {
				return true
			}
		}
	}
	return false
}

// checkCacheSelectors asks for a rehearsal if the cache may hide an existing object from a Get. The create then fails
// today, where an apply would take the object over.
func (g *Group) checkCacheSelectors(selectors []calls.CacheSelector) {
	i := slices.IndexFunc(selectors, func(f calls.CacheSelector) bool { return f.Kind.Name == "" || f.Kind.Is(g.Kind) })
	if i >= 0 && g.creates() {
		const reason = "the cache's selector at %s hides others' objects, so the create fails " +
			"on one of the same name, where an apply would take it"
		holdBack(rehearse(reason, selectors[i].Position), g.Calls...)
	}
}

// checkUnknownPaths asks for a rehearsal if the source does not show all the paths to hand over.
func (g *Group) checkUnknownPaths() {
	if g.paths.unseen != "" {
		holdBack(rehearse("it could convert, but the source does not show all fields to hand over"), g.Calls...)
	}
}

// checkUnresolved asks for a rehearsal if a call of unknown Kind may belong to the group.
func (j *Judgement) checkUnresolved(g *Group) {
	for _, unresolved := range j.Groups {
		i := slices.IndexFunc(unresolved.Calls, (*Call).mayCompete)
		if unresolved.Kind.Name == "" && unresolved.Subresource == g.Subresource && i >= 0 {
			const reason = "it could convert, but %s is unresolved, and may write this Kind too"
			holdBack(rehearse(reason, unresolved.Calls[i].Position), g.Calls...)
		}
	}
}

// propagateOnce passes strict verdicts on: from a call that must stay to the rest of its group, and from a site in one
// group to the same site in others. It reports whether any verdict has changed.
func (j *Judgement) propagateOnce() (hasChanged bool) {
	for _, g := range j.Groups {
		isHeldBack := false
		for _, cause := range g.Calls {
			if !cause.isClassic() {
				continue
			}
			if !isHeldBack && cause.Verdict == report.LeaveAlone && cause.mayCompete() {
				isHeldBack = true
				const reason = "it could convert, but %s must stay, and a group converts whole or not at all"
				hasChanged = holdBack(leave(reason, cause.Position), g.Calls...) || hasChanged
			}
			const form = "it also writes %s objects, for which: %s"
			reason := fmt.Sprintf(form, cmp.Or(g.Kind.Name, "unresolved"), cause.Reason)
			hasChanged = holdBack(Decision{cause.Verdict, reason}, j.bySite[cause.Site]...) || hasChanged
		}
	}
	return hasChanged
}

// holdBack gives a decision to those of the calls whose own is milder, and reports whether there were any.
func holdBack(decision Decision, all ...*Call) (hasChanged bool) {
	for _, call := range all {
		if decision.Verdict.IsMoreCareful(call.Verdict) {
			call.Decision, hasChanged = decision, true
		}
	}
	return hasChanged
}
