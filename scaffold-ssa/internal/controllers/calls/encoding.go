package calls

import (
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file has the stubs for functions that encode or convert an object, and for builders.

// encodingCall is the stub for Marshal, Unmarshal and their like. Encoded bytes are modelled as a copy of the object,
// which keeps its Go type.
func (m *model) encodingCall(c *flow.Call) (flow.Value, bool) {
	switch name := c.Callee.Name(); {
	case len(c.Args) > 0 && slices.Contains([]string{"Marshal", "MarshalIndent", "ToUnstructured"}, name):
		clones, _ := m.clone(c, c.Args[0].Cells)
		return c.Returning(clones), true
	case name == "MarshalJSON":
		clones, _ := m.clone(c, c.Receiver.Cells)
		return c.Returning(clones), true
	case len(c.Args) > 1 && slices.Contains([]string{"Unmarshal", "UnmarshalStrict", "FromUnstructured"}, name),
		is(c.Callee, gotypes.Runtime, "Convert"):
		decode(c, c.Args[1].Cells, c.Args[0].Cells)
	case name == "UnmarshalJSON" && len(c.Args) == 1:
		decode(c, c.Receiver.Cells, c.Args[0].Cells)
	default:
		return flow.Value{}, false
	}
	return flow.Value{}, true
}

func decode(c *flow.Call, into, data []*flow.Cell) {
	c.Merge(into, data)
	// Bytes that the code has not encoded itself, such as a manifest's, may have any field.
	if text := c.Scalar(data); len(data) == 0 || text.IsComputed || len(text.Strings) > 0 {
		changeUnknownField(c, into)
	}
	for _, part := range c.Parts(data) {
		for _, target := range into {
			if isKindType(part.Type) && !isKindType(target.Type) {
				target.View(part.Type)
			}
		}
	}
}

// toBuilderCall is the stub for the helpers' ToBuilder. That leaves out zero values and the status, so unlike [decode]
// it does not pass the Go type on.
func toBuilderCall(c *flow.Call) (flow.Value, bool) {
	if c.Callee.Name() != "ToBuilder" || !isHelper(c.Callee) {
		return flow.Value{}, false
	}
	c.Merge(c.Args[0].Cells, c.Args[1].Cells)
	return c.Returning(c.Args[0].Value), true
}

// builderCall is the stub for a builder's With and Extract functions, and for the constructors of a library's builders.
func builderCall(c *flow.Call) (flow.Value, bool) {
	results := c.Signature.Results()
	if results.Len() == 0 || !isBuilderType(results.At(0).Type()) {
		return flow.Value{}, false
	}
	name, builder := c.Callee.Name(), gotypes.Named(results.At(0).Type())
	switch field, isSetter := strings.CutPrefix(name, "With"); {
	case isSetter && c.Receiver.Type != nil && len(c.Args) == 1:
		cells := c.Field(c.Receiver.Cells, builder, field)
		if gotypes.Elem(c.Args[0].Type) != nil {
			c.Add(cells, c.Args[0].Value)
		} else {
			c.Set(cells, c.Args[0].Value)
		}
		return c.Receiver.Value, len(cells) > 0
	case c.Receiver.Type != nil || c.Callee.Pkg() != builder.Obj().Pkg():
		return flow.Value{}, false
	case strings.HasPrefix(name, "Extract") && len(c.Args) > 0:
		extracted := c.New()
		c.AddInput(extracted.Cells, flow.Unknown, name)
		c.Next().Set(c.AtPath(extracted.Cells, "metadata", "name"), c.ScalarAt(c.Args[0].Cells, "metadata", "name"))
		return c.Returning(extracted), true
	case c.HasSource || name+gosource.BuilderSuffix != builder.Obj().Name():
		return flow.Value{}, false
	}
	made := c.New()
	if len(c.Args) > 0 {
		c.Set(c.AtPath(made.Cells, "metadata", "name"), c.Args[0].Value)
	}
	return made, true
}
