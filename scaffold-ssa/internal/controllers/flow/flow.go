// Package flow is a data-flow analysis of Go programs: it follows values across functions and packages, and tells what
// a variable may hold at a given call. It must not know Kubernetes: a [Model] says what library calls do.
//
// # Method
//
// [Run] is an abstract interpreter of go/ssa. It executes each entry point once, into every call and down both sides of
// every branch, with a [Value] (all that an expression may be) in place of each real value.
//
//   - Memory is a tree of [Cell]s, with a child for each field, map entry or list item.
//   - An executed instruction is an [Event], which knows its call stack. A function is interpreted again for each call
//     of it, so a wrapper is seen with each caller's own arguments.
//   - There is one memory for all branches, and nothing in it is overwritten. An assignment appends a [Store] to its
//     cell. A read picks the stores that can reach its event in the control-flow graph, and skips those that a later
//     one is sure to have replaced. So cells are read through an event, even after the run has ended.
//   - Data from outside the program is an [Input]. A value lists the inputs that it derives from as its [Source]s.
//
// For example:
//
//	p := &Pod{}         // a new cell
//	get(p)              // the Model adds an input to the cell
//	p.Name = "a"        // store 1, in the child "name"
//	if p.Spec.Paused {
//		p.Name = "b"    // store 2, under a Guard whose source has the path .spec.paused
//	}
//	update(p)           // the Model reads "name" at this event, and finds "a" or "b"
//
// # Limits
//
// The result is an approximation. A loop's body is interpreted once, not to a fixed point, and a recursive call is not
// entered. A budget bounds the time and the memory of a run. [Gaps] reports what was missed. A value that is
// received in a select, or with v, ok := <-ch, is not followed.
//
// In this package ssa is go/ssa, static single assignment form, and has nothing to do with Server-Side Apply.
package flow

import (
	"context"
	"go/types"
	"slices"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
)

// Model tells the interpreter what library calls do, and collects what its owner wants to know.
type Model interface {
	// Wants reports whether the model is looking for calls of a function. Only code that can reach such a call is an
	// entry point.
	Wants(callee types.Object) bool
	// Call may handle a call itself, as a stub. If isDone is false, the callee's source is interpreted. If there is no
	// source, the result is assumed to derive from the arguments.
	Call(call *Call) (result Value, isDone bool)
	// Skipped is told of each call that was neither stubbed nor interpreted.
	Skipped(call *Call)
	// IsInline reports whether a field that has no JSON name should count as inline, like an embedded struct.
	IsInline(field *types.Var) bool
}

// Gaps lists what a run has missed.
type Gaps struct {
	// Unreached are the references to wanted functions that no entry point has reached.
	Unreached []Reference
	// Truncated are the functions that were called too often, or too deep in the stack, to interpret every call.
	Truncated []*ssa.Function
	// OverBudget is the entry point in which the budget ran out, or nil. If it is set, any value may be incomplete.
	OverBudget *ssa.Function
}

// Reference is an instruction that calls a function, or uses it as a value.
type Reference struct {
	ssa.Instruction
	Callee types.Object
}

// Run interprets packages, which must come from one load and have no type errors. Its only error is that of ctx.
func Run(ctx context.Context, loaded []*packages.Package, model Model) (Gaps, error) {
	p := newProgram(loaded, model)
	in := &interpreter{program: p, globals: map[*ssa.Global]*Cell{}, reached: map[ssa.Instruction]bool{}}
	in.cfgs = map[*ssa.Function]*cfg{}
	in.budget = &budget{ctx: ctx, granted: initialSteps}
	for _, pkg := range p.packages {
		in.start(pkg.Func("init"))
	}
	// Start with the functions that the program itself never calls. Any that are still not entered after that are in a
	// cycle, or are only called through a function value.
	for _, mayHaveCallers := range []bool{false, true} {
		for _, f := range p.entryPoints {
			if in.cfgs[f] == nil && (mayHaveCallers || len(p.callers[f]) == 0) {
				in.start(f)
			}
		}
	}
	in.gaps.Unreached = slices.DeleteFunc(p.references, func(m Reference) bool { return in.reached[m.Instruction] })
	return in.gaps, ctx.Err()
}
