package specimen

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// findSecondManagerPart finds fields that a second manager can apply to the stored draft without a conflict. It starts
// with all that the schema lets managers share, and leaves out what the server objects to. The result is empty if
// nothing can be shared, and then err is the last refusal, if any.
func (d *Draft) findSecondManagerPart(judge Judge) (part jsonobj.Object, err error) {
	for range maxAttempts {
		v, ok := d.root.secondManagerPart()
		if !ok {
			break
		}
		fields := v.(jsonobj.Object)
		err = judge(fields)
		if err == nil {
			return fields, nil
		}
		objections := cluster.Objections(err)
		if len(objections) == 0 {
			break
		}
		// Find all nodes before marking any, or a second error in the same field would exclude its parent too.
		var refused []*node
		for _, n := range d.errorsByNode(objections).nodes {
			refused = append(refused, n.nearestShared())
		}
		for _, n := range refused {
			n.unshared = true
		}
	}
	return jsonobj.Object{}, err
}

// CanBeShared reports whether a second manager could own a part of the draft, other than its status subresource.
func (d *Draft) CanBeShared() bool {
	return slices.ContainsFunc(d.root.children, func(n *node) bool {
		_, hasPart := n.secondManagerPart()
		return body.has(d.target, n.name) && (hasPart || n.isScalar())
	})
}

func (n *node) isShared() bool { return n.on && !n.unshared && n.isGranular() }

// nearestShared returns n, or else its nearest ancestor, that the second manager still applies a part of.
func (n *node) nearestShared() *node {
	for n.parent != nil && !n.isShared() {
		n = n.parent
	}
	return n
}

// secondManagerPart returns what a second manager can apply to the node without a conflict: a new item in every list
// and map that merges, and one scalar of every struct, with the same value as the first manager.
func (n *node) secondManagerPart() (v jsonobj.Value, ok bool) {
	switch {
	case !n.isShared():
		return nil, false
	case n.isCollection():
		return n.secondManagerItems()
	}
	return n.secondManagerFields()
}

func (n *node) secondManagerFields() (jsonobj.Value, bool) {
	var hasScalar, hasMoreThanKeys bool
	fields := n.assemble(func(child *node) (jsonobj.Value, bool) {
		if slices.Contains(n.keyFields(), child.key) {
			return child.value(), true
		}
		if child.on && child.isScalar() && !child.unshared && !hasScalar {
			hasScalar = true
			hasMoreThanKeys = true
			return child.value(), true
		}
		v, ok := child.secondManagerPart()
		hasMoreThanKeys = hasMoreThanKeys || ok
		return v, ok
	})
	return fields, hasMoreThanKeys
}

func (n *node) secondManagerItems() (jsonobj.Value, bool) {
	own := n.newItem(len(n.children))
	own.turnOn(onlyRequired)
	repeatsItem := n.schema.Type == "array" && slices.ContainsFunc(n.children, func(item *node) bool {
		return item.on && item.identity() == own.identity()
	})
	count := report.CountIf(n.children, func(item *node) bool { return item.on })
	canAdd := hasRoom(n.schema.MaxItems, count) && hasRoom(n.schema.MaxProperties, count) && !repeatsItem

	both := node{schema: n.schema, children: append(slices.Clip(n.children), own)}
	hasAny := canAdd
	items := both.assemble(func(item *node) (jsonobj.Value, bool) {
		if item == own {
			return item.value(), canAdd
		}
		v, ok := item.secondManagerPart()
		hasAny = hasAny || ok
		return v, ok
	})
	return items, hasAny
}

// identity returns what tells a list item from the others: its keys, or else its whole value.
func (n *node) identity() string {
	v := n.value()
	fields, isObject := v.(jsonobj.Object)
	if !isObject || len(n.keyFields()) == 0 {
		return string(jsonobj.Encode(v))
	}
	var keys jsonobj.List
	for _, name := range n.keyFields() {
		keys = append(keys, fields[name])
	}
	return string(jsonobj.Encode(keys))
}
