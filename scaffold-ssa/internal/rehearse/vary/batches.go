package vary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// lot names the edits that may be tried together.
type lot struct {
	name  string
	phase phase
	verb  verb
	// Edits in different rounds cannot go together: they are values of one field, or drops inside one another.
	round int
	// isZero keeps what turns things off away from what turns them on, which it would hide.
	isZero bool
}

// The lots that are cut into batches of equal size. Any other lot is one batch.
const (
	urgentLot = "urgent"
	nearLot   = "near"
)

const (
	// topBatch fills in the fields of the spec itself.
	topBatch = "spec"
	// falseBatch sets the switches to false that a sample leaves out.
	falseBatch = "false"
)

// batches decides which edits are first tried together.
//
// Fields are filled in together. But a drop, a change or a choice shows more alone, since a manager that overlooks one
// field may still write because of another. Those only go together where a phase has more of them than its share.
func (k *kind) batches(edits []*edit) [][]*edit {
	slices.SortStableFunc(edits, func(a, b *edit) int { return cmp.Compare(a.phase, b.phase) })
	joinSmallFills(edits)
	var order []lot
	lots, rounds, counts := map[lot][]*edit{}, map[string]int{}, map[lot]int{}
	for _, e := range edits {
		l := lot{name: k.lotOf(e), phase: e.phase, verb: e.verb}
		counts[l]++
		switch {
		case e.verb == dropped:
			l.round = len(e.tokens)
		case e.verb == chosen && e.batch == "":
			l.isZero = !hasValue(e.value(), nil)
			field := fmt.Sprint(e.id(), l.isZero)
			l.round = rounds[field]
			rounds[field]++
		}
		if e.verb == chosen && l.round > 0 && k.hints.worthOf(e.path) == unread {
			continue // one value is enough to see that the field is not read
		}
		if lots[l] == nil {
			order = append(order, l)
		}
		lots[l] = append(lots[l], e)
	}
	// The first value of every choice comes before the second of any.
	slices.SortStableFunc(order, func(a, b lot) int { return a.round - b.round })
	var batches [][]*edit
	for _, l := range order {
		size, count := len(lots[l]), counts[lot{name: l.name, phase: l.phase, verb: l.verb}]
		switch l.name {
		case urgentLot:
			size = 1 + (count-1)/(2*shares[l.phase])
		case nearLot:
			size = 1 + (count-1)/shares[l.phase]
		}
		batches = slices.AppendSeq(batches, slices.Chunk(lots[l], size))
	}
	return batches
}

// joinSmallFills saves the variations that would only add a few fields to one struct that a sample has. A new struct
// keeps its own, since it may be an alternative to another.
func joinSmallFills(edits []*edit) {
	const few = 4
	byTop := map[string][]*edit{}
	for _, e := range edits {
		if e.phase == filling && e.batch == e.top() {
			byTop[e.batch] = append(byTop[e.batch], e)
		}
	}
	for _, fills := range byTop {
		if len(fills) <= few && !slices.ContainsFunc(fills, func(e *edit) bool { return e.after != nil }) {
			for _, e := range fills {
				e.batch = topBatch
			}
		}
	}
}

func (k *kind) lotOf(e *edit) string {
	worth := k.hints.worthOf(e.path)
	isImmutable := slices.ContainsFunc(e.schema.XValidations, func(rule apiextensionsv1.ValidationRule) bool {
		return strings.Contains(rule.Rule, "oldSelf")
	})
	switch alone := e.key(); {
	case isImmutable || e.isLatestTag || (e.verb == set && e.batch == ""):
		return alone
	case worth == unread && e.batch != falseBatch:
		return "unread"
	case e.batch != "":
		return e.batch
	case worth == urgent:
		return urgentLot
	case e.verb == dropped && e.depth() == 1:
		return alone
	case e.verb != changed && e.depth() > 2 && worth > read:
		return e.top()
	}
	return nearLot
}
