package vary

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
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

// trial is a variation that waits in a sample's queue, or has been returned.
type trial struct {
	edits []*edit
	phase phase
	worth worth
	// failures counts the trials that have failed on the way to this one, and of which it has inherited the blame.
	failures int
	// isRetry is false for a batch as it was dealt.
	isRetry bool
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
	t := &trial{edits: slices.Clone(edits), phase: edits[0].phase, worth: unread}
	for _, e := range edits {
		t.worth = min(t.worth, k.hints.worthOf(e.path))
	}
	// The tag latest is tried for the sake of a default, which a sibling would replace.
	t.hasSiblings = edits[0].verb == chosen && edits[0].batch == "" && !edits[0].isLatestTag
	t.isLastTry = edits[0].isLatestTag
	return t
}

// isUrgent says that the budget does not apply. In a struct that is copied whole, that is only so for the first try.
func (t *trial) isUrgent() bool { return t.worth == urgent || (t.worth == inUrgent && t.failures == 0) }

// enqueue puts a trial behind those that promise as much or more.
func (s *sample) enqueue(t *trial) {
	at := sort.Search(len(s.queue), func(i int) bool {
		return cmp.Or(cmp.Compare(s.queue[i].phase, t.phase), s.queue[i].rank()-t.rank()) > 0
	})
	s.queue = slices.Insert(s.queue, at, t)
}

// rank is lowest for the trials of a phase that promise most: first tries, of many fields that matter.
func (t *trial) rank() int {
	rank := int(t.worth) + 2*t.failures
	switch e := t.edits[0]; {
	case t.worth == unread:
		rank += 20
	case e.verb == dropped || e.verb == chosen:
		rank += min(e.depth(), 3)
	case e.verb == set:
		rank += max(0, 4-bits.Len(uint(len(t.edits)))) // 3 for one field, and 0 for eight or more
	}
	return rank
}

// siblingsOf lists the edits that have worked in the structs of the given ones. The spec does not count as such a
// struct, or every variation would set all fields.
func (s *sample) siblingsOf(edits []*edit) []*edit {
	var siblings []*edit
	for _, t := range s.played {
		for _, other := range t.edits {
			isSibling := func(e *edit) bool {
				return e.depth() > 1 && other.id() != e.id() && other.isWithin(e.tokens[:len(e.tokens)-1])
			}
			if t.phase == filling && t.result.isGood() && slices.ContainsFunc(edits, isSibling) {
				siblings = append(siblings, other)
			}
		}
	}
	return siblings
}
