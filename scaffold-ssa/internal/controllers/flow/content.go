package flow

import "slices"

// This file reads cells as their JSON would show them: it looks through pointers, interfaces and inline fields.

// Parts lists the cells that make up the same JSON value as the given ones: those cells, the cells that they refer to,
// and their inline children, transitively.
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

// AtPath lists the cells at a path of JSON names, such as "metadata", "name". It creates those that are missing.
func (e *Event) AtPath(cells []*Cell, path ...string) []*Cell {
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

// Scalar returns the string, number or bool that cells hold, also behind a pointer or in an interface.
func (e *Event) Scalar(cells []*Cell) Value {
	var all Value
	for _, part := range e.Parts(cells) {
		for _, s := range e.visible(part) {
			all = all.Or(Value{Strings: s.Strings, IsComputed: s.IsComputed})
		}
		all = all.Or(Value{Sources: e.Sources(part)})
	}
	return all
}

func (e *Event) ScalarAt(cells []*Cell, path ...string) Value {
	return e.Scalar(e.AtPath(cells, path...))
}

// Assignment is a store somewhere below the cells that [Event.Walk] started from.
type Assignment struct {
	Store
	// Path lists the cells that lead to the store, without inline ones. It is only valid during the visit.
	Path []*Cell
	// Placed is when the value became part of the whole: the latest of the stores on its path. After labels["a"] = "b"
	// and obj.Labels = labels, Made is the first statement and Placed the second.
	Placed *Event
}

// maxVisits ends a walk through cells that refer to each other in very many ways.
const maxVisits = 50000

// Walk visits every assignment below the cells that is visible at e.
func (e *Event) Walk(cells []*Cell, visit func(Assignment)) {
	e.WalkExcept(cells, func(*Cell) bool { return false }, visit)
}

// WalkExcept is like [Event.Walk], but skips some of the cells' own [Event.Parts]. isWhole is false if the walk was too
// long to finish.
func (e *Event) WalkExcept(cells []*Cell, isLeftOut func(*Cell) bool, visit func(Assignment)) (isWhole bool) {
	w := &contentWalk{Event: e, isLeftOut: isLeftOut, visit: visit, around: map[*Cell]int{}}
	w.walk(cells, nil, nil)
	return w.visits <= maxVisits
}

type contentWalk struct {
	*Event
	isLeftOut func(*Cell) bool
	visit     func(Assignment)
	visits    int
	// around marks the cells on the current path, so that a cycle of pointers ends.
	around map[*Cell]int
}

// part is one of the cells at a path, with the event that placed it there.
type part struct {
	*Cell
	placed *Event
}

// walk visits the stores of all the cells that make up one path, and then walks their children.
func (w *contentWalk) walk(cells []*Cell, path []*Cell, placed *Event) {
	var parts []part
	latest := map[*Cell]*Event{}
	add := func(c *Cell, placed *Event) {
		if len(path) == 0 && w.isLeftOut(c) {
			return
		}
		w.budget.spend(readSteps)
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
	for i := 0; i < len(parts) && w.visits <= maxVisits; i++ {
		w.visits++
		childrenPlaced := parts[i].placed
		for _, s := range slices.Backward(w.visible(parts[i].Cell)) {
			now := parts[i].placed
			// A store at the root only copies the whole value, and changes no field.
			if len(path) > 0 {
				now = later(now, s.Made)
				w.visit(Assignment{Store: s, Path: path, Placed: now})
			}
			if len(s.Cells) == 0 {
				childrenPlaced = later(childrenPlaced, now)
			}
			for _, referred := range s.Cells {
				add(referred, now)
			}
		}
		for _, child := range parts[i].children {
			known, isKnown := indexes[child]
			switch {
			case child.Step.IsInline:
				add(child, childrenPlaced)
			case isKnown:
				children[known].placed = later(children[known].placed, childrenPlaced)
			case child.hasContent():
				indexes[child] = len(children)
				children = append(children, part{child, childrenPlaced})
			}
		}
	}
	for _, p := range parts {
		w.around[p.Cell]++
	}
	for _, child := range children {
		w.walk([]*Cell{child.Cell}, append(path, child.Cell), child.placed)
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

// Derive returns a value that is computed from the given ones, and from everything that they refer to.
func (e *Event) Derive(values ...Value) Value {
	var all Value
	for _, v := range values {
		all = all.Or(Value{Strings: v.Strings, Sources: v.Sources}).Or(e.Scalar(v.Cells))
		e.Walk(v.Cells, func(a Assignment) { all = all.Or(e.Content(a)) })
	}
	return all.computed()
}

// Content returns the strings and sources of an assigned value itself, without those of its fields or items.
func (e *Event) Content(a Assignment) Value {
	content := Value{Strings: a.Strings, IsComputed: a.IsComputed, Sources: a.Sources}
	for _, referred := range a.Cells {
		content = content.Or(Value{Sources: e.Sources(referred)})
	}
	return content
}
