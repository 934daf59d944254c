package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file interprets the operations on maps, slices and interfaces.

// SetEntry does maps[key] = v.
func (e *Event) SetEntry(maps, key, v Value) {
	e.assign(entries(maps, key, nil), v, types.Typ[types.UntypedNil])
}

// entries lists the cells that an assignment to maps[key] may go to.
func entries(maps, key Value, t types.Type) []*Cell {
	names := key.Constants()
	if len(names) == 0 {
		names = []string{AnyKey}
		if key.areKeys {
			names = append(names, key.Strings...)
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

// members lists the known entries or items of a map or a list. If that is empty or comes from an input, a child at the
// step other stands for the unknown ones.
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

// items lists the cells that list[index] may be.
func (e *Event) items(list Value, index ssa.Value, t types.Type) []*Cell {
	number, isConstant := index.(*ssa.Const)
	// A constant index only names one item in a literal. Any other list may have been appended to.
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

// keys returns the key variable of a range loop over maps.
func (e *Event) keys(maps Value) Value {
	all := Value{Sources: e.Scalar(maps.Cells).computed().Sources}
	for _, c := range maps.Cells {
		for _, child := range c.children {
			switch {
			case len(child.stores) == 0:
			case child.Step.Name == AnyKey:
				all.IsComputed = true
			default:
				all = all.Or(String(child.Step.Name))
			}
		}
	}
	all.areKeys = true
	return all
}

// box converts a value to an interface. A scalar or a zero struct gets a cell, which records its dynamic type.
func (e *Event) box(v Value, t types.Type) Value {
	if !isScalar(t) && (!isAggregate(t) || len(v.Cells) > 0) {
		return v
	}
	boxed := Ref(&Cell{Type: t})
	e.Set(boxed.Cells, v)
	return boxed
}

// assert interprets v.(t). It drops the cells that are known to have another type.
func (e *Event) assert(v Value, t types.Type, withOK bool) Value {
	passed, mayPass := v, true
	if _, isNamed := gotypes.Deref(t).(*types.Named); isNamed && !types.IsInterface(t) {
		passed.Cells = nil
		for _, c := range v.Cells {
			switch {
			case !c.HasConcreteType():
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
	return Value{tuple: []Value{passed, {constBool: new(false)}}}
}
