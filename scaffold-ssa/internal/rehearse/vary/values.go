package vary

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
)

// inventor makes the values for the fields of one Kind.
type inventor struct {
	scalars specimen.Scalars
	// serials numbers the fields, so that each gets a value of its own, and the same one in every sample.
	serials map[string]int
}

// unknownTexts are for a string of which the name says nothing. A duration comes first, since it is a good name and
// text too. The schema does not show a metav1.Duration, and one that does not parse stops the manager's cache.
var unknownTexts = jsonobj.List{"$DURATION", "$NAME", "$NAME.invalid", "https://$NAME.invalid", "/$NAME", "$SMALLMi"}

var mentionsDuration = regexp.MustCompile(`(?i)\bduration`)

func isUntyped(s *crdschema.Schema) bool { return s.Type == "" && !s.XIntOrString && len(s.Enum) == 0 }

// invent returns values for a field that has no members, from its schema alone.
func (in inventor) invent(at place) []jsonobj.Value {
	s := at.schema
	switch {
	case s.XEmbeddedResource:
		metadata := jsonobj.Object{"name": in.expand("$NAME", at)}
		return jsonobj.List{jsonobj.Object{"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}}
	case isUntyped(s) && strings.HasSuffix(phrase(at.path), "s"):
		return nil // it may be a list, and a value of the wrong type stops the manager's cache
	case isUntyped(s) || s.Type == "object":
		entries := jsonobj.Object{"a": "$NAME-a", "b": "$NAME-b", "c": "$NAME-c"}
		return in.fitting(jsonobj.List{entries, jsonobj.Object{}}, at)
	case s.Type == "string" && s.Pattern == "" && len(s.Enum) == 0 && mentionsDuration.MatchString(s.Description):
		return in.fitting(jsonobj.List{"$DURATION", "$SMALLh"}, at)
	}
	var values jsonobj.List
	if s.XIntOrString && s.Pattern != "" {
		values = in.fitting(jsonobj.List{"$SMALLGi", "$SMALL"}, at) // it is likely to be a quantity
	} else if s.Type != "string" || s.Format == "" {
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
			member := crdschema.Property(s, name)
			if len(s.Properties) == 0 {
				member = crdschema.UnnamedMember(s)
			}
			if member != nil && hasRoom(s.MaxProperties, len(object)) {
				if v := in.fit(template[name], member, at); v != nil {
					object[fmt.Sprint(in.expand(name, at))] = v
				}
			}
		}
		isMissing := func(name string) bool { return object[name] == nil }
		isObject := s.Type == "object" || isUntyped(s)
		// A struct that has less than half of the members is of another type.
		if isObject && 2*len(object) >= len(template) && !slices.ContainsFunc(s.Required, isMissing) {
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
	serial, isNumbered := in.serials[at.id()]
	if !isNumbered {
		serial = len(in.serials) + 1
		in.serials[at.id()] = serial
	}
	numbers := map[string]int{
		"$SMALL": 2 + serial%7, "$SECONDS": 31 + serial%59, "$PORT": 20000 + serial, "$SERIAL": serial,
	}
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
