package flow

import "slices"

// This file reads cells as JSON would have them, with pointers and inline fields looked through.

// Parts lists the cells that together are the content of some: they, what they refer to, and their inline children.
func (e *Event) Parts(cells []*Cell) []*Cell {
	parts := orderedSet[*Cell]{items: slices.Clone(cells)}
	for i := 0; i < len(parts.items); i++ {
		part := parts.items[i]
		for _, s := range e.visible(part) {
			e.budget.spend(len(s.Cells))
			parts.add(s.Cells...)
		}
		e.budget.spend(1 + len(part.children)/4)
		for _, child := range part.children {
			if child.Step.IsInline {
				parts.add(child)
			}
		}
	}
	return parts.items
}

// At lists the cells at a path. Where there is none yet, it makes one.
func (e *Event) At(cells []*Cell, path ...string) []*Cell {
	for _, name := range path {
		var next []*Cell
		for _, c := range cells {
			var found []*Cell
			for _, part := range e.Parts([]*Cell{c}) {
				if i := slices.IndexFunc(part.children, func(c *Cell) bool { return c.Step.Name == name }); i >= 0 {
					found = append(found, part.children[i])
				}
			}
			if len(found) == 0 {
				found = append(found, c.Child(Step{Name: name}, nil))
			}
			next = union(next, found)
		}
		cells = next
	}
	return cells
}

// Items lists the known items of lists, in their order.
func (e *Event) Items(cells []*Cell) []*Cell {
	var items []*Cell
	for _, part := range e.Parts(cells) {
		for _, child := range part.children {
			if !child.Step.IsInline {
				items = append(items, child)
			}
		}
	}
	return items
}

// Scalar is the string, number or bool that cells hold, be it behind a pointer or in an interface.
func (e *Event) Scalar(cells []*Cell) Value {
	var all Value
	for _, part := range e.Parts(cells) {
		for _, s := range e.visible(part) {
			all = all.Or(Value{Texts: s.Texts, IsComputed: s.IsComputed})
		}
		all = all.Or(Value{Sources: e.Sources(part)})
	}
	return all
}

// Assignment is a store somewhere in the content of a cell.
type Assignment struct {
	Store
	// Path has the cells that lead to it, but for inline ones. It is only valid during the visit.
	Path []*Cell
	// Placed is when it became part of the content: the last of the stores on its path.
	Placed *Event
}

// mostVisits bounds the time for content whose cells refer to each other in many ways.
const mostVisits = 50000

// Walk visits all that has been assigned below cells.
func (e *Event) Walk(cells []*Cell, visit func(Assignment)) {
	e.WalkExcept(cells, func(*Cell) bool { return false }, visit)
}

// WalkExcept leaves out some of the cells' own [Event.Parts]. It reports whether the rest was not too much.
func (e *Event) WalkExcept(cells []*Cell, isLeftOut func(*Cell) bool, visit func(Assignment)) (isWhole bool) {
	w := &contentWalk{Event: e, isLeftOut: isLeftOut, visit: visit, around: map[*Cell]int{}}
	w.place(cells, nil, nil)
	return w.visits <= mostVisits
}

type contentWalk struct {
	*Event
	isLeftOut func(*Cell) bool
	visit     func(Assignment)
	visits    int
	// around counts the cells of the places that the current one lies in.
	around map[*Cell]int
}

// part is one of the cells of a place, with the time since which it is that.
type part struct {
	*Cell
	placed *Event
}

// place visits the stores of all the cells that make up one path, and then their children.
func (w *contentWalk) place(cells []*Cell, path []*Cell, placed *Event) {
	var parts []part
	latest := map[*Cell]*Event{}
	add := func(c *Cell, placed *Event) {
		if len(path) == 0 && w.isLeftOut(c) {
			return
		}
		w.budget.spend(lookSteps)
		if known, isKnown := latest[c]; w.around[c] == 0 && (!isKnown || later(known, placed) != known) {
			latest[c] = placed
			parts = append(parts, part{c, placed})
		}
	}
	for _, c := range cells {
		add(c, placed)
	}
	var children []part
	indexes := map[*Cell]int{}
	for i := 0; i < len(parts) && w.visits <= mostVisits; i++ {
		w.visits++
		ofChildren := parts[i].placed
		for _, s := range slices.Backward(w.visible(parts[i].Cell)) {
			now := parts[i].placed
			// A copy of the whole is no change to it.
			if len(path) > 0 {
				now = later(now, s.Made)
				w.visit(Assignment{Store: s, Path: path, Placed: now})
			}
			if len(s.Cells) == 0 {
				ofChildren = later(ofChildren, now)
			}
			for _, referred := range s.Cells {
				add(referred, now)
			}
		}
		for _, child := range parts[i].children {
			known, isKnown := indexes[child]
			switch {
			case child.Step.IsInline:
				add(child, ofChildren)
			case isKnown:
				children[known].placed = later(children[known].placed, ofChildren)
			case child.hasContent():
				indexes[child] = len(children)
				children = append(children, part{child, ofChildren})
			}
		}
	}
	for _, p := range parts {
		w.around[p.Cell]++
	}
	for _, child := range children {
		w.place([]*Cell{child.Cell}, append(path, child.Cell), child.placed)
	}
	for _, p := range parts {
		w.around[p.Cell]--
	}
}

func later(a, b *Event) *Event {
	if a == nil || (b != nil && b.number > a.number) {
		return b
	}
	return a
}

// Gather is what a function could compute from values, with all that they refer to.
func (e *Event) Gather(values ...Value) Value {
	var all Value
	for _, v := range values {
		all = all.Or(Value{Texts: v.Texts, Sources: v.Sources}).Or(e.Scalar(v.Cells))
		e.Walk(v.Cells, func(a Assignment) { all = all.Or(e.Content(a)) })
	}
	return all.computed()
}

// Content is what an assignment has put in its place, without what lies deeper.
func (e *Event) Content(a Assignment) Value {
	content := Value{Texts: a.Texts, IsComputed: a.IsComputed, Sources: a.Sources}
	for _, referred := range a.Cells {
		content = content.Or(Value{Sources: e.Sources(referred)})
	}
	return content
}
