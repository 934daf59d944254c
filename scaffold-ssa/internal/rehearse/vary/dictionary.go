package vary

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/gobuffalo/flect"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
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

// inventor makes the values for the fields of one Kind.
type inventor struct {
	scalars specimen.Scalars
	// serials numbers the fields, so that each gets a value of its own, and the same one in every sample.
	serials map[string]int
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
			if values := in.fitting(e.values, at); len(values) > 0 || len(e.values) == 0 {
				return values, true
			}
		}
	}
	return nil, false
}

func isNoSpace(r rune) bool { return r != ' ' }

// unknownTexts are for a string of which the name says nothing. A duration comes first, since it is a good name and
// text too. The schema does not show a metav1.Duration, and one that does not parse stops the manager's cache.
var unknownTexts = jsonobj.List{"$DURATION", "$NAME", "$NAME.invalid", "https://$NAME.invalid", "/$NAME", "$SMALLMi"}

// invent returns values for a field that has no members, from its schema alone.
func (in inventor) invent(at place) []jsonobj.Value {
	s := at.schema
	switch {
	case s.XEmbeddedResource:
		metadata := jsonobj.Object{"name": in.expand("$NAME", at)}
		return jsonobj.List{jsonobj.Object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}}
	case (s.Type == "object" || s.Type == "") && !s.XIntOrString && len(s.Enum) == 0:
		return in.fitting(jsonobj.List{jsonobj.Object{"a": "$NAME-a", "b": "$NAME-b", "c": "$NAME-c"}, jsonobj.Object{}}, at)
	}
	var values jsonobj.List
	if s.Type != "string" || s.Format == "" {
		values = in.fitting(append(jsonobj.List{"$SMALL"}, unknownTexts...), at)
	}
	if len(values) < 2 {
		values = append(values, slices.DeleteFunc(in.scalars.Candidates(s), func(v jsonobj.Value) bool {
			return len(s.Enum) == 0 && mayLeadSomewhere(v)
		})...)
		values = defaultLast(values, s)
	}
	const most = 3
	return values[:min(len(values), most)]
}

// defaultLast moves a field's default to the end, since a build that ignores the field would look right with it.
func defaultLast(values jsonobj.List, s *crdschema.Schema) jsonobj.List {
	if i := slices.IndexFunc(values, func(v jsonobj.Value) bool { return isDefault(v, s) }); i >= 0 {
		return slices.Concat(values[:i], values[i+1:], values[i:i+1])
	}
	return values
}

func isDefault(v jsonobj.Value, s *crdschema.Schema) bool {
	return s.Default != nil && string(jsonobj.Encode(v)) == string(jsonobj.Encode(crdschema.ValueOf(*s.Default)))
}

func (in inventor) fitting(templates jsonobj.List, at place) jsonobj.List {
	var values jsonobj.List
	for _, template := range templates {
		if v := in.fit(template, at.schema, at); v != nil {
			values = append(values, v)
		}
	}
	return defaultLast(values, at.schema)
}

// fit fills in a template, and cuts it down to what a schema has. It returns nil if the schema has another shape.
func (in inventor) fit(template jsonobj.Value, s *crdschema.Schema, at place) jsonobj.Value {
	switch template := template.(type) {
	case jsonobj.Object:
		object := jsonobj.Object{}
		for _, name := range jsonobj.Keys(template) {
			if member := crdschema.Member(s, name); member != nil && hasRoom(s.MaxProperties, len(object)) {
				if v := in.fit(template[name], member, at); v != nil {
					object[fmt.Sprint(in.expand(name, at))] = v
				}
			}
		}
		isMissing := func(name string) bool { return object[name] == nil }
		isObject := s.Type == "object" || (s.Type == "" && !s.XIntOrString)
		if isObject && 3*len(object) >= len(template) && !slices.ContainsFunc(s.Required, isMissing) {
			return object
		}
	case jsonobj.List:
		var list jsonobj.List
		for _, item := range template {
			if items := crdschema.UnnamedMember(s); items != nil && hasRoom(s.MaxItems, len(list)) {
				if v := in.fit(item, items, at); v != nil {
					list = append(list, v)
				}
			}
		}
		if len(list) > 0 && (s.Type == "array" || s.Type == "") {
			return list
		}
	case string:
		if v := in.expand(template, at); in.scalars.Allows(s, v) {
			return v
		}
	default:
		if in.scalars.Allows(s, template) {
			return template
		}
	}
	return nil
}

func hasRoom(bound *int64, count int) bool { return bound == nil || int64(count) < *bound }

var (
	variable = regexp.MustCompile(`\$(NAME|DURATION|SMALL|SECONDS|PORT|SERIAL)`)
	lastWord = regexp.MustCompile(`[a-z]+$`)
)

// expand replaces the variables in a text, which dictionary.yaml describes.
func (in inventor) expand(text string, at place) jsonobj.Value {
	if !strings.Contains(text, "$") {
		return text
	}
	serial, isNumbered := in.serials[string(at.name)]
	if !isNumbered {
		serial = len(in.serials) + 1
		in.serials[string(at.name)] = serial
	}
	numbers := map[string]int{"$SMALL": 2 + serial%7, "$SECONDS": 31 + serial%200, "$PORT": 20000 + serial, "$SERIAL": serial}
	if number, isNumber := numbers[text]; isNumber {
		return int64(number)
	}
	return variable.ReplaceAllStringFunc(text, func(name string) string {
		switch name {
		case "$NAME":
			// It is short, since the name of a port may have only 15 characters.
			return fmt.Sprintf("%.7s%d", cmp.Or(lastWord.FindString(phrase(at.path)), "value"), serial)
		case "$DURATION":
			return (time.Duration(60+serial) * time.Second).String()
		}
		return strconv.Itoa(numbers[name])
	})
}
