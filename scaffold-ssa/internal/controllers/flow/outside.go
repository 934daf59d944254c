package flow

import (
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file has what a [Model] can do with a call.

// Returning is the result of a call whose first is v.
func (c *Call) Returning(v Value) Value {
	if c.Signature.Results().Len() > 1 {
		return Value{tuple: []Value{v}}
	}
	return v
}

// New is an empty value of the type of the call's first result.
func (c *Call) New() Value { return Ref(&Cell{Type: c.Signature.Results().At(0).Type()}) }

// From is the result of a call that brings an input.
func (c *Call) From(origin Origin) Value {
	return c.results(c.input(origin))
}

func (c *Call) input(origin Origin) Value {
	input := &Input{Origin: origin, At: c.Event}
	if c.Callee != nil {
		input.Name = c.Callee.Name()
	}
	return Value{Sources: []Source{{Input: input, IsComputed: true}}}
}

// Outside is the result of a function without source. It calls the functions that it is given,
// and returns what it has computed from its arguments, or one of them that has the result's type.
func (c *Call) Outside() Value {
	var args []Value
	for _, arg := range append([]Argument{c.Receiver}, c.Args...) {
		args = append(args, arg.Value, c.Run(arg.Value))
	}
	c.addToWriter(args)
	if c.ReturnsNoValue() {
		return Value{}
	}
	made := c.Gather(args...)
	if len(made.Sources) == 0 {
		made = made.Or(c.input(Unknown))
	}
	return c.results(made)
}

// ReturnsNoValue reports whether the call has no result, or only errors.
func (c *Call) ReturnsNoValue() bool {
	return !c.hasResult(func(t types.Type) bool { return !isError(t) })
}

func (c *Call) hasResult(isWanted func(types.Type) bool) bool {
	for result := range c.Signature.Results().Variables() {
		if isWanted(result.Type()) {
			return true
		}
	}
	return false
}

// addToWriter keeps what is written to a buffer, a strings.Builder or a hash.
func (c *Call) addToWriter(args []Value) {
	switch {
	case c.Callee == nil:
	case strings.HasPrefix(c.Callee.Name(), "Write") && c.Receiver.Type != nil:
		c.Add(c.Receiver.Cells, c.Gather(args...))
	case strings.HasPrefix(c.Callee.Name(), "Fprint") && len(c.Args) > 0:
		c.Add(c.Args[0].Cells, c.Gather(args...))
	}
}

func (c *Call) results(made Value) Value {
	var all Value
	for result := range c.Signature.Results().Variables() {
		all.tuple = append(all.tuple, c.resultOf(result.Type(), made))
	}
	if len(all.tuple) == 1 {
		return all.tuple[0]
	}
	return all
}

func (c *Call) resultOf(t types.Type, made Value) Value {
	switch {
	case isError(t):
		return Value{}
	case isScalar(t):
		return withoutPassing(made, t)
	}
	result := Ref(&Cell{Type: t})
	c.Set(result.Cells, made)
	for _, arg := range append([]Argument{c.Receiver}, c.Args...) {
		if arg.Type != nil && types.Identical(arg.Type, t) && !isAggregate(t) {
			result = result.Or(arg.Value)
		}
	}
	return result
}

// Run calls the functions that a value may be, with unknown parameters, and returns their first result.
func (c *Call) Run(function Value) Value {
	var targets []target
	var args []Value
	for _, f := range function.closures {
		targets = append(targets, target{closure: f})
		for _, parameter := range f.Params[min(len(args), len(f.Params)):] {
			args = append(args, c.unknown(parameter.Type(), parameter.Type().String()))
		}
	}
	returned, _ := c.walker.enter(c.Event, targets, args)
	return returned.result(0)
}

// IsFunction reports whether a value is known to be a function with source.
func (v Value) IsFunction() bool {
	return len(v.Cells) == 0 && len(v.closures) > 0 &&
		!slices.ContainsFunc(v.closures, func(f *closure) bool { return len(f.Blocks) == 0 })
}

// Invoke calls an exported method of what an interface holds, where the program has its source.
func (c *Call) Invoke(receiver Value, name string, args ...Value) Value {
	method := types.NewFunc(0, nil, name, nil)
	targets := slices.DeleteFunc(c.walker.dispatch(receiver, method, nil), func(t target) bool {
		return !c.walker.hasSource(t)
	})
	result, _ := c.walker.enter(c.Event, targets, args)
	return result.result(0)
}

// Field lists the cells of a field of structs of a type, be it of an embedded one, by its name in Go.
func (c *Call) Field(structs []*Cell, t types.Type, name string) []*Cell {
	found, indexes, _ := types.LookupFieldOrMethod(t, true, nil, name)
	if _, isField := found.(*types.Var); !isField {
		return nil
	}
	for _, index := range indexes {
		structs = c.walker.Fields(structs, t, index)
		t = gotypes.Deref(t).Underlying().(*types.Struct).Field(index).Type()
	}
	return structs
}

// Next is a moment after all that the call has done so far.
func (c *Call) Next() *Event {
	next := c.walker.newEvent(c.frame, c.Instruction)
	next.isDeferred = c.isDeferred
	return next
}
