package calls

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file stands in for package reflect, with which generic code makes, reads and changes objects of any Kind.

// reflectedKey is where a reflect.Value or a reflect.Type keeps what it stands for. A copy of it has that too.
const reflectedKey = "(reflected)"

// reflected is a value that was given to reflect.ValueOf.
type reflected struct {
	at    *flow.Event
	cells []*flow.Cell
}

// behind lists the cells that a reflect.Value or a reflect.Type stands for.
func behind(c *flow.Call, v flow.Argument) []*flow.Cell {
	holders := c.At(v.Cells, reflectedKey)
	isHolder := func(cell *flow.Cell) bool { return slices.Contains(holders, cell) }
	return slices.DeleteFunc(c.Load(holders, types.NewPointer(v.Type)).Cells, isHolder)
}

func (m *model) reflectingCall(c *flow.Call) (flow.Value, bool) {
	if c.Callee.Pkg().Path() != "reflect" {
		return flow.Value{}, false
	}
	standingFor := func(cells []*flow.Cell) (flow.Value, bool) {
		return holding(c, reflectedKey, flow.Ref(cells...)), true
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
		for _, like := range behind(c, c.Args[0]) {
			made = append(made, &flow.Cell{Type: like.Type})
		}
		return standingFor(made)
	case name == "TypeAssert":
		return c.Returning(c.Load(behind(c, c.Args[0]), c.Signature.Results().At(0).Type())), true
	case name == "Copy":
		m.changeUnseen(c, c.Args[0])
	case !isOfValue:
	case name == "Interface":
		return flow.Ref(behind(c, c.Receiver)...), true
	case name == "FieldByName" && len(c.Args[0].Constants()) > 0:
		return standingFor(m.fieldsByName(c, behind(c, c.Receiver), c.Args[0].Texts))
	case slices.Contains([]string{"Field", "FieldByName", "FieldByIndex", "Index", "MapIndex"}, name),
		name == "Method" || name == "MethodByName":
		return standingFor(c.At(behind(c, c.Receiver), Somewhere))
	case strings.HasPrefix(name, "Set") || name == "Clear":
		m.setReflected(c)
	case strings.HasPrefix(name, "Call"):
		m.changeUnseen(c, c.Receiver)
	}
	return flow.Value{}, false
}

// fieldsByName takes their names in Go. An object behind an interface has them for each type that it is known as.
func (m *model) fieldsByName(c *flow.Call, owners []*flow.Cell, names []string) []*flow.Cell {
	var fields []*flow.Cell
	for _, owner := range owners {
		candidates, isOpen := []*flow.Cell{owner}, owner.Type == nil || types.IsInterface(gotypes.Deref(owner.Type))
		if isOpen {
			candidates = c.Parts(candidates)
		}
		var known []types.Type
		for _, part := range candidates {
			if part.Type == nil || types.IsInterface(gotypes.Deref(part.Type)) {
				continue
			}
			known = append(known, gotypes.Deref(part.Type))
			for _, name := range names {
				fields = append(fields, c.Field([]*flow.Cell{part}, gotypes.Deref(part.Type), name)...)
			}
		}
		if isOpen {
			rest := owner.Child(flow.Step{Name: fmt.Sprint("(all but ", known, ")"), IsInline: true}, nil)
			m.standsInExcept[rest] = known
			fields = append(fields, c.At([]*flow.Cell{rest}, Somewhere)...)
		}
	}
	return fields
}

// setReflected stands in for Set, SetInt and their like.
func (m *model) setReflected(c *flow.Call) {
	targets := behind(c, c.Receiver)
	var given flow.Value
	if len(c.Args) > 0 { // SetZero has none, and SetMapIndex has the key first
		given = c.Gather(c.Args[len(c.Args)-1].Value)
	}
	switch {
	case len(targets) == 0:
		m.changeUnseen(c, c.Receiver)
	case c.Callee.Name() == "SetMapIndex":
		c.SetEntry(flow.Ref(targets...), c.Scalar(behind(c, c.Args[0])), given)
	case c.Callee.Name() == "Set":
		for _, target := range targets {
			copyAlike(c, target, behind(c, c.Args[0]), given)
		}
	default:
		c.Set(targets, given)
	}
}

// copyAlike takes those of the values that have the target's type, or else what is known of them all.
func copyAlike(c *flow.Call, target *flow.Cell, from []*flow.Cell, otherwise flow.Value) {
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
		changeSomewhere(c, targets)
	}
}

// changeUnseen is for a change through a reflect.Value. If it is not
// known what that stands for, it may be a part of any value that was reflected.
func (m *model) changeUnseen(c *flow.Call, v flow.Argument) {
	targets := behind(c, v)
	if len(targets) == 0 {
		for _, r := range m.reflected {
			if r.at.MayPrecede(c.Event) {
				targets = append(targets, r.cells...)
			}
		}
	}
	changeSomewhere(c, targets)
}
