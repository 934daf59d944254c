// Package writes decides, for each call that writes to a cluster, whether it can become an apply, together with which
// other calls, and which fields must be handed over. It judges the facts that package calls has found, and must not
// read source itself.
//
// [Judge] works in three steps:
//
//  1. It judges each request alone (judge.go). A create and its matching update are judged as a pair (pairs.go).
//  2. It groups the calls by Kind and subresource, and works out each group's paths (paths.go).
//  3. It makes a verdict stricter where other calls get in the way (conflicts.go). No verdict ever gets milder.
package writes

import (
	"cmp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Judgement holds the verdicts on all of a project's calls.
type Judgement struct {
	Groups []*Group
	// bySite has a site's Call in each group that it is in.
	bySite map[calls.Site][]*Call
}

// Group is the calls that write one Kind, or one subresource of it.
type Group struct {
	// Kind has no name for the calls that could not be resolved.
	Kind        calls.Kind
	Subresource string
	Calls       []*Call
	paths       groupPaths
}

// Call is a call site, with those of its requests that belong to one group.
type Call struct {
	calls.Site
	Requests []*calls.Request
	Decision
	group *Group
	// index is the call's position in its group's Calls.
	index int
}

// Decision is a verdict with its reason.
type Decision struct {
	Verdict report.Conversion
	Reason  string
}

// orStricter returns the stricter of two decisions, or the first if they are equally strict.
func (r Decision) orStricter(other Decision) Decision {
	if r.Verdict == "" || other.Verdict.IsMoreCareful(r.Verdict) {
		return other
	}
	return r
}

func Judge(inventory *calls.Inventory) *Judgement {
	j := &Judgement{bySite: map[calls.Site][]*Call{}}
	pairs := findPairs(inventory.Requests)
	for _, r := range inventory.Requests {
		call := j.callFor(r.Site, j.groupFor(r))
		call.Requests = append(call.Requests, r)
		call.Decision = call.orStricter(judge(r, pairs[r]))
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
		g.paths = groupPathsOf(g.Calls) // before the checks, since they change the verdicts
		g.checkSharedObjects(pairs)
		g.checkCacheSelectors(inventory.CacheSelectors)
		g.checkUnknownPaths()
		j.checkUnresolved(g)
	}
	for j.propagateOnce() {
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
	g := &Group{Kind: r.Kind, Subresource: r.Subresource}
	j.Groups = append(j.Groups, g)
	return g
}

func (j *Judgement) callFor(site calls.Site, g *Group) *Call {
	for _, call := range j.bySite[site] {
		if call.group == g {
			return call
		}
	}
	call := &Call{Site: site, group: g, index: len(g.Calls)}
	g.Calls = append(g.Calls, call)
	j.bySite[site] = append(j.bySite[site], call)
	return call
}

// isClassic reports whether the call sets fields in another way than by an apply.
func (c *Call) isClassic() bool {
	return slices.ContainsFunc(c.Requests, func(r *calls.Request) bool {
		return !slices.Contains([]calls.Verb{calls.Delete, calls.DryRun, calls.Apply, calls.HandOver}, r.Verb)
	})
}

// Verdict returns the strictest verdict among the calls that can convert, or LeaveAlone if none can.
func (g *Group) Verdict() report.Conversion {
	var all Decision
	for _, call := range g.Calls {
		if call.Verdict != report.LeaveAlone {
			all = all.orStricter(call.Decision)
		}
	}
	return cmp.Or(all.Verdict, report.LeaveAlone)
}

// Totals counts the call sites by verdict. A site that is in several groups counts once.
func (j *Judgement) Totals() report.WriteTotals {
	var totals report.WriteTotals
	seen := map[calls.Site]bool{}
	// The unresolved groups are sorted last. Start with them, so that a site in one of them counts as unresolved.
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
