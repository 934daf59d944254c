package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// Call is one that a [Model] may stand in for.
type Call struct {
	*Event
	// Callee is a function, a method, or a library's variable that holds a function. [Model.Skipped] may get none.
	Callee    types.Object
	Signature *types.Signature
	// Receiver has no type for a function.
	Receiver Argument
	Args     []Argument
	// HasSource says that it leads to the program's own code.
	HasSource bool

	walker *walker
}

// Argument is a value, with the type that the source gives it before it goes into an interface.
type Argument struct {
	Value
	Type types.Type
}

// The limits keep the time in proportion to the size of the program.
const (
	mostDepth = 40
	// mostBlocks is how much of one function is gone through under one entry point, over all of its calls.
	mostBlocks = 10000
)

// target is a function that a call may go to, with its receiver.
type target struct {
	*closure
	receiver []Value
}

func (a *activation) call(e *Event, common *ssa.CallCommon) Value {
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		return e.builtin(builtin, a.all(common.Args))
	}
	result := a.callFunction(e, common)
	a.done[e.Instruction] = true // only now, since the budget may end it halfway
	return result
}

func (a *activation) callFunction(e *Event, common *ssa.CallCommon) Value {
	c := &Call{Event: e, Signature: common.Signature(), walker: a.walker}
	for _, arg := range common.Args {
		c.Args = append(c.Args, a.argument(arg))
	}
	args := a.all(common.Args)

	var targets []target
	switch callee := common.Value.(type) {
	case *ssa.Function:
		c.Callee = objectOf(callee)
		if callee.Signature.Recv() != nil {
			c.Receiver, c.Args = c.Args[0], c.Args[1:]
		}
	case *ssa.UnOp:
		if global, ok := callee.X.(*ssa.Global); ok && callee.Op == token.MUL {
			a.done[callee] = true
			c.Callee = global.Object()
		}
	}
	if common.IsInvoke() {
		c.Callee = common.Method
		c.Receiver = a.argument(common.Value)
		targets = a.dispatch(c.Receiver.Value, common.Method, a.implementations(common))
	} else {
		for _, f := range a.value(common.Value).closures {
			targets = append(targets, target{closure: f})
		}
	}
	// The packages' variables are set in their own order.
	if callee, ok := common.Value.(*ssa.Function); ok && callee.Synthetic == "package initializer" {
		return Value{}
	}

	c.HasSource = slices.ContainsFunc(targets, a.hasSource)
	if c.Callee != nil {
		if result, isDone := a.model.Call(c); isDone {
			return c.withFailures(result)
		}
	}
	result, isDone := a.enter(e, targets, args)
	if isDone {
		if c.Signature.Results().Len() == 1 {
			return result.result(0)
		}
		return result
	}
	a.model.Skipped(c)
	if c.HasSource {
		return c.withFailures(c.From(Unknown)) // it calls itself, or is over its limit
	}
	return c.withFailures(c.Outside())
}

func (a *activation) argument(v ssa.Value) Argument {
	if boxing, ok := v.(*ssa.MakeInterface); ok {
		return Argument{a.value(v), boxing.X.Type()}
	}
	return Argument{a.value(v), v.Type()}
}

// hasSource is false for a method that a type of the program has from a library's that it embeds.
func (w *walker) hasSource(t target) bool {
	declared := objectOf(t.Function)
	if declared == nil {
		return len(t.Blocks) > 0
	}
	method, ok := declared.(*types.Func)
	return ok && w.FuncValue(method.Origin()) != nil && len(w.FuncValue(method.Origin()).Blocks) > 0
}

// dispatch finds the methods of what an interface holds. Where that is not known, it may be any of the others.
func (w *walker) dispatch(receiver Value, method types.Object, others []*ssa.Function) []target {
	var targets []target
	add := func(f *ssa.Function, c *Cell) {
		if f == nil {
			return
		}
		i := slices.IndexFunc(targets, func(t target) bool { return t.Function == f })
		if i < 0 {
			i = len(targets)
			targets = append(targets, target{&closure{Function: f}, []Value{{}}})
		}
		targets[i].receiver[0] = targets[i].receiver[0].Or(Ref(c))
	}
	cells := receiver.Cells
	if len(cells) == 0 {
		cells = []*Cell{{}}
	}
	for _, c := range cells {
		if c.Type != nil && !types.IsInterface(gotypes.Deref(c.Type)) {
			add(w.method(gotypes.Deref(c.Type), method), c)
			continue
		}
		for _, f := range others {
			add(f, c.View(f.Signature.Recv().Type()))
		}
	}
	return targets
}

// enter goes through the targets that have a body. The result is a tuple.
func (w *walker) enter(call *Event, targets []target, args []Value) (result Value, isDone bool) {
	for _, t := range targets {
		if len(t.Blocks) == 0 || !w.mayEnter(call, t.Function) {
			continue
		}
		w.done[t.made] = true
		a := w.activate(t.Function, call)
		a.isOneOfSeveral = len(targets) > 1
		for i, arg := range slices.Concat(t.receiver, args) {
			if i < len(t.Params) {
				a.values[t.Params[i]] = arg
			}
		}
		for i, binding := range t.bindings {
			a.values[t.FreeVars[i]] = binding
		}
		result = result.Or(a.run())
		isDone = true
	}
	return result, isDone
}

func (w *walker) mayEnter(call *Event, f *ssa.Function) bool {
	for outer := call; outer != nil; outer = outer.frame.caller {
		if outer.frame.function == f {
			return false
		}
	}
	w.blocks[f] += len(f.Blocks)
	if w.blocks[f] <= max(mostBlocks, 10*len(f.Blocks)) && call.frame.depth < mostDepth {
		return true
	}
	if !slices.Contains(w.cut, f) {
		w.cut = append(w.cut, f)
	}
	return false
}

func (e *Event) builtin(f *ssa.Builtin, args []Value) Value {
	switch f.Name() {
	case "append":
		return args[0].Or(args[1])
	case "ssa:wrapnilchk":
		return args[0]
	case "copy":
		e.Add(args[0].Cells, args[1])
	case "delete":
		e.SetEntry(args[0], args[1], Value{})
	case "len", "min", "max":
		var operands Value
		for _, arg := range args {
			operands = operands.Or(arg)
		}
		return e.shallow(operands, types.Typ[types.Int])
	}
	return Value{}
}
