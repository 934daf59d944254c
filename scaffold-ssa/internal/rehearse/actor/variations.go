package actor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// Variation is a sample as its user has edited it.
type Variation struct {
	Content     jsonobj.Object
	Description run.Description
}

// field is a node of a sample, with what its CRD says of it.
type field struct {
	run.Node
	schema     *crdschema.Schema
	isOptional bool
	// isAlone marks the only member of an optional struct. Dropping it would repeat the drop of that struct.
	isAlone bool
	// listKeys are the list's keys, if the field is a list item.
	listKeys []string
}

// walkFields visits what a user writes: the labels, the annotations, and all outside the metadata and the status.
func walkFields(content jsonobj.Object, root *crdschema.Schema, visit func(field) (descend bool)) {
	fields := map[run.Path]field{"": {Node: run.Node{Value: content}, schema: root}}
	run.Walk(content, func(at run.Node) bool {
		parent := fields[at.Path.Parent()]
		name := at.Tokens[len(at.Tokens)-1]
		f := field{Node: at, schema: crdschema.Member(parent.schema, name)}
		if f.schema == nil || at.Tokens[0] == "metadata" {
			f.schema = crdschema.Anything()
		}
		f.isOptional = !at.IsListKey && !slices.Contains(parent.schema.Required, name) && at.Path != run.PathOf("spec")
		switch siblings := parent.Value.(type) {
		case jsonobj.List:
			f.isOptional = len(siblings) > 1 && name == strconv.Itoa(len(siblings)-1)
			f.listKeys = parent.schema.XListMapKeys
		case jsonobj.Object:
			f.isAlone = len(siblings) == 1 && parent.isOptional && at.Tokens[0] != "metadata"
		}
		fields[at.Path] = f
		switch at.Tokens[0] {
		case "apiVersion", "kind", "status":
			return false
		case "metadata":
			if len(at.Tokens) < 3 {
				return len(at.Tokens) == 1 || name == "labels" || name == "annotations"
			}
		}
		return visit(f)
	})
}

// Variations drops, changes or sets one field of a sample in each.
//
// The drops come first, because a change makes the new build that field's owner, after which a drop could not show
// a missing hand-over. Numbers come last, since an operator may refuse to take a change of size back.
// Each variation is made when it is asked for, as a large sample has very many.
func Variations(s run.Sample) []func() Variation {
	var drops, changes, resizes []func() Variation
	add := func(list *[]func() Variation, edit operation, when string, values ...jsonobj.Value) {
		*list = append(*list, func() Variation {
			return Variation{patched(s.Object.Object, edit), run.Description{When: when, Values: values}}
		})
	}
	change := func(edit operation, when string, values ...jsonobj.Value) {
		list := &changes
		if _, isNumber := edit.Value.(int64); isNumber {
			list = &resizes
		}
		add(list, edit, when, append(values, edit.Value)...)
	}
	walkFields(s.Object.Object, s.Kind.Schema(), func(f field) bool {
		name := f.Tokens[len(f.Tokens)-1]
		if f.isOptional && !f.isAlone {
			add(&drops, remove(f.Node), "after "+f.Path.String()+" is dropped", name, f.Value)
		}
		if other := another(f.Value, f.schema); other != nil && !f.IsListKey && f.Tokens[0] != "metadata" {
			change(replace(f.Node, other), "after "+f.Path.String()+" is changed", name, f.Value)
		}
		for _, unset := range unsetIn(f) {
			set := operation{Op: "add", Path: unset.Pointer(), Value: unset.Value}
			change(set, "after "+unset.Path.String()+" is set", unset.Path.Last())
		}
		return true
	})
	return slices.Concat(drops, changes, resizes)
}

// unsetIn finds values for the fields that a sample leaves out of a struct: any field with a default, and the booleans,
// integers and enums directly in the spec. A build that ignores one would otherwise look right. It invents no string.
func unsetIn(f field) []run.Node {
	object, isObject := f.Value.(jsonobj.Object)
	var places []run.Node
	for _, name := range crdschema.PropertyNames(f.schema) {
		schema := crdschema.Property(f.schema, name)
		var usual jsonobj.Value
		switch {
		case !isObject || object[name] != nil || slices.Contains(f.listKeys, name):
			continue
		case schema.Default != nil:
			usual = crdschema.ValueOf(*schema.Default)
		case f.Path != run.PathOf("spec"):
			continue
		case schema.Type == "boolean":
			usual = false
		case schema.Type == "integer":
			usual = int64(1)
		}
		if value := another(usual, schema); value != nil {
			tokens := append(slices.Clone(f.Tokens), name)
			places = append(places, run.Node{Path: f.Path.Field(name), Tokens: tokens, Value: value})
		}
	}
	return places
}

// WithoutOptional cuts a sample down to what its CRD requires.
func WithoutOptional(s run.Sample) jsonobj.Object {
	var removals []operation
	walkFields(s.Object.Object, s.Kind.Schema(), func(f field) bool {
		if f.isOptional {
			removals = append(removals, remove(f.Node))
		}
		// It goes no deeper: of a required field such as a Pod template, the child's own Kind requires most parts.
		return !f.isOptional && len(f.Tokens) < 2
	})
	return patched(s.Object.Object, removals...)
}

var lastNumber = regexp.MustCompile(`^(.*?)(\d{1,9})(\D*)$`)

// another returns a different value of the same type, or nil. A string keeps its form, since it may be
// a quantity, a duration or a version: 9Gi becomes 10Gi.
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
		items := cmp.Or(crdschema.Items(schema), crdschema.Anything())
		if first := another(v[0], items); first != nil {
			return append(jsonobj.List{first}, v[1:]...)
		}
	}
	return nil
}
