package flow

import (
	"go/types"
	"slices"
)

// This file has the copying of structs.

// Copy assigns the content of structs. What they point to is shared.
func (e *Event) Copy(to, from []*Cell) { e.copy(to, from, false) }

// Merge is [Event.Copy] for content that joins what is there.
func (e *Event) Merge(to, from []*Cell) { e.copy(to, from, true) }

func (e *Event) copy(to, from []*Cell, joins bool) {
	var whole Value
	for _, c := range from {
		whole = whole.Or(Value{Sources: e.Sources(c)})
		for _, s := range e.visible(c) {
			whole = whole.Or(Value{Cells: s.Cells, Texts: s.Texts, IsComputed: s.IsComputed})
		}
	}
	// First all is read, since the two may overlap.
	copied, indexes := &Cell{}, map[madeIn]int{}
	for _, c := range from {
		e.collect(copied, c, len(from) == 1, 0, indexes)
	}
	e.store(to, whole, joins)
	for _, target := range to {
		target.merge(copied)
	}
}

// mostVersions is how many cells of one type get a copy each. In a chain of functions that each return
// their argument or a changed copy of it, they would double with each function.
const mostVersions = 8

// Clone makes new cells with the content of some. of has, for each new cell, those that it is a copy of.
// Only cells of one type and one kind share a copy.
func (e *Event) Clone(cells []*Cell, kindOf func(*Cell) string) (clones Value, of [][]*Cell) {
	type likeness struct {
		goType types.Type
		kind   string
	}
	likenesses, alike := make([]likeness, len(cells)), map[likeness][]*Cell{}
	for i, c := range cells {
		if len(cells) > mostVersions {
			likenesses[i] = likeness{c.Type, kindOf(c)}
		}
		alike[likenesses[i]] = append(alike[likenesses[i]], c)
	}
	for i, c := range cells {
		originals, content := alike[likenesses[i]], c
		switch {
		case len(originals) <= mostVersions:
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

// join is the content that any of several cells had at one moment.
type join struct {
	content *Cell
	at      *Event
	size    int
}

// join starts from an earlier one whose cells are all among these and unchanged, so that each
// function of a chain reads only the newest copy, and not all before it.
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
	e.budget.spend(lookSteps * len(cells))
	e.Copy([]*Cell{joined.content}, sources.items)
	return joined.content
}

// collect adds what the children of a cell hold to those of another. It keeps one
// store for each assignment, or copies back and forth would double them each time.
func (e *Event) collect(into, c *Cell, isSure bool, depth int, indexes map[madeIn]int) {
	for _, child := range c.children {
		if depth == mostLevels || !child.hasContent() {
			continue
		}
		target := into.Child(child.Step, child.Type)
		for _, s := range e.visible(child) {
			s.replaces = s.replaces && isSure && s.At.AlwaysPrecedes(e)
			s.At = e
			e.budget.spend(storeSteps)
			if i, isKept := indexes[madeIn{target, s.Made}]; !isKept {
				indexes[madeIn{target, s.Made}] = len(target.stores)
				target.stores = append(target.stores, s)
			} else {
				target.stores[i].Value = target.stores[i].Or(s.Value)
			}
		}
		e.collect(target, child, isSure, depth+1, indexes)
	}
}

// madeIn names the store of one assignment in a cell.
type madeIn struct {
	cell *Cell
	made *Event
}

// mostLevels ends the copying of a struct into a part of itself.
const mostLevels = 16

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
