package specimen

import "slices"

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
