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
}

// Group is the calls that write one Kind, or one subresource of it.
type Group struct {
	// Kind has no name for the calls that could not be resolved.
	Kind        calls.Kind
	Subresource string
	Calls       []*Call
	paths       groupPaths
	bySite      map[calls.Site]*Call
}

// Call is a call site, with those of its requests that belong to one group.
type Call struct {
	calls.Site
	Requests []*calls.Request
	Decision
	// alone is the decision before other calls and other Kinds are considered.
	alone Decision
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

// Judge gives each call its verdict.
func Judge(inventory *calls.Inventory) *Judgement {
	j := &Judgement{}
	pairs := findPairs(inventory.Requests)
	for _, r := range inventory.Requests {
		call := j.groupFor(r).callFor(r)
		call.Requests = append(call.Requests, r)
		call.alone = call.alone.orStricter(judge(r, pairs[r]))
		call.Decision = call.alone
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
		g.paths = groupPathsOf(g.Calls)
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
