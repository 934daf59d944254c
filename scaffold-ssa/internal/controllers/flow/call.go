package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// Call is a call that is offered to the [Model].
type Call struct {
	*Event
	// Callee is a function, a method, or a package's variable that holds a function. For any other function value it is
	// nil, and only [Model.Skipped] sees the call.
	Callee    types.Object
	Signature *types.Signature
	// Receiver has a nil Type unless the callee is a method.
	Receiver Argument
	Args     []Argument
	// HasSource reports whether the call may go to code in the loaded packages.
	HasSource bool

	interpreter *interpreter
}

// Argument is a value with its static type, from before any conversion to the parameter's interface type.
type Argument struct {
	Value
	Type types.Type
}

// These limits keep the time of a run proportional to the size of the program.
const (
	maxDepth = 40
	// maxBlocks is how many blocks of one function are interpreted under one entry point, summed over its calls.
	maxBlocks = 10000
)

// target is a possible callee. For a call through an interface, receiver has one value.
type target struct {
	*closure
	receiver []Value
}

func (a *activation) call(e *Event, common *ssa.CallCommon) Value {
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		return e.builtin(builtin, a.all(common.Args))
	}
	result := a.callFunction(e, common)
	a.reached[e.Instruction] = true // not earlier, since the budget may run out inside the call
	return result
}

// callFunction offers a call to the model, or else interprets its callees, or else guesses its result.
func (a *activation) callFunction(e *Event, common *ssa.CallCommon) Value {
	c := &Call{Event: e, Signature: common.Signature(), interpreter: a.interpreter}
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
			a.reached[callee] = true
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
	// Run starts each package's initialiser itself.
	if callee, ok := common.Value.(*ssa.Function); ok && callee.Synthetic == "package initializer" {
		return Value{}
	}

	c.HasSource = slices.ContainsFunc(targets, a.hasSource)
	if c.Callee != nil {
		if result, isDone := a.model.Call(c); isDone {
			return c.withErrorSites(result)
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
		return c.withErrorSites(c.FromInput(Unknown)) // it is recursive, or over a limit
	}
	return c.withErrorSites(c.external())
}

func (a *activation) argument(v ssa.Value) Argument {
	if boxing, ok := v.(*ssa.MakeInterface); ok {
		return Argument{a.value(v), boxing.X.Type()}
	}
	return Argument{a.value(v), v.Type()}
}

// hasSource reports whether the target is declared in the loaded packages. The wrapper that go/ssa makes for a method
// promoted from a library's type has a body, but does not count.
func (in *interpreter) hasSource(t target) bool {
	declared := objectOf(t.Function)
	if declared == nil {
		return len(t.Blocks) > 0
	}
	method, ok := declared.(*types.Func)
	return ok && in.FuncValue(method.Origin()) != nil && len(in.FuncValue(method.Origin()).Blocks) > 0
}

// dispatch lists the targets of a call through an interface. Where the receiver's dynamic type is not known, each of
// others is a target.
func (in *interpreter) dispatch(receiver Value, method types.Object, others []*ssa.Function) []target {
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
		if c.HasConcreteType() {
			add(in.method(gotypes.Deref(c.Type), method), c)
			continue
		}
		for _, f := range others {
			add(f, c.View(f.Signature.Recv().Type()))
		}
	}
	return targets
}

// enter interprets the targets that have a body, and joins their results in a tuple. isDone is false if it could enter
// none.
func (in *interpreter) enter(call *Event, targets []target, args []Value) (result Value, isDone bool) {
	for _, t := range targets {
		if len(t.Blocks) == 0 || !in.mayEnter(call, t.Function) {
			continue
		}
		in.reached[t.made] = true
		a := in.activate(t.Function, call)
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

// mayEnter refuses a recursive call, and a call that is over the limits.
func (in *interpreter) mayEnter(call *Event, f *ssa.Function) bool {
	for outer := call; outer != nil; outer = outer.frame.caller {
		if outer.frame.function == f {
			return false
		}
	}
	in.blocks[f] += len(f.Blocks)
	if in.blocks[f] <= max(maxBlocks, 10*len(f.Blocks)) && call.frame.depth < maxDepth {
		return true
	}
	if !slices.Contains(in.gaps.Truncated, f) {
		in.gaps.Truncated = append(in.gaps.Truncated, f)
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
		return e.operatorResult(operands, types.Typ[types.Int])
	}
	return Value{}
}
