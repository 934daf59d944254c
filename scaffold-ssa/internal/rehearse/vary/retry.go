package vary

import (
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// retry queues what is worth trying after a trial that has not shown all that it could. The reason only guides the
// search: without it, the same edits are found with more variations.
func (s *sample) retry(t *trial, reason string) {
	again := func(edits []*edit, failures int) *trial {
		next := s.kind.newTrial(edits)
		next.failures, next.hasSiblings, next.isLastTry = t.failures+failures, t.hasSiblings, t.isLastTry
		s.enqueue(next)
		return next
	}
	all := withNeeded(t.edits)
	suspects := blamed(all, reason)
	needed := slices.DeleteFunc(slices.Clone(suspects), func(e *edit) bool { return slices.Contains(t.edits, e) })
	switch {
	case t.result.hasWorked() && len(t.edits) == 1:
	case !t.result.hasWorked() && advanceAll(needed):
		again(t.edits, 0)
	case len(t.edits) > 1:
		guilty, innocent := partition(t.edits, func(e *edit) bool { return leadsTo(e, suspects) })
		if len(guilty) > 0 && len(innocent) > 0 {
			again(innocent, 0)
			again(guilty, 1)
			return
		}
		middle := seam(t.edits)
		again(t.edits[:middle], 1)
		again(t.edits[middle:], 1)
	case t.edits[0].advance() || (len(suspects) == 0 && advanceAll(all)):
		again(t.edits, 1)
	case !t.isLastTry && t.edits[0].verb != dropped && t.edits[0].verb != changed && len(s.siblingsOf(t.edits)) > 0:
		// The field may be valid only together with another, or only without it.
		next := again(t.edits, 1)
		next.hasSiblings, next.isLastTry = !t.hasSiblings, true
	default:
		s.handOn(t)
	}
}

// handOn lets the next group try a value that has failed in this one, where it may clash with what the sample has.
func (s *sample) handOn(t *trial) {
	if e := t.edits[0]; e.verb == dropped || e.verb == changed || e.hasWorked {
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

var (
	index = regexp.MustCompile(`\[\d+\]`)
	word  = regexp.MustCompile(`[\w-]+(\.[\w-]+)*`)
)

// blamed returns the edits that an error's text points to best: by a value that only they have, or else by as much
// of the end of their paths as possible. A child often has a field under the same name as the sample.
func blamed(edits []*edit, reason string) []*edit {
	var text strings.Builder
	for _, path := range word.FindAllString(index.ReplaceAllString(strings.ToLower(reason), ""), -1) {
		text.WriteString("." + path + ". ")
	}
	var suspects []*edit
	best := 1
	for _, e := range edits {
		names := slices.DeleteFunc(slices.Clone(e.path), func(name string) bool { return name == crdschema.Each })
		score := 0
		for length := 1; length <= len(names); length++ {
			end := "." + strings.ToLower(strings.Join(names[len(names)-length:], ".")) + "."
			// A path that goes on into a struct blames the members, which are edits of their own.
			if e.isEmpty() {
				end += " "
			}
			if end != ".spec. " && strings.Contains(text.String(), end) {
				score = length
			}
		}
		if e.verb != dropped && e.verb != chosen && isQuoted(e.value(), reason) {
			score = 100
		}
		if score > best {
			best, suspects = score, nil
		}
		if score == best {
			suspects = append(suspects, e)
		}
	}
	return suspects
}

// isEmpty reports whether an edit only makes a struct, a list or a map, for other edits to fill.
func (e *edit) isEmpty() bool {
	switch v := e.value0().(type) {
	case jsonobj.Object:
		return len(v) == 0
	case jsonobj.List:
		return len(v) == 0
	}
	return false
}

// isQuoted reports whether a text has a string of v that was invented for one field, and so has a number in it.
func isQuoted(v jsonobj.Value, text string) bool {
	words := word.FindAllString(text, -1)
	return slices.ContainsFunc(word.FindAllString(string(jsonobj.Encode(v)), -1), func(w string) bool {
		return len(w) > 3 && strings.ContainsAny(w, "0123456789") && slices.Contains(words, w)
	})
}
