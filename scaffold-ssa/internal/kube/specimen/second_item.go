package specimen

import (
	"slices"
)

// addSecondItems gives each list and map of one item another, where the schema allows that. It has
// little in it, or the object would double at each level.
func (d *Draft) addSecondItems() {
	d.root.walk(func(n *node) bool {
		if !n.isCollection() || len(n.children) != 1 {
			return !n.isSecondItem
		}
		item := n.newItem(1)
		item.required = false
		item.isSecondItem = true
		item.turnOnSparingly()
		count := 1
		if n.isGranular() {
			count++ // for the second manager's own
		}
		fits := hasRoom(n.schema.MaxItems, count) && hasRoom(n.schema.MaxProperties, count)
		if fits && (!n.isGranular() || n.schema.Type != "array" || item.identity() != n.children[0].identity()) {
			n.children = append(n.children, item)
		}
		return true
	})
}

// turnOnSparingly adds a field with what it requires. It leaves no default to the server and no struct
// empty, since either makes the server count a repeated apply as a change.
func (n *node) turnOnSparingly() {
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
