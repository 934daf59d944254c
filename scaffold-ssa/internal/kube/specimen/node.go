package specimen

import (
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// maxItems bounds the items made for one list, whatever its minItems.
const maxItems = 64

// node is one field of a draft, or one item of a list or map.
type node struct {
	draft  *Draft
	parent *node
	schema *crdschema.Schema
	path   crdschema.Path
	// name is the last step of path. key is the name in the JSON object, which differs for the entries of a map.
	name, key string
	// variant makes the items of a list get different values. It is the sum of the item indexes on the node's path.
	variant int

	// on is true if the field is in the object, provided that its ancestors are too.
	on, required bool
	// banned keeps the search from turning the field on again.
	banned bool
	// isSecondItem marks an item that exists only so that its list or map has more than one.
	isSecondItem bool
	// children are made on first use, by members.
	children []*node
	// values are a leaf's candidates, and choice is the index of the current one.
	values []jsonobj.Value
	choice int

	repair repairState
	// unshared is set once the server has refused the second manager's apply to this field.
	unshared bool
}

// fillMode says which of a struct's fields are turned on together with the struct.
type fillMode int

const (
	onlyRequired fillMode = iota
	allAllowed
)

func (n *node) isLeaf() bool { return n.parent != nil && crdschema.IsLeaf(n.schema) }

func (n *node) isScalar() bool {
	hasType := n.schema.Type != "" || n.schema.XIntOrString
	return n.isLeaf() && hasType && n.schema.Type != "object"
}

// isCollection reports whether the node is a list or a map.
func (n *node) isCollection() bool { return crdschema.Items(n.schema) != nil }

// isGranular reports whether managers can own different members of the node.
func (n *node) isGranular() bool {
	isOpaque := n.isLeaf() && n.schema.Type != "array"
	return !isOpaque && crdschema.TopologyOf(n.schema) != crdschema.Atomic
}

// keyFields returns the listMapKeys of the list that n is an item of, if any.
func (n *node) keyFields() []string {
	if n.parent == nil {
		return nil
	}
	return n.parent.schema.XListMapKeys
}

// inObject reports whether the node and all above it are on.
func (n *node) inObject() bool { return n.on && (n.parent == nil || n.parent.inObject()) }

// contains reports whether other is n or lies below it.
func (n *node) contains(other *node) bool {
	return other != nil && (n == other || n.contains(other.parent))
}

func (n *node) newField(name string) *node {
	isKey := slices.Contains(n.keyFields(), name)
	isTypeMeta := n.schema.XEmbeddedResource && (name == "apiVersion" || name == "kind")
	return &node{
		draft:    n.draft,
		parent:   n,
		schema:   crdschema.Property(n.schema, name),
		path:     n.path.To(name),
		name:     name,
		key:      name,
		variant:  n.variant,
		required: slices.Contains(n.schema.Required, name) || isKey || isTypeMeta,
	}
}

func (n *node) newItem(index int) *node {
	variant := n.variant + index
	return &node{
		draft:    n.draft,
		parent:   n,
		schema:   crdschema.Items(n.schema),
		path:     n.path.To(crdschema.Each),
		name:     crdschema.Each,
		key:      "key" + strconv.Itoa(variant),
		variant:  variant,
		required: true,
	}
}

// members returns the node's children, and makes them if needed. A list or map gets the fewest items that its schema
// allows, but at least one.
func (n *node) members() []*node {
	if n.children != nil || n.isLeaf() {
		return n.children
	}
	if !n.isCollection() {
		for _, name := range crdschema.PropertyNames(n.schema) {
			n.children = append(n.children, n.newField(name))
		}
		return n.children
	}
	count := max(1, lowerBound(n.schema.MinItems), lowerBound(n.schema.MinProperties))
	for i := range min(count, maxItems) {
		n.children = append(n.children, n.newItem(i))
	}
	return n.children
}

// lowerBound returns a minimum such as minItems, or 0 if it is unset.
func lowerBound(bound *int64) int {
	if bound == nil {
		return 0
	}
	return int(*bound)
}

// hasRoom reports whether an upper bound, which may be unset, allows one more than count.
func hasRoom(bound *int64, count int) bool { return bound == nil || int64(count) < *bound }

// turnOn adds a field to the object, with its required children or with all that it allows.
func (n *node) turnOn(fill fillMode) {
	n.on = true
	count := 0
	for _, child := range n.members() {
		child.on = false
		if child.required {
			child.turnOn(fill)
			count++
		}
	}
	for _, child := range n.children {
		isWanted := fill == allAllowed || count < lowerBound(n.schema.MinProperties)
		if isWanted && !child.on && !child.banned && hasRoom(n.schema.MaxProperties, count) {
			child.turnOn(fill)
			count++
		}
	}
}

// require turns on a field and its ancestors, and keeps a repair from dropping them.
func (n *node) require() {
	if n.parent != nil {
		n.parent.require()
	}
	if !n.on {
		n.turnOn(onlyRequired)
	}
	n.required = true
}

// ban turns a field off, and keeps a repair from adding it again.
func (n *node) ban() {
	n.on = false
	n.banned = true
}

// pin gives a field one value, which no repair changes or drops.
func (n *node) pin(v jsonobj.Value) {
	n.require()
	n.schema = &crdschema.Schema{}
	n.children = nil
	n.values = []jsonobj.Value{v}
	n.choice = 0
}

// load sets the node and its descendants to a given value, such as a sample.
func (n *node) load(v jsonobj.Value) {
	n.on = true
	fields, _ := v.(jsonobj.Object)
	items, _ := v.(jsonobj.List)
	switch {
	case n.isLeaf():
		n.values = append([]jsonobj.Value{v}, n.makeCandidates()...)
		n.choice = 0
	case n.isCollection():
		n.children = []*node{} // not nil, so that an empty one stays empty
		for _, item := range items {
			n.loadItem("", item)
		}
		for _, key := range jsonobj.Keys(fields) {
			n.loadItem(key, fields[key])
		}
	default:
		for _, child := range n.members() {
			child.on = false
			if member := fields[child.key]; member != nil {
				child.load(member)
			}
		}
	}
}

func (n *node) loadItem(key string, v jsonobj.Value) {
	item := n.newItem(len(n.children))
	item.key = key
	item.load(v)
	n.children = append(n.children, item)
}

// candidates are the values that a leaf may take, the likeliest first.
func (n *node) candidates() []jsonobj.Value {
	if n.values == nil {
		n.values = n.makeCandidates()
	}
	return n.values
}

// nextCandidate moves on to a leaf's next value, if it has one.
func (n *node) nextCandidate() bool {
	if n.choice+1 >= len(n.candidates()) {
		return false
	}
	n.choice++
	return true
}

// assemble builds the node's list or object from the children for which valueOf returns true.
func (n *node) assemble(valueOf func(child *node) (jsonobj.Value, bool)) jsonobj.Value {
	fields := jsonobj.Object{}
	items := jsonobj.List{}
	for _, child := range n.children {
		if v, ok := valueOf(child); ok {
			fields[child.key] = v
			items = append(items, v)
		}
	}
	if n.schema.Type == "array" {
		return items
	}
	return fields
}

func (n *node) value() jsonobj.Value {
	if n.isLeaf() {
		return n.candidates()[n.choice]
	}
	return n.assemble(func(child *node) (jsonobj.Value, bool) {
		if !child.on {
			return nil, false
		}
		return child.value(), true
	})
}

// walk visits the nodes that are on, parents first. If visit returns false, it skips that node's children.
func (n *node) walk(visit func(*node) bool) {
	if n.on && visit(n) {
		for _, child := range n.children {
			child.walk(visit)
		}
	}
}

// size counts the nodes that are on.
func (n *node) size() int {
	count := 0
	n.walk(func(*node) bool {
		count++
		return true
	})
	return count
}

// find returns the node for a field path in a server's error, or its nearest ancestor in the draft.
func (n *node) find(field string) *node {
	if !n.on {
		return n
	}
	field = strings.TrimPrefix(field, ".")
	for i, child := range n.children {
		// A key may hold dots and brackets itself, so the field cannot simply be split.
		for _, prefix := range []string{child.key, "[" + child.key + "]", "[" + strconv.Itoa(i) + "]"} {
			rest, hasPrefix := strings.CutPrefix(field, prefix)
			endsThere := rest == "" || rest[0] == '.' || rest[0] == '['
			if prefix != "" && hasPrefix && endsThere {
				return child.find(rest)
			}
		}
	}
	return n
}
