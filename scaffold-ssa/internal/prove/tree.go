package prove

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// maxItems bounds the items made for one list, whatever its minItems.
const maxItems = 64

// tree is an object in the making: every field that a schema allows, each on or off.
type tree struct {
	kind *project.Kind
	root *node
	// samples holds a value from the project's own objects for each path.
	samples  map[string]value
	patterns map[string]*regexp.Regexp
}

type node struct {
	tree   *tree
	parent *node
	schema *project.Schema
	path   project.Path
	// name is the last part of path, and key the name in the JSON object.
	name, key string
	// salt tells the items of one list apart.
	salt int

	on, required bool
	// banned keeps a field off that could not be made valid.
	banned   bool
	children []*node
	// values are the candidates of a leaf, of which choice is in use.
	values []value
	choice int

	search search
	// unshared keeps the second manager away from the field.
	unshared bool
}

func isLeaf(s *project.Schema) bool { return len(s.Properties) == 0 && project.Items(s) == nil }

// newTree makes the tree of some of a Kind's top-level fields, with only the required ones on.
func newTree(k *project.Kind, samples map[string]value, wanted func(name string) bool) *tree {
	schema := *k.Schema()
	schema.Properties = map[string]project.Schema{}
	for name, property := range k.Schema().Properties {
		if name != "apiVersion" && name != "kind" && name != "metadata" && wanted(name) {
			schema.Properties[name] = property
		}
	}
	// An object without its spec, or a status apply without a status, would prove nothing.
	schema.Required = append(slices.Clip(schema.Required), "spec")
	if len(schema.Properties) == 1 && k.HasStatus() {
		schema.Required = append(schema.Required, "status")
	}
	schema.MinProperties, schema.MaxProperties = nil, nil
	t := &tree{kind: k, samples: samples, patterns: map[string]*regexp.Regexp{}}
	t.root = &node{tree: t, schema: &schema, required: true}
	t.root.turnOn(false)
	return t
}

func (n *node) isLeaf() bool { return n.parent != nil && isLeaf(n.schema) }

func (n *node) isScalar() bool {
	return n.isLeaf() && n.schema.Type != "object" && (n.schema.Type != "" || n.schema.XIntOrString)
}

func (n *node) newChild(name, key string, schema *project.Schema, salt int) *node {
	return &node{tree: n.tree, parent: n, schema: schema, path: n.path.To(name), name: name, key: key, salt: salt, required: true}
}

func (n *node) newItem(i int) *node {
	return n.newChild(project.Each, fmt.Sprint("key", n.salt+i), project.Items(n.schema), n.salt+i)
}

// grow makes a node's children when they are first needed.
func (n *node) grow() []*node {
	if n.children != nil || n.isLeaf() {
		return n.children
	}
	if project.Items(n.schema) != nil {
		for i := range min(max(1, orZero(n.schema.MinItems), orZero(n.schema.MinProperties)), maxItems) {
			n.children = append(n.children, n.newItem(i))
		}
		return n.children
	}
	for _, name := range project.PropertyNames(n.schema) {
		c := n.newChild(name, name, project.Property(n.schema, name), n.salt)
		c.required = slices.Contains(n.schema.Required, name) || slices.Contains(n.parent.listKeys(), name) ||
			n.schema.XEmbeddedResource && (name == "apiVersion" || name == "kind")
		n.children = append(n.children, c)
	}
	return n.children
}

func (n *node) listKeys() []string {
	if n == nil {
		return nil
	}
	return n.schema.XListMapKeys
}

func orZero(n *int64) int {
	if n == nil {
		return 0
	}
	return int(*n)
}

// turnOn adds a field with what it requires, or with all that it allows.
func (n *node) turnOn(all bool) {
	n.on = true
	count := 0
	for _, c := range n.grow() {
		if c.on = false; c.required {
			c.turnOn(all)
			count++
		}
	}
	for _, c := range n.children {
		room := n.schema.MaxProperties == nil || count < orZero(n.schema.MaxProperties)
		if !c.on && !c.banned && room && (all || count < orZero(n.schema.MinProperties)) {
			c.turnOn(all)
			count++
		}
	}
}

// load makes the tree hold a given value.
func (n *node) load(v value) {
	n.on = true
	fields, _ := v.(object)
	switch items, isList := v.([]value); {
	case n.isLeaf():
		n.values, n.choice = append([]value{v}, n.candidates()...), 0
	case project.Items(n.schema) == nil:
		for _, c := range n.grow() {
			if member, ok := fields[c.key]; ok && member != nil {
				c.load(member)
			} else {
				c.on = false
			}
		}
	default:
		n.children = []*node{}
		add := func(key string, member value) {
			c := n.newItem(len(n.children))
			c.key, n.children = key, append(n.children, c)
			c.load(member)
		}
		for _, item := range items {
			add("", item)
		}
		if !isList {
			for _, key := range sortedKeys(fields) {
				add(key, fields[key])
			}
		}
	}
}

func (n *node) options() []value {
	if n.values == nil {
		n.values = n.candidates()
	}
	return n.values
}

// assemble makes a node's value from those of its children.
func (n *node) assemble(member func(*node) (value, bool)) value {
	fields, items := object{}, []value{}
	for _, c := range n.children {
		if v, ok := member(c); ok {
			fields[c.key], items = v, append(items, v)
		}
	}
	if n.schema.Type == "array" {
		return items
	}
	return fields
}

func (n *node) value() value {
	if n.isLeaf() {
		return n.options()[n.choice]
	}
	return n.assemble(func(c *node) (value, bool) {
		if !c.on {
			return nil, false
		}
		return c.value(), true
	})
}

func (t *tree) object() object { return t.root.value().(object) }

// walk visits the nodes that are on, as long as visit wants their children.
func (n *node) walk(visit func(*node) bool) {
	if n.on && visit(n) {
		for _, c := range n.children {
			c.walk(visit)
		}
	}
}

func (n *node) size() (nodes int) {
	n.walk(func(*node) bool { nodes++; return true })
	return nodes
}

// granular reports whether managers can own different members of the node.
func (n *node) granular() bool {
	if n.schema.Type == "array" {
		return project.ListType(n.schema) != "atomic"
	}
	return !n.isLeaf() && project.MapType(n.schema) != "atomic"
}

// plainLeaves lists the scalars that a manager can own alone and that lie in no list or map.
func (t *tree) plainLeaves() (leaves []*node) {
	t.root.walk(func(n *node) bool {
		if n.isScalar() {
			leaves = append(leaves, n)
		}
		return n.granular() && project.Items(n.schema) == nil
	})
	slices.SortStableFunc(leaves, func(a, b *node) int { return len(a.path) - len(b.path) })
	return leaves
}

// second is what another manager can apply beside the node's value: an item of
// its own in every list and map that merges, and one shared scalar in every struct.
func (n *node) second() (value, bool) {
	if !n.on || n.unshared || !n.granular() {
		return nil, false
	}
	if project.Items(n.schema) == nil {
		shared, count := false, 0
		fields := n.assemble(func(c *node) (v value, ok bool) {
			isKey := slices.Contains(n.parent.listKeys(), c.key)
			if isKey || c.on && c.isScalar() && !shared && !c.unshared {
				v, ok, shared = c.value(), true, shared || !isKey
			} else {
				v, ok = c.second()
			}
			if ok && !isKey {
				count++
			}
			return v, ok
		})
		return fields, count > 0
	}

	fresh := n.newItem(len(n.children))
	fresh.turnOn(false)
	room := n.schema.MaxItems == nil || len(n.children) < orZero(n.schema.MaxItems)
	room = room && (n.schema.MaxProperties == nil || len(n.children) < orZero(n.schema.MaxProperties)) &&
		!slices.ContainsFunc(n.children, func(c *node) bool { return n.schema.Type == "array" && c.identity() == fresh.identity() })
	holder := node{schema: n.schema, children: append(slices.Clip(n.children), fresh)}
	count := 0
	members := holder.assemble(func(c *node) (v value, ok bool) {
		if c == fresh {
			v, ok = c.value(), room
		} else {
			v, ok = c.second()
		}
		if ok {
			count++
		}
		return v, ok
	})
	return members, count > 0
}

// identity is what tells a list's item from the others.
func (n *node) identity() string {
	v := n.value()
	fields, isObject := v.(object)
	if keys := n.parent.listKeys(); isObject && len(keys) > 0 {
		var parts []value
		for _, key := range keys {
			parts = append(parts, fields[key])
		}
		v = parts
	}
	return string(encode(v))
}
