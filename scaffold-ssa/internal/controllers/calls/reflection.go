package calls

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file has the stubs for package reflect, with which generic code makes, reads and changes objects of any Kind.

// reflectedKey is the pseudo-field in which a reflect.Value or reflect.Type refers to the cells that it stands for.
// Being a field, it survives a copy.
const reflectedKey = "(reflected)"

// reflected is a value that was given to reflect.ValueOf.
type reflected struct {
	at    *flow.Event
	cells []*flow.Cell
}

// reflectedCells lists the cells that a reflect.Value or a reflect.Type stands for.
func reflectedCells(c *flow.Call, v flow.Argument) []*flow.Cell {
	holders := c.AtPath(v.Cells, reflectedKey)
	isHolder := func(cell *flow.Cell) bool { return slices.Contains(holders, cell) }
	return slices.DeleteFunc(c.Load(holders, types.NewPointer(v.Type)).Cells, isHolder)
}

func (m *model) reflectingCall(c *flow.Call) (flow.Value, bool) {
	if c.Callee.Pkg().Path() != "reflect" {
		return flow.Value{}, false
	}
	standingFor := func(cells []*flow.Cell) (flow.Value, bool) {
		return newResultWith(c, reflectedKey, flow.Ref(cells...)), true
	}
	isOfValue := gotypes.Qualified(c.Receiver.Type) == "reflect.Value"
	switch name := c.Callee.Name(); {
	case name == "ValueOf":
		m.reflected = append(m.reflected, reflected{c.Event, c.Args[0].Cells})
		return standingFor(c.Args[0].Cells)
	case name == "TypeOf":
		return standingFor(c.Args[0].Cells)
	case name == "Indirect":
		return c.Args[0].Value, true
	case name == "Elem" || name == "Type" || name == "Addr":
		return c.Receiver.Value, true
	case name == "New":
		var made []*flow.Cell
		for _, like := range reflectedCells(c, c.Args[0]) {
			made = append(made, &flow.Cell{Type: like.Type})
		}
		return standingFor(made)
	case name == "TypeAssert":
		return c.Returning(c.Load(reflectedCells(c, c.Args[0]), c.Signature.Results().At(0).Type())), true
	case name == "Copy":
		m.changeReflected(c, c.Args[0])
	case !isOfValue:
	case name == "Interface":
		return flow.Ref(reflectedCells(c, c.Receiver)...), true
	case name == "FieldByName" && len(c.Args[0].Constants()) > 0:
		return standingFor(m.fieldsByName(c, reflectedCells(c, c.Receiver), c.Args[0].Strings))
	case slices.Contains([]string{"Field", "FieldByName", "FieldByIndex", "Index", "MapIndex"}, name),
		name == "Method" || name == "MethodByName":
		return standingFor(c.AtPath(reflectedCells(c, c.Receiver), UnknownField))
	case strings.HasPrefix(name, "Set") || name == "Clear":
		m.setReflected(c)
	case strings.HasPrefix(name, "Call"):
		m.changeReflected(c, c.Receiver)
	}
	return flow.Value{}, false
}

// fieldsByName models Value.FieldByName. An object in an interface has the field in each type that it is known to be
// used as. For all other types, the field's JSON name is unknown.
func (m *model) fieldsByName(c *flow.Call, owners []*flow.Cell, names []string) []*flow.Cell {
	var fields []*flow.Cell
	for _, owner := range owners {
		candidates, isOpen := []*flow.Cell{owner}, !owner.HasConcreteType()
		if isOpen {
			candidates = c.Parts(candidates)
		}
		var known []types.Type
		for _, part := range candidates {
			if !part.HasConcreteType() {
				continue
			}
			known = append(known, gotypes.Deref(part.Type))
			for _, name := range names {
				fields = append(fields, c.Field([]*flow.Cell{part}, gotypes.Deref(part.Type), name)...)
			}
		}
		if isOpen {
			rest := owner.Child(flow.Step{Name: fmt.Sprint("(all but ", known, ")"), IsInline: true}, nil)
			m.allTypesExcept[rest] = known
			fields = append(fields, c.AtPath([]*flow.Cell{rest}, UnknownField)...)
		}
	}
	return fields
}

// setReflected models Value.Set, SetInt and their like.
func (m *model) setReflected(c *flow.Call) {
	targets := reflectedCells(c, c.Receiver)
	var given flow.Value
	if len(c.Args) > 0 { // SetZero has none, and SetMapIndex has the key first
		given = c.Derive(c.Args[len(c.Args)-1].Value)
	}
	switch {
	case len(targets) == 0:
		m.changeReflected(c, c.Receiver)
	case c.Callee.Name() == "SetMapIndex":
		c.SetEntry(flow.Ref(targets...), c.Scalar(reflectedCells(c, c.Args[0])), given)
	case c.Callee.Name() == "Set":
		for _, target := range targets {
			copySameType(c, target, reflectedCells(c, c.Args[0]), given)
		}
	default:
		c.Set(targets, given)
	}
}

// copySameType copies to target those of from that have its type. If none has, it assigns otherwise.
func copySameType(c *flow.Call, target *flow.Cell, from []*flow.Cell, otherwise flow.Value) {
	alike := slices.DeleteFunc(slices.Clone(from), func(source *flow.Cell) bool {
		return source.Type == nil || target.Type == nil ||
			!types.Identical(gotypes.Deref(source.Type), gotypes.Deref(target.Type))
	})
	targets, isField := []*flow.Cell{target}, target.Step.Name != "" && !target.Step.IsInline
	switch {
	case len(alike) > 0 && isField:
		c.Copy(targets, alike)
	case len(alike) > 0:
		c.Merge(targets, alike)
	case isField:
		c.Set(targets, otherwise)
	default:
		changeUnknownField(c, targets)
	}
}

// changeReflected records an unknown change through a reflect.Value. If it is not known what that stands for, it may be
// part of any value that was passed to reflect.ValueOf.
func (m *model) changeReflected(c *flow.Call, v flow.Argument) {
	targets := reflectedCells(c, v)
	if len(targets) == 0 {
		for _, r := range m.reflected {
			if r.at.MayPrecede(c.Event) {
				targets = append(targets, r.cells...)
			}
		}
	}
	changeUnknownField(c, targets)
}
