package vary

import (
	"cmp"
	"slices"
)

// maxCombinations bounds the tries to combine, with those that the server refuses.
const maxCombinations = 24

// unit has the edits of one trial, which are known to go together.
type unit = []*edit

// combination searches for as many of the units that have worked as also work together.
type combination struct {
	// kept have worked together. The first of the waiting lists of units is tried on top of them.
	kept    []*edit
	waiting [][]unit
}

// nextCombination returns the sample's next try to combine, or nil. Only the last sample of a group to run out of
// other variations makes any, since it knows how all of those have fared.
func (s *sample) nextCombination() *trial {
	if s.combination == nil {
		if slices.ContainsFunc(s.group.samples, func(other *sample) bool { return other != s && !other.hasEnded }) {
			return nil
		}
		s.combination = &combination{}
		if units := s.units(); len(units) > 1 {
			s.combination.waiting = [][]unit{units}
		}
	}
	tries, accepted := 0, 0
	for _, t := range s.played {
		if t.phase == combining {
			if tries++; t.result != Refused {
				accepted++
			}
		}
	}
	c := s.combination
	if len(c.waiting) == 0 || tries >= maxCombinations || accepted >= shares[combining] {
		return nil
	}
	return &trial{edits: slices.Concat(c.kept, slices.Concat(c.waiting[0]...)), phase: combining, worth: read}
}

// units lists what has worked for the Kind and applies to this sample, the most valuable first. Each field is in one.
func (s *sample) units() []unit {
	var good []*trial
	for _, other := range s.kind.samples() {
		for _, t := range other.played {
			if t.phase != combining && t.adds() {
				good = append(good, t)
			}
		}
	}
	slices.SortStableFunc(good, func(a, b *trial) int {
		return cmp.Or(cmp.Compare(b.growth(), a.growth()), cmp.Compare(a.phase, b.phase), len(b.edits)-len(a.edits))
	})
	var units []unit
	isTaken := map[string]bool{}
	for _, t := range good {
		u := slices.DeleteFunc(s.own(t.edits), func(e *edit) bool {
			wasTaken := isTaken[e.id()]
			isTaken[e.id()] = true
			return wasTaken
		})
		if len(u) > 0 {
			units = append(units, u)
		}
	}
	return units
}

// adds reports whether a trial has worked, and has set fields or turned something on.
func (t *trial) adds() bool {
	e := t.edits[0]
	isOn := e.phase == choosing && hasValue(e.value(), nil) && !e.isLatestTag
	isMore := e.verb == set || isOn || (e.verb == chosen && t.result == Grows)
	return t.result.isGood() && (isMore || t.phase == combining)
}

func (t *trial) growth() int {
	if t.result == Grows {
		return 1
	}
	return 0
}

// record moves the search on, after the try that [sample.nextCombination] has returned last.
func (c *combination) record(t *trial, reason string) {
	if len(c.waiting) == 0 {
		return
	}
	units := c.waiting[0]
	c.waiting = c.waiting[1:]
	if t.result.isGood() {
		c.kept = t.edits
		return
	}
	if len(units) == 1 {
		return
	}
	suspects := blamed(withNeeded(slices.Concat(units...)), reason)
	second, first := partition(units, func(u unit) bool {
		return slices.ContainsFunc(u, func(e *edit) bool { return leadsTo(e, suspects) })
	})
	if len(first) == 0 || len(second) == 0 {
		first, second = units[:(len(units)+1)/2], units[(len(units)+1)/2:]
	}
	if len(c.kept) == 0 && len(first) == 1 {
		c.kept, c.waiting = first[0], append([][]unit{second}, c.waiting...) // alone, it has worked before
		return
	}
	c.waiting = append([][]unit{first, second}, c.waiting...)
}

// fullest returns the sample's trial that has set most and worked, or nil. One that made more objects comes first.
func (s *sample) fullest() *trial {
	var best *trial
	for _, t := range s.played {
		if !t.adds() {
			continue
		}
		if best == nil || cmp.Or(t.growth()-best.growth(), len(t.made)-len(best.made)) > 0 {
			best = t
		}
	}
	return best
}
