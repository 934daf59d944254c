package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file has the operations on maps, lists and interfaces.

// SetEntry assigns to whichever entry of maps a key may be.
func (e *Event) SetEntry(maps, key, v Value) {
	e.assign(entries(maps, key, nil), v, types.Typ[types.UntypedNil])
}

// entries lists the cells that an assignment to a key of maps may go to.
func entries(maps, key Value, t types.Type) []*Cell {
	names := key.Constants()
	if len(names) == 0 {
		names = []string{AnyKey}
		if key.areKeys {
			names = append(names, key.Texts...)
		}
	}
	var cells []*Cell
	for _, c := range maps.Cells {
		for _, name := range names {
			cells = append(cells, c.Child(Step{Name: name}, t))
		}
	}
	return cells
}

// members lists all children, and one for those that a list or a map may have from outside.
func (e *Event) members(of Value, other Step, t types.Type) []*Cell {
	var cells []*Cell
	for _, c := range of.Cells {
		if len(c.children) == 0 || len(e.Sources(c)) > 0 {
			c.Child(other, t)
		}
		cells = union(cells, slices.DeleteFunc(slices.Clone(c.children), func(c *Cell) bool { return c.Step.IsInline }))
	}
	return cells
}

func (e *Event) items(list Value, index ssa.Value, t types.Type) []*Cell {
	number, isConstant := index.(*ssa.Const)
	// Only in a literal is an index sure to be the same item, whatever was appended.
	if isConstant && len(list.Cells) == 1 && list.Cells[0].parent == nil && len(list.Cells[0].stores) == 0 {
		return []*Cell{list.Cells[0].Child(Step{Name: number.Value.String(), IsItem: true}, t)}
	}
	return e.members(list, Step{Name: AnyKey, IsItem: true}, t)
}

func (e *Event) lookUp(maps, key Value, t types.Type, withOK bool) Value {
	mapType, isMap := t.Underlying().(*types.Map)
	if !isMap {
		return maps.computed()
	}
	cells := e.members(maps, Step{Name: AnyKey}, mapType.Elem())
	if len(key.Constants()) > 0 {
		cells = slices.DeleteFunc(cells, func(c *Cell) bool { return c.Step.Name != AnyKey || len(c.stores) == 0 })
		cells = union(cells, entries(maps, key, mapType.Elem()))
	}
	found := e.Load(cells, mapType.Elem())
	if withOK {
		return Value{tuple: []Value{found, e.Scalar(maps.Cells).computed()}}
	}
	return found
}

// keys is what a loop over maps gets for its key.
func (e *Event) keys(maps Value) Value {
	all := Value{Sources: e.Scalar(maps.Cells).computed().Sources}
	for _, c := range maps.Cells {
		for _, child := range c.children {
			switch {
			case len(child.stores) == 0:
			case child.Step.Name == AnyKey:
				all.IsComputed = true
			default:
				all = all.Or(Text(child.Step.Name))
			}
		}
	}
	all.areKeys = true
	return all
}

// box puts a value into an interface. One that has no cell gets one, which keeps its type.
func (e *Event) box(v Value, t types.Type) Value {
	if !isScalar(t) && (!isAggregate(t) || len(v.Cells) > 0) {
		return v
	}
	boxed := Ref(&Cell{Type: t})
	e.Set(boxed.Cells, v)
	return boxed
}

func (e *Event) assert(v Value, t types.Type, withOK bool) Value {
	passed, mayPass := v, true
	if _, isNamed := gotypes.Deref(t).(*types.Named); isNamed && !types.IsInterface(t) {
		passed.Cells = nil
		for _, c := range v.Cells {
			switch {
			case c.Type == nil || types.IsInterface(gotypes.Deref(c.Type)):
				passed.Cells = append(passed.Cells, c.View(t))
			case types.Identical(gotypes.Deref(c.Type), gotypes.Deref(t)):
				passed.Cells = append(passed.Cells, c)
			}
		}
		mayPass = len(v.Cells) == 0 || len(passed.Cells) > 0 || !isAggregate(gotypes.Deref(t))
	}
	if isScalar(t) {
		passed = e.Scalar(v.Cells)
	}
	switch {
	case !withOK:
		return passed
	case mayPass:
		return Value{tuple: []Value{passed, {}}}
	}
	return Value{tuple: []Value{passed, {truth: new(false)}}}
}
