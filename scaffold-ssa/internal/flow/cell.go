package flow

import (
	"go/types"
	"slices"
)

// Cell is a place in memory. Its children are its fields by their names in JSON, its entries or its
// items, so a struct, its builder and a map of its JSON have the same paths. A pointer, map or slice
// that nothing was assigned to stands for what it refers to.
type Cell struct {
	// Type is nil where only a path has led to it.
	Type types.Type
	Step Step

	parent   *Cell
	children []*Cell
	stores   []Store
}

// Step leads from a cell to a child.
type Step struct {
	Name string
	// IsInline marks a child whose content counts as its parent's, and IsItem one of a list.
	IsInline, IsItem bool
}

// AnyKey names the entry of a map, or the item of a list, whose key is not known.
const AnyKey = "*"

// Store is an assignment to a cell.
type Store struct {
	Value
	// At is when it has come to this cell, and Made when it was first made, in case it was copied since.
	At, Made *Event
	// Adds marks one that keeps what was there, as an append does.
	Adds bool
	// replaces is false for one that adds, or that may have gone elsewhere.
	replaces bool
}

// Child is made when it is first needed.
func (c *Cell) Child(step Step, t types.Type) *Cell {
	for _, child := range c.children {
		if child.Step == step {
			if child.Type == nil {
				child.Type = t
			}
			return child
		}
	}
	child := &Cell{Type: t, Step: step, parent: c}
	c.children = append(c.children, child)
	return child
}

// View is the cell as one of a type. It leaves a trace of that type among the cell's [Event.Parts].
func (c *Cell) View(t types.Type) *Cell { return c.Child(Step{Name: t.String(), IsInline: true}, t) }

// visible lists the stores that a cell may hold, the oldest first.
func (e *Event) visible(c *Cell) []Store {
	if len(c.stores) == 0 {
		return nil
	}
	since := 0
	for outer := c; outer != nil; outer = outer.parent {
		since = max(since, e.lastReplaced(outer))
	}
	isHidden := func(s Store) bool { return s.At.number < since || !s.At.mayBeSeenBy(e) }
	if !slices.ContainsFunc(c.stores, isHidden) {
		return c.stores
	}
	return slices.DeleteFunc(slices.Clone(c.stores), isHidden)
}

// lastReplaced is the number of the last event that is sure to have overwritten a cell.
func (e *Event) lastReplaced(c *Cell) int {
	for _, s := range slices.Backward(c.stores) {
		if s.replaces && s.At.AlwaysPrecedes(e) {
			return s.At.number
		}
	}
	return 0
}

// Sources lists the inputs that a cell has its content from, be it as a part of what is around it.
func (e *Event) Sources(c *Cell) []Source {
	var sources []Source
	for _, s := range e.visible(c) {
		sources = joinSources(sources, s.Sources)
	}
	if c.parent == nil {
		return sources
	}
	if replaced := e.lastReplaced(c); replaced > 0 && !c.parent.gotAfter(replaced) {
		return sources
	}
	for _, s := range e.Sources(c.parent) {
		if !s.IsComputed && !c.Step.IsInline {
			s.Path += "." + c.Step.Name
		}
		sources = joinSources(sources, []Source{s})
	}
	return sources
}

// gotAfter reports whether a cell, or one around it, was assigned to after the event of a number.
func (c *Cell) gotAfter(number int) bool {
	isLater := func(s Store) bool { return s.At.number > number }
	return c != nil && (slices.ContainsFunc(c.stores, isLater) || c.parent.gotAfter(number))
}

// Load reads cells as a type.
func (e *Event) Load(cells []*Cell, t types.Type) Value {
	if isAggregate(t) {
		return Ref(cells...)
	}
	var all Value
	for _, c := range cells {
		var held Value
		for _, s := range e.visible(c) {
			held = held.Or(s.Value)
		}
		held.Sources = e.Sources(c)
		if !isScalar(t) {
			if len(held.Sources) > 0 || len(held.Cells)+len(held.closures) == 0 {
				held.Cells = union(held.Cells, []*Cell{c})
			}
			held = Value{Cells: held.Cells, Failures: held.Failures, closures: held.closures}
		}
		all = all.Or(held)
	}
	return all
}

// Set assigns a value to whichever of the cells is meant.
func (e *Event) Set(cells []*Cell, v Value) { e.store(cells, v, false) }

// Add is [Event.Set] for a value that joins what is there.
func (e *Event) Add(cells []*Cell, v Value) { e.store(cells, v, true) }

func (e *Event) store(cells []*Cell, v Value, joins bool) {
	v.truth = nil
	for _, c := range cells {
		// What is appended to is not gone.
		adds := joins || slices.Contains(v.Cells, c)
		c.stores = append(c.stores, Store{Value: v, At: e, Made: e, Adds: adds, replaces: !adds && len(cells) == 1})
	}
}

// Fill adds an input to the content of cells.
func (e *Event) Fill(cells []*Cell, origin Origin, name string) *Input {
	input := &Input{Origin: origin, At: e, Name: name}
	e.Add(cells, Value{Sources: []Source{{Input: input}}})
	return input
}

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
	copied := &Cell{}
	for _, c := range from {
		e.collect(copied, c, len(from) == 1, 0)
	}
	e.store(to, whole, joins)
	for _, target := range to {
		target.merge(copied)
	}
}

// Clone is a new cell for each, with a copy of its content.
func (e *Event) Clone(cells []*Cell) Value {
	var clones Value
	for _, c := range cells {
		clone := &Cell{Type: c.Type}
		e.Copy([]*Cell{clone}, []*Cell{c})
		clones.Cells = append(clones.Cells, clone)
	}
	return clones
}

// collect adds what the children of a cell hold to those of another. It keeps one
// store for each assignment, or copies back and forth would double them each time.
func (e *Event) collect(into, c *Cell, isSure bool, depth int) {
	for _, child := range c.children {
		if depth == mostLevels || !child.hasContent() {
			continue
		}
		target := into.Child(child.Step, child.Type)
		for _, s := range e.visible(child) {
			s.replaces = s.replaces && isSure && s.At.AlwaysPrecedes(e)
			s.At = e
			i := slices.IndexFunc(target.stores, func(kept Store) bool { return kept.Made == s.Made })
			if i < 0 {
				target.stores = append(target.stores, s)
			} else {
				target.stores[i].Value = target.stores[i].Or(s.Value)
			}
		}
		e.collect(target, child, isSure, depth+1)
	}
}

// mostLevels ends the copying of a struct into a part of itself.
const mostLevels = 16

func (c *Cell) hasContent() bool {
	return len(c.stores) > 0 || slices.ContainsFunc(c.children, (*Cell).hasContent)
}

func (c *Cell) merge(from *Cell) {
	for _, child := range from.children {
		target := c.Child(child.Step, child.Type)
		target.stores = append(target.stores, child.stores...)
		target.merge(child)
	}
}
