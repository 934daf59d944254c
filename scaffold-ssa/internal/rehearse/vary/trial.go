package vary

import (
	"cmp"
	"slices"
)

// phase orders the variations of a sample.
type phase int

const (
	// dropping comes first, because a change makes the new build that field's owner, after which a drop could not
	// show a missing hand-over.
	dropping phase = iota
	changing
	filling
	choosing
	// resizing is for numbers. It comes late, since an operator may refuse to take a change of size back.
	resizing
	combining
)

// shares are the accepted variations that each phase can count on. It may also use what the others do not need.
var shares = map[phase]int{dropping: 14, changing: 4, filling: 18, choosing: 16, resizing: 4, combining: 4}

const (
	// perFurtherGroup is added to the budget of a Kind for each group but the first, which has drops of its own.
	perFurtherGroup = 10
	// maxRefusals ends the search for values that a Kind's CRD and webhooks accept.
	maxRefusals = 300
)

// trial is a variation that waits in a sample's queue, or has been returned.
type trial struct {
	edits []*edit
	phase phase
	worth worth
	// failures counts the trials that have failed on the way to this one, and of which it has inherited the blame.
	failures int
	// hasSiblings says that the fields around the edits are filled in too, as far as that has worked.
	hasSiblings bool
	// isLastTry says that the edit has been tried both with and without its siblings.
	isLastTry bool

	// The rest is set once the trial has been returned. made are the edits with their siblings.
	made      []*edit
	variation Variation
	result    Result
}

func (k *kind) newTrial(edits []*edit) *trial {
	t := &trial{edits: edits, phase: edits[0].phase, worth: unread}
	for _, e := range edits {
		t.worth = min(t.worth, k.hints.worthOf(e.path))
	}
	t.hasSiblings = edits[0].verb == chosen && edits[0].batch == ""
	return t
}

// isUrgent says that the budget does not apply. In a struct that is copied whole, that is only so for the first try.
func (t *trial) isUrgent() bool { return t.worth == urgent || (t.worth == inUrgent && t.failures == 0) }

// enqueue puts a trial behind those that promise as much or more.
func (s *sample) enqueue(t *trial) {
	s.queue = append(s.queue, t)
	slices.SortStableFunc(s.queue, func(a, b *trial) int {
		return cmp.Or(cmp.Compare(a.phase, b.phase), cmp.Compare(a.rank(), b.rank()))
	})
}

// rank is lowest for the trials of a phase that promise most: first tries, of many fields that matter.
func (t *trial) rank() int {
	rank := int(t.worth) + t.failures
	switch e := t.edits[0]; {
	case t.worth == unread:
		rank += 10
	case e.verb == dropped:
		rank += min(e.depth(), 3)
	case e.verb == set && len(t.edits) == 1:
		rank += 2
	}
	return rank
}

// next takes the first trial from the queue for which the budget has room. It counts those that it passes as cut.
func (s *sample) next() *trial {
	for len(s.queue) > 0 {
		t := s.queue[0]
		s.queue = s.queue[1:]
		if t.isUrgent() || s.kind.hasRoomFor(t) {
			return t
		}
		s.cut++
	}
	return nil
}

// hasRoomFor reports whether the budget allows a trial, and still leaves the later phases their shares.
func (k *kind) hasRoomFor(next *trial) bool {
	spent, waiting, refusals := map[phase]int{}, map[phase]int{combining: shares[combining]}, 0
	for _, s := range k.samples() {
		for _, t := range s.played {
			if t.result == Refused {
				refusals++
			} else if !t.isUrgent() {
				spent[t.phase]++
			}
		}
		for _, t := range s.queue {
			if !t.isUrgent() && t.worth < unread {
				waiting[t.phase]++
			}
		}
	}
	left := perFurtherGroup * (len(k.groups) - 1)
	for p, share := range shares {
		left += share - spent[p]
		if p != next.phase {
			left -= min(waiting[p], max(0, share-spent[p]))
		}
	}
	return left > 0 && refusals < maxRefusals
}

// siblingsOf lists the edits that have worked in the structs of the given ones. The spec does not count as such a
// struct, or every variation would set all fields.
func (s *sample) siblingsOf(edits []*edit) []*edit {
	var siblings []*edit
	for _, t := range s.played {
		for _, other := range t.edits {
			isSibling := func(e *edit) bool { return e.depth() > 1 && other.name.Within(e.name.Parent()) }
			if t.phase == filling && t.result.isGood() && slices.ContainsFunc(edits, isSibling) {
				siblings = append(siblings, other)
			}
		}
	}
	return siblings
}
