package writes

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
)

// pair is a create, with the update that is sent instead if the object exists.
type pair struct {
	create *calls.Request
	// updates are the requests of one call, one for each object that reaches it.
	updates  []*calls.Request
	decision Decision
}

// findPairs maps each request that is half of a pair to that pair.
func findPairs(requests []*calls.Request) map[*calls.Request]*pair {
	pairs := map[*calls.Request]*pair{}
	// Index the updates, to avoid comparing all pairs. The two halves either follow the same read, or have the same
	// entry point and object name.
	type indexKey struct {
		entry *ssa.Function
		name  string
		read  *flow.Event
	}
	keysOf := func(r *calls.Request) []indexKey {
		keys := []indexKey{{entry: r.At.Entry(), name: r.Name.Fingerprint}}
		if r.Lookup != nil {
			keys = append(keys, indexKey{read: r.Lookup.At})
		}
		return keys
	}
	candidates := map[indexKey][]int{}
	for i, r := range requests {
		if r.Verb == calls.Update || r.Verb == calls.Patch {
			for _, c := range keysOf(r) {
				candidates[c] = append(candidates[c], i)
			}
		}
	}
	for _, create := range requests {
		if create.Verb != calls.Create || create.Subresource != "" {
			continue
		}
		p := &pair{create: create}
		var indexes []int
		for _, c := range keysOf(create) {
			indexes = append(indexes, candidates[c]...)
		}
		slices.Sort(indexes)
		for _, i := range slices.Compact(indexes) {
			switch r := requests[i]; {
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
		p.decision = judgePair(p)
		pairs[create] = p
		for _, update := range p.updates {
			// If several objects go through one pair of calls, the strictest verdict counts.
			if pairs[update] == nil || p.decision.Verdict.IsMoreCareful(pairs[update].decision.Verdict) {
				pairs[update] = p
			}
		}
	}
	return pairs
}

// isOtherHalf reports whether r, an update or a patch, writes the object that create would otherwise make.
func isOtherHalf(create, r *calls.Request) bool {
	if r.Subresource != "" || !r.Kind.Is(create.Kind) {
		return false
	}
	// An update that only changes the metadata of a fetched object is a separate step, not the alternative to a create.
	edits := r.Edits()
	if r.IsFetched && len(edits) > 0 && len(without(edits, "metadata")) == 0 {
		return false
	}
	isSameName := create.Name.Fingerprint == r.Name.Fingerprint
	if create.Lookup != nil && r.Lookup != nil && create.Lookup.At == r.Lookup.At {
		return isSameName || r.IsFetched
	}
	// Without a shared read, one call is tried first, and its error leads to the other. A read between them is allowed.
	first, second := create, r
	if r.At.IsBefore(create.At) {
		first, second = r, create
	}
	isUnread := first.Lookup == nil || !first.Lookup.At.IsNear(first.At)
	isInTurn := first.At.MayPrecede(second.At) && first.At.IsNear(second.At)
	return isSameName && create.Name.Fingerprint != "" && isUnread && isInTurn
}

func judgePair(p *pair) Decision {
	decision := judgeDesired(p.create, p.create.Fields)
	for _, update := range p.updates {
		decision = decision.orStricter(judgeDesired(update, update.Edits()))
		isSameObject := slices.EqualFunc(p.create.Fields, update.Fields, isSameAssignment)
		switch {
		case update.IsFetched || update.Verb == calls.Patch:
			decision = decision.orStricter(rehearse("it is a create, or an update of some fields; " +
				"an apply enforces all that the create sets, so keep the update's code, with CreateOrApply"))
		case update.Client == calls.Clientset:
			decision = decision.orStricter(rehearse("it is a create or an update" + withClientset))
		case !isSameObject || p.create.IsOpaque || len(within(update.Fields, calls.UnknownField)) > 0:
			decision = decision.orStricter(
				rehearse("it is a create or an update, and the source does not show that both send the same"))
		}
		decision = decision.orStricter(judgeChoice(p.create, update))
	}
	return decision.orStricter(convert("it is a create or an update of the same object, which the code has built"))
}

func isSameAssignment(a, b calls.Field) bool { return a.Made == b.Made }

// judgeChoice looks at the conditions that choose between the create and the update. The decision is empty if they only
// test whether the object exists, since an apply makes that choice too.
func judgeChoice(create, update *calls.Request) Decision {
	lookup := create.Lookup
	testsExistence := func(g flow.Guard) bool {
		return (lookup != nil && lookup.IsExistenceTest(g)) || testsErrorOf(g, create) || testsErrorOf(g, update)
	}
	readsFound := func(g flow.Guard) bool { return lookup != nil && lookup.IsReadBy(g) }
	onCreate, onUpdate := create.At.GuardsApartFrom(update.At), update.At.GuardsApartFrom(create.At)
	othersOnCreate := slices.DeleteFunc(slices.Clone(onCreate), testsExistence)

	isByName := lookup == nil || lookup.MayBeFor(create.Name)
	isOnlyIfMissing := len(othersOnCreate) < len(onCreate) && !slices.ContainsFunc(othersOnCreate, readsFound)
	switch {
	case (!isOnlyIfMissing || !isByName) && !followsFailure(create, update, onUpdate):
		return leave("its create may fail on another's object of that name, which an apply would take")
	case slices.ContainsFunc(onUpdate, func(g flow.Guard) bool { return !testsExistence(g) }) || refusesFound(create):
		return rehearse("its update is behind a condition; keep the read and the condition, and apply in each branch")
	case len(othersOnCreate) > 0:
		return rehearse("its create is behind a condition; keep the read and the condition, and apply in each branch")
	}
	return Decision{}
}

// refusesFound reports whether the code tests the content of the object that it has read before it gets to either call.
func refusesFound(create *calls.Request) bool {
	lookup := create.Lookup
	if lookup == nil {
		return false
	}
	isOnlyIfFound := func(errorSite *flow.Event) bool {
		return slices.ContainsFunc(errorSite.GuardsApartFrom(create.At), func(g flow.Guard) bool {
			return lookup.IsExistenceTest(g) || lookup.IsReadBy(g)
		})
	}
	return slices.ContainsFunc(create.At.GuardsApartFrom(lookup.At), func(g flow.Guard) bool {
		return !lookup.IsExistenceTest(g) && (lookup.IsReadBy(g) || slices.ContainsFunc(g.ErrorSites, isOnlyIfFound))
	})
}

// testsErrorOf reports whether a guard tests the error of a request, and no other error.
func testsErrorOf(g flow.Guard, r *calls.Request) bool {
	isOther := func(site *flow.Event) bool { return !r.At.IsIn(site) }
	return len(g.ErrorSites) > 0 && !slices.ContainsFunc(g.ErrorSites, isOther)
}

// followsFailure reports whether the update is sent when the create fails with AlreadyExists.
func followsFailure(create, update *calls.Request, onUpdate []flow.Guard) bool {
	needsSuccess := func(g flow.Guard) bool {
		isWithoutError := g.LeadsIfEmpty() || (g.Tested == nil && !g.Holds)
		return testsErrorOf(g, create) && !calls.IgnoresExisting(g) && isWithoutError
	}
	return create.At.MayPrecede(update.At) && !slices.ContainsFunc(onUpdate, needsSuccess)
}
