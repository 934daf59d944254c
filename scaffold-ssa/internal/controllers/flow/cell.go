package flow

import (
	"go/types"
	"slices"
	"sort"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// Cell is an abstract memory location. Its children are its fields, map entries or list items. Fields go by their JSON
// names, so that a struct and a map of its JSON have the same paths.
//
// A pointer, map or slice that was never assigned has no cell to refer to. Its own cell then doubles as that.
type Cell struct {
	// Type is nil for a cell that was only reached by a path, as with [Event.AtPath].
	Type types.Type
	Step Step

	parent   *Cell
	children []*Cell
	stores   []Store
	// isReplaced is set once any of the stores replaces the content.
	isReplaced bool
	// changed is the number of the last event that stored to this cell or to one below it.
	changed int
	// joined is the latest join that includes this cell.
	joined *join
}

// Step leads from a cell to a child.
type Step struct {
	Name string
	// IsInline marks a child whose content counts as its parent's, as with json:",inline". IsItem marks a list item.
	IsInline, IsItem bool
}

// AnyKey is the name of a map entry or a list item whose key or index is not known.
const AnyKey = "*"

// Store is an assignment to a cell.
type Store struct {
	Value
	// Made is the original assignment. At is when the value reached this cell, which is later if the struct around it
	// was copied since.
	At, Made *Event
	// Adds marks a store that keeps the earlier content, as append does.
	Adds bool
	// replaces marks a strong update: the store does not add, and this cell was its only possible target.
	replaces bool
}

// Child returns the child at a step, and creates it on first use.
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

func (c *Cell) HasConcreteType() bool {
	return c.Type != nil && !types.IsInterface(gotypes.Deref(c.Type))
}

// View returns an inline child of type t, which is the cell as seen after a type assertion. [Event.Parts] includes it
// from then on, so a model can tell which types the cell was used as.
func (c *Cell) View(t types.Type) *Cell { return c.Child(Step{Name: t.String(), IsInline: true}, t) }

// visible lists the stores to c that can reach e (its reaching definitions), oldest first.
func (e *Event) visible(c *Cell) []Store {
	if len(c.stores) == 0 {
		return nil
	}
	since := 0
	for outer := c; outer != nil; outer = outer.parent {
		since = max(since, e.lastReplaced(outer))
	}
	stores := c.stores[c.firstSince(since):]
	e.budget.spend(readSteps * len(stores))
	isHidden := func(s Store) bool { return !s.At.mayBeSeenBy(e) }
	if !slices.ContainsFunc(stores, isHidden) {
		return stores
	}
	return slices.DeleteFunc(slices.Clone(stores), isHidden)
}

// firstSince returns the index of the first store whose event has at least this number.
func (c *Cell) firstSince(number int) int {
	return sort.Search(len(c.stores), func(i int) bool { return c.stores[i].At.number >= number })
}

// insert adds a store, and keeps the stores in the order of their events.
func (c *Cell) insert(s Store) {
	c.stores = slices.Insert(c.stores, c.firstSince(s.At.number+1), s)
	c.isReplaced = c.isReplaced || s.replaces
	for outer := c; outer != nil; outer = outer.parent {
		outer.changed = max(outer.changed, s.At.number)
	}
}

// lastReplaced returns the number of the last event that is sure to have overwritten c before e, or 0.
func (e *Event) lastReplaced(c *Cell) int {
	if !c.isReplaced {
		return 0
	}
	for _, s := range slices.Backward(c.stores) {
		e.budget.spend(readSteps)
		if s.replaces && s.At.alwaysPrecedes(e) {
			return s.At.number
		}
	}
	return 0
}

// Sources lists the inputs that a cell's content derives from. A cell inherits those of its parent with a longer path,
// unless it was overwritten since.
func (e *Event) Sources(c *Cell) []Source {
	var sources []Source
	for _, s := range e.visible(c) {
		sources = joinSources(sources, s.Sources)
	}
	if c.parent == nil {
		return sources
	}
	if replaced := e.lastReplaced(c); replaced > 0 && !c.parent.storedAfter(replaced) {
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

// storedAfter reports whether c or one of its ancestors has a store later than the event with this number.
func (c *Cell) storedAfter(number int) bool {
	return c != nil && (c.firstSince(number+1) < len(c.stores) || c.parent.storedAfter(number))
}

// Load returns the value of type t that any of the cells may hold.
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
			held = Value{Cells: held.Cells, ErrorSites: held.ErrorSites, closures: held.closures}
		}
		all = all.Or(held)
	}
	return all
}

// anyOf returns the join of the stores' values.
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

// Set assigns v to one of the cells. If there are several, each may also have kept its earlier content.
func (e *Event) Set(cells []*Cell, v Value) { e.store(cells, v, false) }

// Add is like [Event.Set], but keeps the earlier content.
func (e *Event) Add(cells []*Cell, v Value) { e.store(cells, v, true) }

func (e *Event) store(cells []*Cell, v Value, joins bool) {
	v.constBool = nil
	e.budget.spend(storeSteps * len(cells))
	for _, c := range cells {
		// In x = append(x, y), the new value still refers to x, so the earlier content stays.
		adds := joins || slices.Contains(v.Cells, c)
		v := v
		if adds && len(v.Cells) > maxPerValue {
			v.Cells = e.withoutHeld(c, v.Cells)
		}
		c.insert(Store{Value: v, At: e, Made: e, Adds: adds, replaces: !adds && len(cells) == 1})
	}
}

// withoutHeld leaves out the cells that c refers to already. Otherwise each append to a long list would repeat all the
// earlier ones.
func (e *Event) withoutHeld(c *Cell, cells []*Cell) []*Cell {
	held := e.anyOf(e.visible(c)).Cells
	return union(held, cells)[len(held):]
}

// AddInput records that the cells were filled from a new input, and returns that input.
func (e *Event) AddInput(cells []*Cell, origin Origin, name string) *Input {
	input := &Input{Origin: origin, At: e, Name: name}
	e.Add(cells, Value{Sources: []Source{{Input: input}}})
	return input
}
