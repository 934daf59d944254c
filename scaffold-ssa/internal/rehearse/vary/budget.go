package vary

import (
	"slices"
)

// shares are the accepted variations that each phase can count on. It may also use what the others do not need.
var shares = map[phase]int{dropping: 14, changing: 6, filling: 15, choosing: 15, resizing: 4, combining: 6}

const (
	// perFurtherGroup is added to the budget of a Kind for each group but the first, which has drops of its own.
	perFurtherGroup = 10
	// maxRefusals ends the search for values that a Kind's CRD and webhooks accept. First tries go on.
	maxRefusals = 200
	// maxUnreadFailures ends the search among fields that no code seems to read.
	maxUnreadFailures = 2
	// maxSetbacks ends the search inside a struct with which nothing works, such as one that needs a missing CRD.
	// A refusal counts as one setback, and anything else as costlySetback.
	maxSetbacks, costlySetback = 18, 3
)

// next takes the first trial from the queue for which the budget has room. It counts those that it passes as cut.
func (s *sample) next() *trial {
	for len(s.queue) > 0 {
		t := s.queue[0]
		s.queue = s.queue[1:]
		if t.isUrgent() {
			return t
		}
		if t.edits = slices.DeleteFunc(t.edits, isGivenUp); len(t.edits) > 0 && s.kind.hasRoomFor(t) {
			return t
		}
		s.cut++
	}
	return nil
}

// isGivenUp reports whether an edit needs another that has never led to a success, in many tries.
func isGivenUp(e *edit) bool {
	return slices.ContainsFunc(withNeeded([]*edit{e}), func(needed *edit) bool {
		return (needed != e || e.isEmpty()) && !needed.hasSucceeded && needed.setbacks >= maxSetbacks
	})
}

// hasRoomFor reports whether the budget allows a trial. It keeps room for the shares of the other phases, and for what
// promises more and waits in the queues of other samples.
func (k *kind) hasRoomFor(next *trial) bool {
	spent, waiting := map[phase]int{}, map[phase]int{combining: shares[combining]}
	refusals, better := 0, 0
	for _, s := range k.samples() {
		for _, t := range s.played {
			if t.result == Refused {
				refusals++
			} else if !t.isUrgent() {
				spent[t.phase]++
			}
		}
		for _, t := range s.queue {
			switch {
			case t.isUrgent() || t.worth == unread:
			case next.worth == unread || (t.phase == next.phase && t.rank() < next.rank()):
				better++
			default:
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
	if next.isRetry && (refusals >= maxRefusals || (next.worth == unread && next.failures > maxUnreadFailures)) {
		return false
	}
	return left > better
}
