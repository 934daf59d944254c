package vary

import (
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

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
	words := word.FindAllString(reason, -1)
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
		if e.verb != chosen && isQuoted(e.value(), words) {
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

// isQuoted reports whether words include one of v that was invented for one field, and so has a number in it.
func isQuoted(v jsonobj.Value, words []string) bool {
	return slices.ContainsFunc(word.FindAllString(string(jsonobj.Encode(v)), -1), func(w string) bool {
		return len(w) > 3 && strings.ContainsAny(w, "0123456789") && slices.Contains(words, w)
	})
}
