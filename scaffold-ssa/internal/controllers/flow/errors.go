package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// This file tracks errors: where each is made, and whether the function that gets one returns it.

// asErrorSite makes e the error site of v, if t is the type error.
func (e *Event) asErrorSite(v Value, t types.Type) Value {
	if isError(t) {
		v.ErrorSites = []*Event{e}
	}
	return v
}

// withErrorSites adds error sites to the result of a call that is not interpreted. A callee that is given an error is
// assumed to wrap or test it, like fmt.Errorf or errors.Is. Any other callee makes its own error.
func (c *Call) withErrorSites(result Value) Value {
	takesErrorSites := func(t types.Type) bool { return isError(t) || isBool(t) }
	if !c.hasResult(takesErrorSites) {
		return result
	}
	var given Value
	for _, arg := range c.Args {
		given = given.Or(Value{ErrorSites: arg.ErrorSites})
		if _, isList := arg.Type.Underlying().(*types.Slice); isList && c.Signature.Variadic() {
			given = given.Or(Value{ErrorSites: c.Load(c.Items(arg.Cells), arg.Type).ErrorSites})
		}
	}
	complete := func(v Value, t types.Type) Value {
		if len(given.ErrorSites) > 0 && takesErrorSites(t) {
			return v.Or(given)
		}
		return c.asErrorSite(v, t)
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

// errorExit returns the branch that a block takes when err != nil, if that branch always returns an error. Otherwise it
// returns nil.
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

// isSureError reports whether a returned value is the error that was tested, or a newly made one.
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
		// In a function with a defer, go/ssa returns the results through variables.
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

// returnsErrorsTo reports whether an error from this frame is returned by each of its callers, up to the call within.
func (f *frame) returnsErrorsTo(within *Event) bool {
	for call := f.caller; call != nil && call != within; call = call.frame.caller {
		if result, ok := call.Instruction.(*ssa.Call); !ok || !call.frame.cfg.isPassedOn(result) {
			return false
		}
	}
	return true
}

// isPassedOn reports whether the function returns the error v, or the error in the tuple v.
func (g *cfg) isPassedOn(v ssa.Value) bool {
	return slices.ContainsFunc(*v.Referrers(), func(use ssa.Instruction) bool {
		switch use := use.(type) {
		case *ssa.Extract:
			return isError(use.Type()) && g.isPassedOn(use)
		case *ssa.BinOp:
			return g.exits[use.Block().Index] != nil
		case *ssa.Return, *ssa.Store, *ssa.Phi:
			return true
		}
		return false
	})
}
