package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// This file follows errors: where one comes from, and whether it ends the function that meets it.

// failing makes an event the place that a value comes from, if that is an error.
func (e *Event) failing(v Value, t types.Type) Value {
	if isError(t) {
		v.Failures = []*Event{e}
	}
	return v
}

// withFailures completes the result of a call whose code is not gone through.
// One that is given an error wraps it or asks about it. Any other's error is its own.
func (c *Call) withFailures(result Value) Value {
	takesFailures := func(t types.Type) bool { return isError(t) || isBool(t) }
	if !c.hasResult(takesFailures) {
		return result
	}
	var given Value
	for _, arg := range c.Args {
		given = given.Or(Value{Failures: arg.Failures})
		if _, isList := arg.Type.Underlying().(*types.Slice); isList && c.Signature.Variadic() {
			given = given.Or(Value{Failures: c.Load(c.Items(arg.Cells), arg.Type).Failures})
		}
	}
	complete := func(v Value, t types.Type) Value {
		if len(given.Failures) > 0 && takesFailures(t) {
			return v.Or(given)
		}
		return c.failing(v, t)
	}
	results := c.Signature.Results()
	if results.Len() == 1 {
		return complete(result, results.At(0).Type())
	}
	var all Value
	for i := range results.Len() {
		all.tuple = append(all.tuple, complete(result.result(i), results.At(i).Type()))
	}
	return all
}

// errorExit is the branch that a block takes for an error, if that is sure to return one. Otherwise it is nil.
func errorExit(block *ssa.BasicBlock) *ssa.BasicBlock {
	branch := branchOf(block)
	if branch == nil {
		return nil
	}
	comparison, ok := branch.Cond.(*ssa.BinOp)
	if !ok || !isError(comparison.X.Type()) {
		return nil
	}
	exit := block.Succs[0]
	if comparison.Op == token.EQL {
		exit = block.Succs[1]
	}
	for queue := []*ssa.BasicBlock{exit}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if slices.ContainsFunc(next.Succs, func(after *ssa.BasicBlock) bool { return !exit.Dominates(after) }) {
			return nil
		}
		end, returns := next.Instrs[len(next.Instrs)-1].(*ssa.Return)
		if returns && (len(end.Results) == 0 || !isSureError(end.Results[len(end.Results)-1], comparison.X)) {
			return nil
		}
		queue = append(queue, next.Dominees()...)
	}
	return exit
}

// isSureError reports whether a result is the error that was met, or a new one.
func isSureError(result, met ssa.Value) bool {
	switch result := result.(type) {
	case *ssa.MakeInterface:
		return isError(result.Type())
	case *ssa.Call:
		if callee := result.Call.StaticCallee(); callee != nil && callee.Pkg != nil {
			if name := callee.Pkg.Pkg.Name(); name == "fmt" || name == "errors" {
				return isError(result.Type())
			}
		}
	case *ssa.UnOp:
		// A function that defers a call returns through a variable.
		block := result.Block().Instrs
		for _, instruction := range slices.Backward(block[:slices.Index(block, ssa.Instruction(result))]) {
			if store, ok := instruction.(*ssa.Store); ok && store.Addr == result.X {
				return isSureError(store.Val, met)
			}
		}
		return isError(result.Type())
	}
	return result == met
}

// returnsErrorsTo reports whether each call between a frame and an event around it passes an error on.
func (f *frame) returnsErrorsTo(within *Event) bool {
	for call := f.caller; call != nil && call != within; call = call.frame.caller {
		if result, ok := call.Instruction.(*ssa.Call); !ok || !call.frame.shape.isPassedOn(result) {
			return false
		}
	}
	return true
}

// isPassedOn reports whether an error, or that among a call's results, is returned by the function that gets it.
func (s *shape) isPassedOn(v ssa.Value) bool {
	return slices.ContainsFunc(*v.Referrers(), func(use ssa.Instruction) bool {
		switch use := use.(type) {
		case *ssa.Extract:
			return isError(use.Type()) && s.isPassedOn(use)
		case *ssa.BinOp:
			return s.exits[use.Block().Index] != nil
		case *ssa.Return, *ssa.Store, *ssa.Phi:
			return true
		}
		return false
	})
}
