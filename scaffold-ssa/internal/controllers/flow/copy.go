package flow

import (
	"go/types"
	"slices"
)

// Copy assigns structs, field by field. As in Go, the copy shares whatever the fields point to.
func (e *Event) Copy(to, from []*Cell) { e.copy(to, from, false) }

// Merge is like [Event.Copy], but keeps the earlier content.
func (e *Event) Merge(to, from []*Cell) { e.copy(to, from, true) }

func (e *Event) copy(to, from []*Cell, joins bool) {
	var whole Value
	for _, c := range from {
		whole = whole.Or(Value{Sources: e.Sources(c)})
		for _, s := range e.visible(c) {
			whole = whole.Or(Value{Cells: s.Cells, Strings: s.Strings, IsComputed: s.IsComputed})
		}
	}
	// Read everything before writing, since from and to may overlap.
	copied, indexes := &Cell{}, map[storeKey]int{}
	for _, c := range from {
		e.collect(copied, c, len(from) == 1, 0, indexes)
	}
	e.store(to, whole, joins)
	for _, target := range to {
		target.merge(copied)
	}
}

// maxClones is how many cells of one type each get a clone of their own. Without a limit, their number would double at
// each step of a chain of functions that return either their argument or a changed copy.
const maxClones = 8

// Clone copies cells into new ones. of lists the originals of each new cell: when there are too many, cells with the
// same type and the same kindOf share a clone.
func (e *Event) Clone(cells []*Cell, kindOf func(*Cell) string) (clones Value, of [][]*Cell) {
	type cloneKey struct {
		goType types.Type
		kind   string
	}
	keys, alike := make([]cloneKey, len(cells)), map[cloneKey][]*Cell{}
	for i, c := range cells {
		if len(cells) > maxClones {
			keys[i] = cloneKey{c.Type, kindOf(c)}
		}
		alike[keys[i]] = append(alike[keys[i]], c)
	}
	for i, c := range cells {
		originals, content := alike[keys[i]], c
		switch {
		case len(originals) <= maxClones:
			originals = []*Cell{c}
		case c == originals[0]:
			content = e.join(originals)
		default:
			continue
		}
		clone := &Cell{Type: c.Type}
		e.Copy([]*Cell{clone}, []*Cell{content})
		clones.Cells, of = append(clones.Cells, clone), append(of, originals)
	}
	return clones, of
}

// join is the merged content of several cells at one event.
type join struct {
	content *Cell
	at      *Event
	size    int
}

// join returns a new cell with the content that any of the cells may have. It reuses an earlier join whose cells are
// all among these and unchanged. Each function of a chain then reads only the newest copy, not all earlier ones.
func (e *Event) join(cells []*Cell) *Cell {
	unchanged := map[*join]int{}
	for _, c := range cells {
		if c.joined != nil && c.changed < c.joined.at.number {
			unchanged[c.joined]++
		}
	}
	var sources orderedSet[*Cell]
	joined := &join{content: &Cell{}, at: e, size: len(cells)}
	for _, c := range cells {
		if earlier := c.joined; earlier != nil && unchanged[earlier] == earlier.size && earlier.at.mayBeSeenBy(e) {
			sources.add(earlier.content)
		} else {
			sources.add(c)
		}
		c.joined = joined
	}
	e.budget.spend(readSteps * len(cells))
	e.Copy([]*Cell{joined.content}, sources.items)
	return joined.content
}

// collect copies the visible stores below c to the same paths below into. It keeps one store for each original
// assignment, since copying back and forth would otherwise double them each time.
func (e *Event) collect(into, c *Cell, isSure bool, depth int, indexes map[storeKey]int) {
	for _, child := range c.children {
		if depth == maxCopyDepth || !child.hasContent() {
			continue
		}
		target := into.Child(child.Step, child.Type)
		for _, s := range e.visible(child) {
			s.replaces = s.replaces && isSure && s.At.alwaysPrecedes(e)
			s.At = e
			e.budget.spend(storeSteps)
			if i, isKept := indexes[storeKey{target, s.Made}]; !isKept {
				indexes[storeKey{target, s.Made}] = len(target.stores)
				target.stores = append(target.stores, s)
			} else {
				target.stores[i].Value = target.stores[i].Or(s.Value)
			}
		}
		e.collect(target, child, isSure, depth+1, indexes)
	}
}

// storeKey identifies the store that one assignment has left in a cell.
type storeKey struct {
	cell *Cell
	made *Event
}

// maxCopyDepth ends the recursion when a struct is copied into a part of itself.
const maxCopyDepth = 16

func (c *Cell) hasContent() bool {
	return len(c.stores) > 0 || slices.ContainsFunc(c.children, (*Cell).hasContent)
}

func (c *Cell) merge(from *Cell) {
	for _, child := range from.children {
		target := c.Child(child.Step, child.Type)
		for _, s := range child.stores {
			target.insert(s)
		}
		target.merge(child)
	}
}
