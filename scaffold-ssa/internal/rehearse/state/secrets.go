package state

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// hidden stands in for a secret.
const hidden = "<secret>"

// Secrets knows the values of every Secret that a rehearsal has seen, to keep them out of
// errors, logs, and other objects that have a copy. Its zero value is ready for use.
type Secrets struct {
	values map[string]bool
	// longestFirst is nil after an addition.
	longestFirst []string
}

// Learn takes the values of an object, if that is a Secret or a patch of one.
func (s *Secrets) Learn(secret jsonobj.Object) {
	for _, field := range []string{"data", "stringData"} {
		entries, _ := secret[field].(jsonobj.Object)
		for _, value := range entries {
			text, _ := value.(string)
			s.Add(text)
			if plain, err := base64.StdEncoding.DecodeString(text); err == nil && field == "data" {
				s.Add(string(plain))
			}
		}
	}
}

// Add takes a value, in each form in which it may turn up.
func (s *Secrets) Add(value string) {
	// Shorter ones are in every text. Of a file, each line and each long word may be the secret.
	const shortest, shortestPart = 4, 12
	if len(value) < shortest || s.values[value] {
		return
	}
	if s.values == nil {
		s.values = map[string]bool{}
	}
	s.longestFirst = nil
	quoted := string(jsonobj.Encode(value))
	for _, form := range []string{value, quoted[1 : len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(value))} {
		s.values[form] = true
	}
	words := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'=:,@", r) })
	for _, part := range append(words, strings.Split(value, "\n")...) {
		if len(part) >= shortestPart {
			s.values[part] = true
		}
	}
}

// Redact returns a text without them.
func (s *Secrets) Redact(text string) string {
	if s.longestFirst == nil {
		s.longestFirst = slices.SortedFunc(maps.Keys(s.values), func(a, b string) int {
			return cmp.Or(len(b)-len(a), strings.Compare(a, b))
		})
	}
	for _, value := range s.longestFirst {
		text = strings.ReplaceAll(text, value, "\x00")
	}
	return strings.ReplaceAll(text, "\x00", hidden)
}

// Show is the value at a spot, fit for a report.
func (s *Secrets) Show(in State, at Spot) string {
	object := in[at.Object]
	text := object.JSON(at.Path)
	isHarmless := at.Path == PathOf("type") || at.Path == UID ||
		at.Path.Within(PathOf("metadata", "labels")) || at.Path.Within(PathOf("metadata", "ownerReferences"))
	switch {
	case object != nil && at.Path == "":
		return "present"
	case text == "":
		return "absent"
	case at.Object.IsSecret() && !isHarmless:
		return hidden
	}
	return report.Clip(withoutHTMLEscapes.Replace(s.Redact(text)), 120)
}

var withoutHTMLEscapes = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&")
