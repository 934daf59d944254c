package writes

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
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
	// The other half has the same name or follows the same read, under the same entry point.
	type clue struct {
		entry *ssa.Function
		name  string
		read  *flow.Event
	}
	cluesOf := func(r *calls.Request) []clue {
		clues := []clue{{entry: r.At.Entry(), name: r.Name.Recipe}}
		if r.Lookup != nil {
			clues = append(clues, clue{read: r.Lookup.At})
		}
		return clues
	}
	candidates := map[clue][]int{}
	for i, r := range requests {
		if r.Verb == calls.Update || r.Verb == calls.Patch {
			for _, c := range cluesOf(r) {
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
		for _, c := range cluesOf(create) {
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

func judgePair(p *pair) Ruling {
	ruling := judgeDesired(p.create, p.create.Fields)
	for _, update := range p.updates {
		ruling = ruling.orMoreCareful(judgeDesired(update, update.Edits()))
		isSameObject := slices.EqualFunc(p.create.Fields, update.Fields, isSameAssignment)
		switch {
		case update.IsFetched || update.Verb == calls.Patch:
			ruling = ruling.orMoreCareful(rehearse("it is a create, or an update of some fields; " +
				"an apply enforces all that the create sets, so keep the update's code, with CreateOrApply"))
		case update.Client == calls.Clientset:
			ruling = ruling.orMoreCareful(rehearse("it is a create or an update" + withClientset))
		case !isSameObject || p.create.IsOpaque || len(within(update.Fields, calls.Somewhere)) > 0:
			ruling = ruling.orMoreCareful(
				rehearse("it is a create or an update, and the source does not show that both send the same"))
		}
		ruling = ruling.orMoreCareful(judgeChoice(p.create, update))
	}
	return ruling.orMoreCareful(convert("it is a create or an update of the same object, which the code has built"))
}

func isSameAssignment(a, b calls.Field) bool { return a.Made == b.Made }

// judgeChoice has no verdict if all that picks between the two calls is whether the object exists.
// That is all that an apply asks.
func judgeChoice(create, update *calls.Request) Ruling {
	lookup := create.Lookup
	asksIfThere := func(g flow.Guard) bool {
		return (lookup != nil && lookup.AsksIfThere(g)) || isAbout(g, create) || isAbout(g, update)
	}
	readsFound := func(g flow.Guard) bool { return lookup != nil && lookup.IsReadBy(g) }
	onCreate, onUpdate := create.At.GuardsApartFrom(update.At), update.At.GuardsApartFrom(create.At)
	othersOnCreate := slices.DeleteFunc(slices.Clone(onCreate), asksIfThere)

	isByName := lookup == nil || lookup.MayBeFor(create.Name)
	isOnlyIfMissing := len(othersOnCreate) < len(onCreate) && !slices.ContainsFunc(othersOnCreate, readsFound)
	switch {
	case (!isOnlyIfMissing || !isByName) && !followsFailure(create, update, onUpdate):
		return leave("its create may fail on another's object of that name, which an apply would take")
	case slices.ContainsFunc(onUpdate, func(g flow.Guard) bool { return !asksIfThere(g) }) || refusesFound(create):
		return rehearse("its update is behind a condition; keep the read and the condition, and apply in each branch")
	case len(othersOnCreate) > 0:
		return rehearse("its create is behind a condition; keep the read and the condition, and apply in each branch")
	}
	return Ruling{}
}

// refusesFound reports whether a test of the object that was found stands before both calls of a pair.
func refusesFound(create *calls.Request) bool {
	lookup := create.Lookup
	if lookup == nil {
		return false
	}
	isOnlyIfFound := func(failure *flow.Event) bool {
		return slices.ContainsFunc(failure.GuardsApartFrom(create.At), func(g flow.Guard) bool {
			return lookup.AsksIfThere(g) || lookup.IsReadBy(g)
		})
	}
	return slices.ContainsFunc(create.At.GuardsApartFrom(lookup.At), func(g flow.Guard) bool {
		return !lookup.AsksIfThere(g) && (lookup.IsReadBy(g) || slices.ContainsFunc(g.Failures, isOnlyIfFound))
	})
}

// isAbout reports whether a guard asks about nothing but the error of a request.
func isAbout(g flow.Guard, r *calls.Request) bool {
	return len(g.Failures) > 0 && !slices.ContainsFunc(g.Failures, func(e *flow.Event) bool { return !r.At.IsIn(e) })
}

// followsFailure reports whether the update is made when the create finds the object there.
func followsFailure(create, update *calls.Request, onUpdate []flow.Guard) bool {
	needsSuccess := func(g flow.Guard) bool {
		return isAbout(g, create) && !calls.IgnoresExisting(g) && (g.LeadsIfEmpty() || (g.Tested == nil && !g.Holds))
	}
	return create.At.MayPrecede(update.At) && !slices.ContainsFunc(onUpdate, needsSuccess)
}
