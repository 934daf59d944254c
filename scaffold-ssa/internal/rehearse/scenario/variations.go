package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

// variation is a sample with one field dropped or changed.
type variation struct {
	edit operation
	deed recording.Deed
}

// operation is one of a JSON patch.
type operation struct {
	Op    string        `json:"op"`
	Path  string        `json:"path"`
	Value jsonobj.Value `json:"value"`
}

func replace(at state.Place, value jsonobj.Value) operation {
	return operation{Op: "replace", Path: at.Pointer(), Value: value}
}

// patched is a copy of an object, in which each of the operations has a place.
func patched(object jsonobj.Object, operations ...operation) jsonobj.Object {
	patch, _ := jsonpatch.DecodePatch(jsonobj.Encode(operations))
	text, _ := patch.Apply(jsonobj.Encode(object))
	result, _ := jsonobj.Decode(text)
	return result
}

// field is a place in a sample, with what its CRD says of it.
type field struct {
	state.Place
	schema     *crdschema.Schema
	isOptional bool
	// isAlone marks the only member of an optional field, to drop which comes to the same.
	isAlone bool
	// listKeys are those of the list of which it is an item.
	listKeys []string
}

// walkFields visits what a user has written: all but the status, and of the metadata the labels and annotations.
func walkFields(content jsonobj.Object, root *crdschema.Schema, visit func(field) (descend bool)) {
	fields := map[state.Path]field{"": {Place: state.Place{Value: content}, schema: root}}
	state.Walk(content, func(at state.Place) bool {
		parent := fields[at.Path.Parent()]
		name := at.Steps[len(at.Steps)-1]
		f := field{Place: at, schema: crdschema.Member(parent.schema, name)}
		if f.schema == nil || at.Steps[0] == "metadata" {
			f.schema = crdschema.Anything()
		}
		f.isOptional = !at.IsKey && !slices.Contains(parent.schema.Required, name) && at.Path != state.PathOf("spec")
		switch siblings := parent.Value.(type) {
		case jsonobj.List:
			f.isOptional = len(siblings) > 1 && name == strconv.Itoa(len(siblings)-1)
			f.listKeys = parent.schema.XListMapKeys
		case jsonobj.Object:
			f.isAlone = len(siblings) == 1 && parent.isOptional && at.Steps[0] != "metadata"
		}
		fields[at.Path] = f
		switch at.Steps[0] {
		case "apiVersion", "kind", "status":
			return false
		case "metadata":
			if len(at.Steps) < 3 {
				return len(at.Steps) == 1 || name == "labels" || name == "annotations"
			}
		}
		return visit(f)
	})
}

// variationsOf has the drops first: a change gives a field to whoever makes it, and a drop after that proves less.
// Numbers come last, since an operator may refuse to take a change of size back.
func variationsOf(s recording.Sample) []variation {
	var drops, changes, resizes []variation
	change := func(edit operation, when string, values ...jsonobj.Value) {
		v := variation{edit, recording.Deed{When: when, Values: append(values, edit.Value)}}
		if _, isNumber := edit.Value.(int64); isNumber {
			resizes = append(resizes, v)
		} else {
			changes = append(changes, v)
		}
	}
	walkFields(s.Object.Object, s.Kind.Schema(), func(f field) bool {
		name := f.Steps[len(f.Steps)-1]
		if f.isOptional && !f.isAlone {
			when := "after " + f.Path.String() + " is dropped"
			deed := recording.Deed{When: when, Values: jsonobj.List{name, f.Value}}
			drops = append(drops, variation{operation{Op: "remove", Path: f.Pointer()}, deed})
		}
		if other := another(f.Value, f.schema); other != nil && !f.IsKey && f.Steps[0] != "metadata" {
			change(replace(f.Place, other), "after "+f.Path.String()+" is changed", name, f.Value)
		}
		for _, unset := range unsetIn(f) {
			add := operation{Op: "add", Path: unset.Pointer(), Value: unset.Value}
			change(add, "after "+unset.Path.String()+" is set", unset.Path.Last())
		}
		return true
	})
	return slices.Concat(drops, changes, resizes)
}

// unsetIn has values for what a sample leaves out of a struct: any field with a default, and of the spec's own, the
// switches, numbers and choices. A build that ignores one of those would otherwise look right. No text is made up.
func unsetIn(f field) []state.Place {
	object, isObject := f.Value.(jsonobj.Object)
	var places []state.Place
	for _, name := range crdschema.PropertyNames(f.schema) {
		schema := crdschema.Property(f.schema, name)
		var usual jsonobj.Value
		switch {
		case !isObject || object[name] != nil || slices.Contains(f.listKeys, name):
			continue
		case schema.Default != nil:
			usual = crdschema.ValueOf(*schema.Default)
		case f.Path != state.PathOf("spec"):
			continue
		case schema.Type == "boolean":
			usual = false
		case schema.Type == "integer":
			usual = int64(1)
		}
		if value := another(usual, schema); value != nil {
			steps := append(slices.Clone(f.Steps), name)
			places = append(places, state.Place{Path: f.Path.Field(name), Steps: steps, Value: value})
		}
	}
	return places
}

// withoutOptional is a sample cut down to what its CRD requires.
func withoutOptional(s recording.Sample) jsonobj.Object {
	var removals []operation
	walkFields(s.Object.Object, s.Kind.Schema(), func(f field) bool {
		if f.isOptional {
			removals = append(removals, operation{Op: "remove", Path: f.Pointer()})
		}
		// What is inside a required field, such as a Pod template, is mostly required by others.
		return !f.isOptional && len(f.Steps) < 2
	})
	return patched(s.Object.Object, removals...)
}

var lastNumber = regexp.MustCompile(`^(.*?)(\d{1,9})(\D*)$`)

// another is a value like v, or nil. A text keeps its form, as it may be a quantity, a duration or a version.
func another(v jsonobj.Value, schema *crdschema.Schema) jsonobj.Value {
	for _, allowed := range schema.Enum {
		if other := crdschema.ValueOf(allowed); fmt.Sprint(other) != fmt.Sprint(v) && other != "" {
			return other
		}
	}
	switch v := v.(type) {
	case bool:
		return !v
	case int64:
		return v + 1
	case float64:
		return v + 1
	case string:
		parts := lastNumber.FindStringSubmatch(v)
		if parts == nil || strings.Contains(v, "\n") {
			return v + "x"
		}
		number, _ := strconv.Atoi(parts[2]) // it has nine digits at most
		return fmt.Sprintf("%s%0*d%s", parts[1], len(parts[2]), number+1, parts[3])
	case jsonobj.List:
		if len(v) == 0 {
			return nil
		}
		items := crdschema.Items(schema)
		if items == nil {
			items = crdschema.Anything()
		}
		if first := another(v[0], items); first != nil {
			return append(jsonobj.List{first}, v[1:]...)
		}
	}
	return nil
}
