package flow

import (
	"cmp"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// interpreter holds the state of a run.
type interpreter struct {
	*program
	globals map[*ssa.Global]*Cell
	events  int
	// cfgs has the graph of each function that was entered.
	cfgs map[*ssa.Function]*cfg
	// blocks counts, by function, the blocks that were interpreted under the current entry point.
	blocks map[*ssa.Function]int
	// reached has the references to wanted functions that were interpreted. The others go into [Gaps].
	reached map[ssa.Instruction]bool
	budget  *budget
	gaps    Gaps
}

// activation is a frame with the state that is only needed until its function returns.
type activation struct {
	*interpreter
	*frame
	values map[ssa.Value]Value
	// live holds the control-flow edges that an execution can take.
	live     map[edge]bool
	deferred []*ssa.Defer
	result   Value
}

type edge struct{ from, to *ssa.BasicBlock }

func (in *interpreter) newEvent(f *frame, instruction ssa.Instruction) *Event {
	in.events++
	return &Event{Instruction: instruction, frame: f, number: in.events, budget: in.budget}
}

func (in *interpreter) activate(f *ssa.Function, caller *Event) *activation {
	if in.cfgs[f] == nil {
		in.cfgs[f] = newCFG(f, in.budget)
	}
	called := &frame{function: f, cfg: in.cfgs[f], caller: caller, conditions: map[*ssa.BasicBlock]condition{}}
	if caller != nil {
		called.depth = caller.frame.depth + 1
	}
	return &activation{interpreter: in, frame: called, values: map[ssa.Value]Value{}, live: map[edge]bool{}}
}

// start interprets an entry point, with an unknown input for each parameter.
func (in *interpreter) start(f *ssa.Function) {
	if in.gaps.OverBudget != nil {
		// The budget is spent, so give each entry point that is left just enough to list its own calls.
		in.budget.granted = in.budget.spent + 100*stepsPerInstruction
	}
	in.blocks = map[*ssa.Function]int{}
	a := in.activate(f, nil)
	begin := in.newEvent(a.frame, nil)
	for _, parameter := range f.Params {
		a.values[parameter] = begin.unknown(parameter.Type(), parameter.Type().String())
	}
	for _, variable := range f.FreeVars {
		a.values[variable] = begin.unknown(variable.Type(), variable.Name())
	}
	if !in.budget.within(func() { a.run() }) {
		in.gaps.OverBudget = cmp.Or(in.gaps.OverBudget, f)
	}
}

func (e *Event) unknown(t types.Type, name string) Value {
	holder := []*Cell{{Type: t}}
	e.AddInput(holder, Unknown, name)
	return e.Load(holder, t)
}

// run interprets each reachable block once, and then the deferred calls. It returns the results as a tuple.
func (a *activation) run() Value {
	for i, block := range a.cfg.order {
		isLive := func(from *ssa.BasicBlock) bool { return a.live[edge{from, block}] }
		if i > 0 && !slices.ContainsFunc(block.Preds, isLive) {
			continue
		}
		for _, instruction := range block.Instrs {
			a.budget.accountForInstruction()
			a.do(instruction)
		}
	}
	for _, call := range slices.Backward(a.deferred) {
		e := a.newEvent(a.frame, call)
		e.isDeferred = true
		a.call(e, call.Common())
	}
	return a.result
}

// take marks an edge as live, and joins its values into the target's φ-nodes. A back edge does so too: the loop's body
// is not interpreted again, but the code after the loop sees the values.
func (a *activation) take(from, to *ssa.BasicBlock) {
	a.live[edge{from, to}] = true
	for _, instruction := range to.Instrs {
		if phi, ok := instruction.(*ssa.Phi); ok {
			a.values[phi] = a.values[phi].Or(a.outgoing(phi.Edges[slices.Index(to.Preds, from)], from, to))
		}
	}
}

func (a *activation) value(v ssa.Value) Value {
	switch v := v.(type) {
	case *ssa.Const:
		switch {
		case v.Value == nil:
			return Value{}
		case v.Value.Kind() == constant.String:
			return String(constant.StringVal(v.Value))
		case v.Value.Kind() == constant.Bool:
			return Value{constBool: new(constant.BoolVal(v.Value))}
		}
	case *ssa.Function:
		return Value{closures: []*closure{{Function: v}}}
	case *ssa.Global:
		if a.globals[v] == nil {
			a.globals[v] = &Cell{Type: v.Type()}
			if !slices.Contains(a.packages, v.Pkg) {
				// A library's variable is set before any function runs, so the event belongs to an empty frame.
				a.newEvent(&frame{}, nil).AddInput([]*Cell{a.globals[v]}, Unknown, v.String())
			}
		}
		return Ref(a.globals[v])
	}
	return a.values[v]
}

// do interprets one instruction: its effect on control flow and memory, and its value if it has one.
func (a *activation) do(instruction ssa.Instruction) {
	e := a.newEvent(a.frame, instruction)
	block := instruction.Block()
	switch i := instruction.(type) {
	case *ssa.Phi: // take has set its value
	case *ssa.Jump:
		a.take(block, block.Succs[0])
	case *ssa.If:
		condition := a.conditionOf(i.Cond)
		a.conditions[block] = condition
		for branch, outcome := range []bool{true, false} {
			if condition.constBool == nil || *condition.constBool == outcome {
				a.take(block, block.Succs[branch])
			}
		}
	case *ssa.Return:
		var results Value
		for _, result := range i.Results {
			results.tuple = append(results.tuple, a.outgoing(result, block, nil))
		}
		a.result = a.result.Or(results)
	case *ssa.Store:
		e.assign(a.value(i.Addr).Cells, a.value(i.Val), i.Val.Type())
	case *ssa.MapUpdate:
		e.assign(entries(a.value(i.Map), a.value(i.Key), i.Value.Type()), a.value(i.Value), i.Value.Type())
	case *ssa.Send:
		e.Add(entries(a.value(i.Chan), Value{}, i.X.Type()), a.value(i.X))
	case *ssa.Defer:
		a.deferred = append(a.deferred, i)
	case *ssa.Go:
		a.call(e, i.Common())
	case *ssa.Call:
		a.values[i] = a.call(e, i.Common())
	case ssa.Value:
		a.values[i] = a.evaluate(e, i)
	}
}

func (a *activation) all(operands []ssa.Value) []Value {
	values := make([]Value, len(operands))
	for i, operand := range operands {
		values[i] = a.value(operand)
	}
	return values
}

// assign stores a value as Go's assignment does. An entry with an unknown key may be a different one each time, so it
// keeps its earlier values.
func (e *Event) assign(cells []*Cell, v Value, t types.Type) {
	switch {
	case isAggregate(t):
		e.Copy(cells, v.Cells)
	case len(cells) == 1 && cells[0].Step.Name == AnyKey:
		e.Add(cells, v)
	default:
		e.Set(cells, v)
	}
}

// evaluate returns the value of an instruction that is an expression. The empty Value stands for "nothing is known".
func (a *activation) evaluate(e *Event, v ssa.Value) Value {
	switch v := v.(type) {
	case *ssa.Alloc, *ssa.MakeMap, *ssa.MakeSlice, *ssa.MakeChan:
		return Ref(&Cell{Type: v.Type()})
	case *ssa.MakeClosure:
		return Value{closures: []*closure{{v.Fn.(*ssa.Function), a.all(v.Bindings), v}}}
	case *ssa.MakeInterface:
		return e.asErrorSite(e.box(a.value(v.X), v.X.Type()), v.Type())
	case *ssa.TypeAssert:
		return e.assert(a.value(v.X), v.AssertedType, v.CommaOk)
	case *ssa.FieldAddr:
		return Ref(a.fieldCells(a.value(v.X).Cells, v.X.Type(), v.Field)...)
	case *ssa.Field:
		return e.Load(a.fieldCells(a.value(v.X).Cells, v.X.Type(), v.Field), v.Type())
	case *ssa.IndexAddr:
		return Ref(a.indexed(e, v.X, v.Index, v.Type().(*types.Pointer).Elem())...)
	case *ssa.Index:
		return e.Load(a.indexed(e, v.X, v.Index, v.Type()), v.Type())
	case *ssa.Lookup:
		return e.lookUp(a.value(v.X), a.value(v.Index), v.X.Type(), v.CommaOk)
	case *ssa.Next:
		over := v.Iter.(*ssa.Range).X
		found := e.lookUp(a.value(over), Value{}, over.Type(), true)
		// The tuple of a range is (ok, key, value).
		return Value{tuple: []Value{found.result(1), e.keys(a.value(over)), found.result(0)}}
	case *ssa.Extract:
		return a.value(v.Tuple).result(v.Index)
	case *ssa.UnOp:
		return a.unary(e, v)
	case *ssa.BinOp:
		x, y := a.value(v.X), a.value(v.Y)
		if v.Op == token.ADD {
			return concat(x, y)
		}
		return e.operatorResult(x.Or(y), v.Type())
	case *ssa.Convert:
		x := a.value(v.X)
		if len(x.Cells) > 0 && isScalar(v.Type()) {
			return x.Or(e.Derive(x)) // bytes become a string
		}
		return x
	case *ssa.Slice, *ssa.ChangeType, *ssa.ChangeInterface, *ssa.MultiConvert:
		return a.value(*v.(ssa.Instruction).Operands(nil)[0])
	}
	return Value{}
}

// indexed lists the cells of list[index]. A random index makes the item random too, as when the letters of a password
// are picked.
func (a *activation) indexed(e *Event, list, index ssa.Value, t types.Type) []*Cell {
	items := e.items(a.value(list), index, t)
	for _, s := range a.value(index).Sources {
		if s.Origin == Random {
			picked := []*Cell{{Type: t}}
			e.Set(picked, Value{Sources: []Source{s}})
			return append(picked, items...)
		}
	}
	return items
}

func (a *activation) unary(e *Event, v *ssa.UnOp) Value {
	x := a.value(v.X)
	_, isGlobal := v.X.(*ssa.Global)
	switch {
	case v.Op == token.MUL && isGlobal: // a sentinel such as ErrNotFound, which starts an error where it is read
		return e.asErrorSite(e.Load(x.Cells, v.Type()), v.Type())
	case v.Op == token.MUL:
		return e.Load(x.Cells, v.Type())
	case v.Op == token.ARROW && !v.CommaOk:
		return e.Load(entries(x, Value{}, v.Type()), v.Type())
	case x.constBool != nil: // the only operator on a bool is !
		return Value{constBool: new(!*x.constBool)}
	}
	return x.computed()
}

// operatorResult returns the result of an operator. It reads what the operands refer to, but not their fields.
func (e *Event) operatorResult(operands Value, result types.Type) Value {
	made := operands.Or(e.Scalar(operands.Cells)).computed()
	return withoutClockIfBool(made, result)
}

// withoutClockIfBool drops the clock from the sources of a bool. Unlike a time, now.After(deadline) does not
// change in every reconcile.
func withoutClockIfBool(v Value, t types.Type) Value {
	if isBool(t) {
		v.Sources = slices.DeleteFunc(slices.Clone(v.Sources), func(s Source) bool { return s.Origin == Clock })
	}
	return v
}

// fieldCells returns the cell of a field in each of some structs of type t.
func (in *interpreter) fieldCells(structs []*Cell, t types.Type, index int) []*Cell {
	t = gotypes.Deref(t)
	if in.fields[t] == nil {
		in.fields[t] = gotypes.Fields(t)
	}
	if in.fields[t] == nil {
		return nil // t is a type parameter
	}
	field := in.fields[t][index]
	step := Step{Name: field.JSONName}
	if step.Name == "" || step.Name == "-" {
		// Without a json tag, an embedded field is an ordinary part of the program, such as a reconciler's client.
		hasTag := field.Tagged || field.Hidden
		step = Step{Name: field.Name(), IsInline: (hasTag && field.Embedded()) || in.model.IsInline(field.Var)}
	}
	cells := make([]*Cell, len(structs))
	for i, c := range structs {
		cells[i] = c.Child(step, field.Type())
	}
	return cells
}
