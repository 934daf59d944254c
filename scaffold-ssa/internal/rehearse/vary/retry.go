package vary

import (
	"slices"
)

// followUp queues what is worth trying after a trial. The reason for a failure only guides the search: without it,
// the same edits are found with more variations.
func (s *sample) followUp(t *trial, reason string) {
	switch {
	case t.result < Works && len(t.edits) > 1:
		s.split(t, reason)
	case !t.result.hasWorked():
		s.retry(t, reason)
	case t.worth == urgent && len(t.made) > len(t.edits):
		s.flipSiblings(t) // one of them may have taken precedence over the choice
	}
}

// again queues some of a trial's edits. failures is 0 if the trial's failure does not speak against them.
func (s *sample) again(t *trial, edits []*edit, failures int) {
	next := s.kind.newTrial(edits)
	next.isRetry, next.failures = true, t.failures+failures
	next.hasSiblings, next.isLastTry = t.hasSiblings, t.isLastTry
	s.enqueue(next)
}

// split keeps one edit of a batch from hiding the others.
func (s *sample) split(t *trial, reason string) {
	suspects := blamed(withNeeded(t.edits), reason)
	_, needed := partition(suspects, func(e *edit) bool { return slices.Contains(t.edits, e) })
	guilty, innocent := partition(t.edits, func(e *edit) bool { return leadsTo(e, suspects) })
	switch {
	case !t.result.hasWorked() && advanceAll(needed):
		s.again(t, t.edits, 0)
	case len(guilty) > 0 && len(innocent) > 0:
		s.again(t, innocent, 0)
		s.again(t, guilty, 1)
	default:
		middle := seam(t.edits)
		s.again(t, t.edits[:middle], 1)
		s.again(t, t.edits[middle:], 1)
	}
}

// retry tries a single edit in another way: with other values, for it or for what it needs, or in other company.
func (s *sample) retry(t *trial, reason string) {
	all := withNeeded(t.edits)
	if advanceAll(blamed(all, reason)) || t.edits[0].advance() || advanceAll(all) {
		s.again(t, t.edits, 1)
	} else if !s.flipSiblings(t) {
		s.handOn(t)
	}
}

// flipSiblings tries a trial without its siblings if it had them, and with them if not. A field may be valid only
// together with another, or only without it. It reports whether there was anything to try.
func (s *sample) flipSiblings(t *trial) bool {
	if t.isLastTry || t.edits[0].verb == dropped || t.edits[0].verb == changed || len(s.siblingsOf(t.edits)) == 0 {
		return false
	}
	flipped := *t
	flipped.hasSiblings, flipped.isLastTry = len(t.made) == len(t.edits), true
	s.again(&flipped, t.edits, 1)
	return true
}

// handOn lets the next group try a value that has failed in this one, where it may clash with what the sample has.
func (s *sample) handOn(t *trial) {
	if e := t.edits[0]; e.isOfGiven || e.hasWorked {
		return
	}
	for _, g := range s.kind.groups[slices.Index(s.kind.groups, s.group)+1:] {
		for _, other := range g.samples {
			if twins := other.own(t.edits); len(twins) > 0 && !other.hasEnded {
				twins[0].candidate = 0
				next := s.kind.newTrial(twins)
				next.failures = t.failures + 1
				other.enqueue(next)
				return
			}
		}
	}
}

func advanceAll(edits []*edit) (hasAdvanced bool) {
	for _, e := range edits {
		hasAdvanced = e.advance() || hasAdvanced
	}
	return hasAdvanced
}

func partition[T any](all []T, matches func(T) bool) (matching, others []T) {
	for _, one := range all {
		if matches(one) {
			matching = append(matching, one)
		} else {
			others = append(others, one)
		}
	}
	return matching, others
}

// leadsTo reports whether an edit is one of the others, or brings one of them along.
func leadsTo(e *edit, others []*edit) bool {
	return slices.ContainsFunc(withNeeded([]*edit{e}), func(made *edit) bool { return slices.Contains(others, made) })
}

// seam returns the index at which to split edits: between the outermost structs, and there nearest to the middle.
// So the members of one struct stay together for as long as possible.
func seam(edits []*edit) int {
	best, lowest := 1, 1<<30
	for i := 1; i < len(edits); i++ {
		a, b, shared := edits[i-1].tokens, edits[i].tokens, 0
		for shared < min(len(a), len(b)) && a[shared] == b[shared] {
			shared++
		}
		if cost := shared*len(edits)/2 + max(i, len(edits)-i); cost < lowest {
			best, lowest = i, cost
		}
	}
	return best
}
