package secret

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

// dottedWord matches a word with the dot before it, if there is one.
var dottedWord = regexp.MustCompile(`\.?[^` + separators + `]+`)

// StandIn returns a made-up value to replace a Secret's value in the control run. It keeps the length and the
// separators, so that a key still fits and JSON still parses, and changes every other byte. Equal words get equal
// replacements.
func (f *Filter) StandIn(value string) string {
	return dottedWord.ReplaceAllStringFunc(value, func(word string) string {
		if f.standIns[word] == "" {
			f.standIns[word] = otherWord(word)
			f.replaced.add(word)
		}
		return f.standIns[word]
	})
}

func otherWord(word string) string {
	const digits, lower, upper = "123456789", "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	word, followsDot := strings.CutPrefix(word, ".")
	other := []byte(word)
	for i, old := range other {
		choices := lower
		// The manager may connect to a host that a Secret names, which must not become a stranger's. So a word after a
		// dot starts with a letter and ends with a digit: it is no part of an IP address, and no top-level domain.
		switch {
		case followsDot && i == 0:
		case (followsDot && i == len(other)-1) || (old >= '0' && old <= '9'):
			choices = digits
		case old >= 'A' && old <= 'Z':
			choices = upper
		}
		for strings.EqualFold(string(other[i]), string(old)) {
			other[i] = choices[rand.IntN(len(choices))]
		}
	}
	if followsDot {
		return "." + string(other)
	}
	return string(other)
}
