package flow

import (
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file has the methods with which a [Model] writes its stubs, and the default stub for a function without source.

// Returning builds the call's result from its first value. Any other values are empty.
func (c *Call) Returning(v Value) Value {
	if c.Signature.Results().Len() > 1 {
		return Value{tuple: []Value{v}}
	}
	return v
}

// New returns a new, empty value of the call's first result type.
func (c *Call) New() Value { return Ref(&Cell{Type: c.Signature.Results().At(0).Type()}) }

// FromInput builds a result that derives from a new input.
func (c *Call) FromInput(origin Origin) Value {
	return c.results(c.input(origin))
}

func (c *Call) input(origin Origin) Value {
	input := &Input{Origin: origin, At: c.Event}
	if c.Callee != nil {
		input.Name = c.Callee.Name()
	}
	return Value{Sources: []Source{{Input: input, IsComputed: true}}}
}

// external guesses the result of a function without source. It assumes that the function calls any functions that it is
// given, and returns either something computed from its arguments, or an argument of the result's type.
func (c *Call) external() Value {
	var args []Value
	for _, arg := range append([]Argument{c.Receiver}, c.Args...) {
		args = append(args, arg.Value, c.Run(arg.Value))
	}
	c.addToWriter(args)
	if c.ReturnsNoValue() {
		return Value{}
	}
	made := c.Derive(args...)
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

// addToWriter models Write methods and fmt.Fprint, so that a buffer, a strings.Builder or a hash derives from what is
// written to it.
func (c *Call) addToWriter(args []Value) {
	switch {
	case c.Callee == nil:
	case strings.HasPrefix(c.Callee.Name(), "Write") && c.Receiver.Type != nil:
		c.Add(c.Receiver.Cells, c.Derive(args...))
	case strings.HasPrefix(c.Callee.Name(), "Fprint") && len(c.Args) > 0:
		c.Add(c.Args[0].Cells, c.Derive(args...))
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
		return withoutClockIfBool(made, t)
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

// Run interprets a function value with unknown arguments, and returns its first result.
func (c *Call) Run(function Value) Value {
	var targets []target
	var args []Value
	for _, f := range function.closures {
		targets = append(targets, target{closure: f})
		for _, parameter := range f.Params[min(len(args), len(f.Params)):] {
			args = append(args, c.unknown(parameter.Type(), parameter.Type().String()))
		}
	}
	returned, _ := c.interpreter.enter(c.Event, targets, args)
	return returned.result(0)
}

// IsFunction reports whether a value is known to be a function with source.
func (v Value) IsFunction() bool {
	return len(v.Cells) == 0 && len(v.closures) > 0 &&
		!slices.ContainsFunc(v.closures, func(f *closure) bool { return len(f.Blocks) == 0 })
}

// Invoke interprets an exported method of the value in an interface, if the loaded packages have its source.
func (c *Call) Invoke(receiver Value, name string, args ...Value) Value {
	method := types.NewFunc(0, nil, name, nil)
	targets := slices.DeleteFunc(c.interpreter.dispatch(receiver, method, nil), func(t target) bool {
		return !c.interpreter.hasSource(t)
	})
	result, _ := c.interpreter.enter(c.Event, targets, args)
	return result.result(0)
}

// Field returns the cell of a field in each of some structs of type t. It takes the Go name, which may be promoted.
func (c *Call) Field(structs []*Cell, t types.Type, name string) []*Cell {
	found, indexes, _ := types.LookupFieldOrMethod(t, true, nil, name)
	if _, isField := found.(*types.Var); !isField {
		return nil
	}
	for _, index := range indexes {
		structs = c.interpreter.fieldCells(structs, t, index)
		t = gotypes.Deref(t).Underlying().(*types.Struct).Field(index).Type()
	}
	return structs
}

// Next returns a new event for the same call, which comes after everything that the call has done so far.
func (c *Call) Next() *Event {
	next := c.interpreter.newEvent(c.frame, c.Instruction)
	next.isDeferred = c.isDeferred
	return next
}
