package writes

import (
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/calls"
)

// pair is a create, and the update that is made instead if the object is there.
type pair struct {
	create *calls.Request
	// updates are one call's, for each object that reaches it.
	updates []*calls.Request
	ruling  Ruling
}

func findPairs(requests []*calls.Request) map[*calls.Request]*pair {
	pairs := map[*calls.Request]*pair{}
	for _, create := range requests {
		if create.Verb != calls.Create || create.Subresource != "" {
			continue
		}
		p := &pair{create: create}
		for _, r := range requests {
			switch {
			case !isOtherHalf(create, r):
			case len(p.updates) == 0 || r.At.IsBefore(p.updates[0].At):
				p.updates = []*calls.Request{r}
			case r.At == p.updates[0].At:
				p.updates = append(p.updates, r)
			}
		}
		if len(p.updates) == 0 {
			continue
		}
		p.ruling = judgePair(p)
		pairs[create] = p
		for _, update := range p.updates {
			// Of several objects that go through one pair of calls, any may hold it back.
			if pairs[update] == nil || p.ruling.Verdict.IsMoreCareful(pairs[update].ruling.Verdict) {
				pairs[update] = p
			}
		}
	}
	return pairs
}

func isOtherHalf(create, r *calls.Request) bool {
	if (r.Verb != calls.Update && r.Verb != calls.Patch) || r.Subresource != "" || !r.Kind.Is(create.Kind) {
		return false
	}
	// A label or a finalizer on what was found is a command of its own.
	edits := r.Edits()
	if r.IsFetched && len(edits) > 0 && len(without(edits, "metadata")) == 0 {
		return false
	}
	isSameName := create.Name.Recipe == r.Name.Recipe
	if create.Lookup != nil && r.Lookup != nil && create.Lookup.At == r.Lookup.At {
		return isSameName || r.IsFetched
	}
	// One is tried first, and its error leads to the other. A read between them is part of that.
	first, second := create, r
	if r.At.IsBefore(create.At) {
		first, second = r, create
	}
	isUnread := first.Lookup == nil || !first.Lookup.At.IsNear(first.At)
	isInTurn := first.At.MayPrecede(second.At) && first.At.IsNear(second.At)
	return isSameName && create.Name.Recipe != "" && isUnread && isInTurn
}
