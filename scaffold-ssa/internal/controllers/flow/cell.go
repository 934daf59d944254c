package flow

import (
	"go/types"
	"slices"
	"sort"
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
	// isReplaced says that one of them replaces.
	isReplaced bool
	// changed is the number of the last event that has stored to it or below it. joined is the last join that has it.
	changed int
	joined  *join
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
	stores := c.stores[c.firstSince(since):]
	e.budget.spend(lookSteps * len(stores))
	isHidden := func(s Store) bool { return !s.At.mayBeSeenBy(e) }
	if !slices.ContainsFunc(stores, isHidden) {
		return stores
	}
	return slices.DeleteFunc(slices.Clone(stores), isHidden)
}

// firstSince is the index of the first store that is no older than the event of a number.
func (c *Cell) firstSince(number int) int {
	return sort.Search(len(c.stores), func(i int) bool { return c.stores[i].At.number >= number })
}

// insert keeps the stores in the order of their events.
func (c *Cell) insert(s Store) {
	c.stores = slices.Insert(c.stores, c.firstSince(s.At.number+1), s)
	c.isReplaced = c.isReplaced || s.replaces
	for outer := c; outer != nil; outer = outer.parent {
		outer.changed = max(outer.changed, s.At.number)
	}
}

// lastReplaced is the number of the last event that is sure to have overwritten a cell.
func (e *Event) lastReplaced(c *Cell) int {
	if !c.isReplaced {
		return 0
	}
	for _, s := range slices.Backward(c.stores) {
		e.budget.spend(lookSteps)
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
	return c != nil && (c.firstSince(number+1) < len(c.stores) || c.parent.gotAfter(number))
}

// Load reads cells as a type.
func (e *Event) Load(cells []*Cell, t types.Type) Value {
	if isAggregate(t) {
		return Ref(cells...)
	}
	var all Value
	for _, c := range cells {
		held := e.anyOf(e.visible(c))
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

// anyOf is the value that may be that of any of the stores.
func (e *Event) anyOf(stores []Store) Value {
	var all Value
	var cells orderedSet[*Cell]
	for _, s := range stores {
		e.budget.spend(len(s.Cells))
		cells.add(s.Cells...)
		s.Cells = nil
		all = all.Or(s.Value)
	}
	all.Cells = cells.items
	return all
}

// Set assigns a value to whichever of the cells is meant.
func (e *Event) Set(cells []*Cell, v Value) { e.store(cells, v, false) }

// Add is [Event.Set] for a value that joins what is there.
func (e *Event) Add(cells []*Cell, v Value) { e.store(cells, v, true) }

func (e *Event) store(cells []*Cell, v Value, joins bool) {
	v.truth = nil
	e.budget.spend(storeSteps * len(cells))
	for _, c := range cells {
		// What is appended to is not gone.
		adds := joins || slices.Contains(v.Cells, c)
		v := v
		if adds && len(v.Cells) > mostOfEach {
			v.Cells = e.withoutHeld(c, v.Cells)
		}
		c.insert(Store{Value: v, At: e, Made: e, Adds: adds, replaces: !adds && len(cells) == 1})
	}
}

// withoutHeld leaves out what a cell refers to already, or each append to a long list would repeat all before it.
func (e *Event) withoutHeld(c *Cell, cells []*Cell) []*Cell {
	held := e.anyOf(e.visible(c)).Cells
	return union(held, cells)[len(held):]
}

// Fill adds an input to the content of cells.
func (e *Event) Fill(cells []*Cell, origin Origin, name string) *Input {
	input := &Input{Origin: origin, At: e, Name: name}
	e.Add(cells, Value{Sources: []Source{{Input: input}}})
	return input
}
