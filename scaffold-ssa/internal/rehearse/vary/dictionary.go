package vary

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/gobuffalo/flect"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

//go:embed dictionary.yaml
var dictionaryText []byte

// entry has the candidates for the fields whose name ends in certain words. If beside is set, it only holds in a
// struct that has this member too.
type entry struct {
	beside string
	values jsonobj.List
}

// dictionary has the entries of dictionary.yaml by their [phrase].
var dictionary = sync.OnceValue(func() map[string][]entry {
	documents, _ := jsonobj.DecodeAll(dictionaryText) // a test reads it
	entries := map[string][]entry{}
	for _, keys := range jsonobj.Keys(documents[0]) {
		names, beside, _ := strings.Cut(keys, " beside ")
		for name := range strings.FieldsSeq(names) {
			key, e := phrase(crdschema.Path{name}), entry{beside, documents[0][keys].(jsonobj.List)}
			entries[key] = append(entries[key], e)
			// The entry that holds beside any member comes last.
			slices.SortStableFunc(entries[key], func(a, b entry) int { return strings.Compare(b.beside, a.beside) })
		}
	}
	return entries
})

// phrase turns the end of a path into words in lower case, each after a space. So service.type and serviceType are
// the same. An item of a list goes by the singular of the list's name.
func phrase(path crdschema.Path) string {
	var words strings.Builder
	for i := max(0, len(path)-3); i < len(path); i++ {
		name := path[i]
		if name == crdschema.Each {
			continue
		}
		if i+1 < len(path) && path[i+1] == crdschema.Each {
			name = flect.Singularize(name)
		}
		previous := 'a'
		for j, r := range name {
			if j == 0 || (unicode.IsUpper(r) && !unicode.IsUpper(previous)) {
				words.WriteByte(' ')
			}
			words.WriteRune(unicode.ToLower(r))
			previous = r
		}
	}
	return strings.NewReplacer("_", " ", "-", " ").Replace(words.String())
}

// lookUp returns the dictionary's values for a field, as far as they fit its schema. An entry without values says
// that the field is better left unset: then isKnown is true too.
func (in inventor) lookUp(at place, holder *crdschema.Schema) (values []jsonobj.Value, isKnown bool) {
	var keys []string
	if format := at.schema.Format; at.schema.Type == "string" && format != "" {
		keys = append(keys, phrase(crdschema.Path{"format", format}))
	} else {
		for words := phrase(at.path); words != ""; words = strings.TrimLeftFunc(words[1:], isNoSpace) {
			keys = append(keys, words)
		}
	}
	for _, key := range keys {
		for _, e := range dictionary()[key] {
			if _, isBeside := holder.Properties[e.beside]; !isBeside && e.beside != "" {
				continue
			}
			// The Go type behind a field without a type is seldom a scalar.
			values := slices.DeleteFunc(in.fitting(e.values, at), func(v jsonobj.Value) bool {
				return isUntyped(at.schema) && in.scalars.Allows(at.schema, v)
			})
			if len(values) > 0 {
				return values, true
			}
			if len(e.values) == 0 {
				return nil, true
			}
		}
	}
	return nil, false
}

func isNoSpace(r rune) bool { return r != ' ' }
