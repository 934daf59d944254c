package specimen

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// plainCharacters are the characters to prefer in a character class, in this order.
const plainCharacters = "abc123ABC0xyzXYZ-._/"

// likelyMatches generates strings from a regular expression, some with length repetitions. It ignores anchors and word
// boundaries, so the caller must check that a string matches.
func likelyMatches(pattern string, length int) []string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || pattern == "" {
		return nil
	}
	var texts []string
	for _, repeats := range []int{0, 1, 2, length} {
		for variant := range 3 {
			w := &matchWriter{repeats: repeats, variant: variant}
			w.write(parsed)
			texts = append(texts, w.String())
		}
	}
	return texts
}

// matchWriter writes one string for a pattern.
type matchWriter struct {
	strings.Builder
	// repeats is how many times to write a part under *, + or {n,m}. variant selects among alternatives.
	repeats, variant int
}

func (w *matchWriter) write(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		w.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		w.WriteByte(plainCharacters[w.variant])
	case syntax.OpCharClass:
		w.WriteRune(characterIn(re.Rune, w.variant))
	case syntax.OpAlternate:
		w.write(re.Sub[w.variant%len(re.Sub)])
	default:
		for i := 0; i < w.times(re) && w.Len() < maxLength; i++ {
			for _, sub := range re.Sub {
				w.write(sub)
			}
		}
	}
}

// times says how often to write the parts of an expression.
func (w *matchWriter) times(re *syntax.Regexp) int {
	const unbounded = -1
	switch {
	case re.Op == syntax.OpQuest:
		return min(w.repeats, 1)
	case re.Op == syntax.OpStar:
		return w.repeats
	case re.Op == syntax.OpPlus:
		return max(w.repeats, 1)
	case re.Op == syntax.OpRepeat && re.Max == unbounded:
		return max(w.repeats, re.Min)
	case re.Op == syntax.OpRepeat:
		return min(max(w.repeats, re.Min), re.Max)
	}
	return 1
}

// characterIn chooses a character from a class, given as pairs of a range's first and last character.
func characterIn(ranges []rune, variant int) rune {
	var plain []rune
	for _, r := range plainCharacters {
		for bounds := range slices.Chunk(ranges, 2) {
			if bounds[0] <= r && r <= bounds[1] {
				plain = append(plain, r)
			}
		}
	}
	switch {
	case len(plain) > 0:
		return plain[variant%len(plain)]
	case len(ranges) == 0:
		return 'a'
	}
	const firstVisible = '!'
	return max(ranges[0], min(ranges[1], firstVisible))
}
