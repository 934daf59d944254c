package specimen

import (
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// Draft is an object under construction: a tree of every field that the schema allows, each on or off. [Draft.Repair]
// and [Draft.NextValue] change it, so it is not safe for concurrent use.
type Draft struct {
	target Target
	root   *node
	hints  hints
	// patterns caches the schema's compiled patterns, with nil for an invalid one.
	patterns map[string]*regexp.Regexp
}

// part says which of an object's top-level fields a draft has.
type part int

const (
	wholeObject part = iota
	// body is what an apply to the object can set, and status what an apply to the status subresource can.
	body
	status
)

func (p part) has(k Target, name string) bool {
	isStatus := name == "status" && k.HasStatus()
	switch {
	case jsonobj.IsEnvelope(name):
		return false
	case p == body:
		return !isStatus
	case p == status:
		return isStatus
	}
	return true
}

// newDraft returns a draft of one part of an object, with only the required fields on.
func newDraft(k Target, which part, hints hints) *Draft {
	schema := *k.Schema()
	schema.Properties = maps.Clone(schema.Properties)
	maps.DeleteFunc(schema.Properties, func(name string, _ crdschema.Schema) bool { return !which.has(k, name) })
	// An object without its spec, or a status apply without a status, would prove nothing.
	schema.Required = append(slices.Clip(schema.Required), "spec")
	if len(schema.Properties) == 1 && k.HasStatus() {
		schema.Required = append(schema.Required, "status")
	}
	// These bounds also count the fields that were removed above, so they no longer apply.
	schema.MinProperties = nil
	schema.MaxProperties = nil

	d := &Draft{target: k, hints: hints, patterns: map[string]*regexp.Regexp{}}
	d.root = &node{draft: d, schema: &schema, required: true}
	d.root.turnOn(onlyRequired)
	return d
}

// EveryField returns a draft with every field of a Kind on, even if its rules forbid that. depth is the length of its
// longest path.
func EveryField(k *project.Kind) (d *Draft, depth int) {
	d = newDraft(targetOf(k, nil), wholeObject, nil)
	d.root.walk(func(n *node) bool {
		depth = max(depth, len(n.path))
		for _, child := range n.members() {
			child.on = true
		}
		return true
	})
	d.addSecondItems()
	return d, depth
}

// Object returns the fields that are on, as a JSON object.
func (d *Draft) Object() jsonobj.Object { return d.root.value().(jsonobj.Object) }

// maxScalars limits the optional scalars of a struct, for checks that do not need all of them. The time that the server
// takes to validate an update grows with the square of their number.
const maxScalars = 100

// Narrow is like [Draft.Object], with at most [maxScalars] optional scalars in each struct.
func (d *Draft) Narrow() jsonobj.Object { return d.root.narrow().(jsonobj.Object) }

// IsWide reports whether [Draft.Narrow] leaves anything out.
func (d *Draft) IsWide() bool { return !reflect.DeepEqual(d.Narrow(), d.Object()) }

func (n *node) narrow() jsonobj.Value {
	if n.isLeaf() {
		return n.value()
	}
	optional := 0
	return n.assemble(func(child *node) (jsonobj.Value, bool) {
		if !child.on {
			return nil, false
		}
		if child.isScalar() && !child.required {
			optional++
			return child.value(), optional <= maxScalars
		}
		return child.narrow(), true
	})
}

// Zeros is like [Draft.Object], with false and 0 wherever the schema allows them. omitempty would drop those.
func (d *Draft) Zeros() jsonobj.Object { return d.root.zeros().(jsonobj.Object) }

func (n *node) zeros() jsonobj.Value {
	switch {
	case !n.isLeaf():
		return n.assemble(func(child *node) (jsonobj.Value, bool) { return child.zeros(), child.on })
	case n.schema.Type == "boolean":
		return false
	case isNumeric(n.schema) && slices.Contains(n.candidates(), jsonobj.Value(int64(0))):
		return int64(0)
	}
	return n.value()
}

// Skeleton is like [Draft.Object], without scalars and with nothing below the given depth.
func (d *Draft) Skeleton(depth int) jsonobj.Object { return d.root.skeleton(depth).(jsonobj.Object) }

func (n *node) skeleton(depth int) jsonobj.Value {
	return n.assemble(func(child *node) (jsonobj.Value, bool) {
		if depth == 0 || !child.on {
			return nil, false
		}
		if !child.isLeaf() {
			return child.skeleton(depth - 1), true
		}
		// Of the leaves, keep only structs without a schema: no other leaf's Go type can send more than it was given.
		fields, isObject := child.value().(jsonobj.Object)
		return jsonobj.Object{}, isObject && len(fields) == 0
	})
}

// NextValue changes to the next candidate in each leaf on or below a path whose Go type parses its own JSON, and so may
// reject what the schema allows. It reports whether anything changed.
func (d *Draft) NextValue(at crdschema.Path) (moved bool) {
	d.root.walk(func(n *node) bool {
		if !n.path.HasPrefix(at) && !at.HasPrefix(n.path) {
			return false
		}
		// The path does not say which item of a list was rejected, so keep only the first.
		if n.isSecondItem {
			n.ban()
			moved = true
			return false
		}
		if n.isLeaf() && gotypes.WritesOwnJSON(n.goType()) && n.nextCandidate() {
			moved = true
		}
		return true
	})
	return moved
}

// addSecondItems gives a second item to each list and map that has one, where the schema allows that. The new item is
// small, or the object would double in size at each level.
func (d *Draft) addSecondItems() {
	d.root.walk(func(n *node) bool {
		if !n.isCollection() || len(n.children) != 1 {
			return !n.isSecondItem
		}
		item := n.newItem(1)
		item.required = false
		item.isSecondItem = true
		item.turnOnWithDefaults()
		count := 1
		if n.isGranular() {
			count++ // leave room for the item that the second manager adds
		}
		fits := hasRoom(n.schema.MaxItems, count) && hasRoom(n.schema.MaxProperties, count)
		if fits && (!n.isGranular() || n.schema.Type != "array" || item.identity() != n.children[0].identity()) {
			n.children = append(n.children, item)
		}
		return true
	})
}

// turnOnWithDefaults turns on a field with its required and defaulted children, and one child of each struct that would
// be empty. A server-side default or an empty struct makes the server count a repeated apply as a change.
func (n *node) turnOnWithDefaults() {
	n.turnOn(onlyRequired)
	n.walk(func(inner *node) bool {
		for _, child := range inner.children {
			if !child.on && child.schema.Default != nil {
				child.turnOn(onlyRequired)
			}
		}
		if len(inner.children) > 0 && inner.size() == 1 {
			inner.children[max(0, slices.IndexFunc(inner.children, (*node).isScalar))].turnOn(onlyRequired)
		}
		return true
	})
}
