package specimen

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// findSecondsPart narrows what a second manager applies beside the stored draft
// until the judge accepts it. It is empty if nothing can be shared, or with the judge's last refusal.
func (d *Draft) findSecondsPart(judge Judge) (part jsonobj.Object, err error) {
	for range maxAttempts {
		v, ok := d.root.secondsPart()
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
		// All are found before any is marked, so that two in one field do not cost its parent too.
		var blamed []*node
		for _, n := range d.assignBlame(objections).nodes {
			blamed = append(blamed, n.nearestShared())
		}
		for _, n := range blamed {
			n.unshared = true
		}
	}
	return jsonobj.Object{}, err
}

// CanBeShared reports whether a second manager could own a part of the draft, other than its status subresource.
func (d *Draft) CanBeShared() bool {
	return slices.ContainsFunc(d.root.children, func(n *node) bool {
		_, hasPart := n.secondsPart()
		return body.has(d.target, n.name) && (hasPart || n.isScalar())
	})
}

func (n *node) isShared() bool { return n.on && !n.unshared && n.isGranular() }

// nearestShared is n, or else the nearest node above it that the second manager still has a part of.
func (n *node) nearestShared() *node {
	for n.parent != nil && !n.isShared() {
		n = n.parent
	}
	return n
}

// secondsPart is what another manager can apply beside the node's value: an item of
// its own in every list and map that merges, and one shared scalar in every struct.
func (n *node) secondsPart() (v jsonobj.Value, ok bool) {
	switch {
	case !n.isShared():
		return nil, false
	case n.isCollection():
		return n.secondsItems()
	}
	return n.secondsFields()
}

func (n *node) secondsFields() (jsonobj.Value, bool) {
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
		v, ok := child.secondsPart()
		hasMoreThanKeys = hasMoreThanKeys || ok
		return v, ok
	})
	return fields, hasMoreThanKeys
}

func (n *node) secondsItems() (jsonobj.Value, bool) {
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
		v, ok := item.secondsPart()
		hasAny = hasAny || ok
		return v, ok
	})
	return items, hasAny
}

// identity is what tells a list's item from the others: its keys, or else its whole value.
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
