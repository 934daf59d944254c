package flow

import (
	"cmp"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// walker goes through the program.
type walker struct {
	*program
	globals map[*ssa.Global]*Cell
	events  int
	entered map[*ssa.Function]bool
	// blocks counts those that were gone through under the current entry point, by function.
	blocks  map[*ssa.Function]int
	done    map[ssa.Instruction]bool
	cut     []*ssa.Function
	budget  *budget
	overrun *ssa.Function
}

// activation is a frame while it runs.
type activation struct {
	*walker
	*frame
	values map[ssa.Value]Value
	// live has the edges between blocks that a run can take.
	live     map[[2]*ssa.BasicBlock]bool
	deferred []*ssa.Defer
	result   Value
}

func (w *walker) newEvent(f *frame, instruction ssa.Instruction) *Event {
	w.events++
	return &Event{Instruction: instruction, frame: f, number: w.events, budget: w.budget}
}

func (w *walker) activate(f *ssa.Function, caller *Event) *activation {
	if w.shapes[f] == nil {
		w.shapes[f] = newShape(f, w.budget)
	}
	w.entered[f] = true
	called := &frame{function: f, shape: w.shapes[f], caller: caller, conditions: map[*ssa.BasicBlock]condition{}}
	if caller != nil {
		called.depth = caller.frame.depth + 1
	}
	return &activation{walker: w, frame: called, values: map[ssa.Value]Value{}, live: map[[2]*ssa.BasicBlock]bool{}}
}

// start goes through an entry point, of whose parameters nothing is known.
func (w *walker) start(f *ssa.Function) {
	if w.overrun != nil {
		w.budget.grantLittle()
	}
	w.blocks = map[*ssa.Function]int{}
	a := w.activate(f, nil)
	begin := w.newEvent(a.frame, nil)
	for _, parameter := range f.Params {
		a.values[parameter] = begin.unknown(parameter.Type(), parameter.Type().String())
	}
	for _, variable := range f.FreeVars {
		a.values[variable] = begin.unknown(variable.Type(), variable.Name())
	}
	if !w.budget.within(func() { a.run() }) {
		w.overrun = cmp.Or(w.overrun, f)
	}
}

func (e *Event) unknown(t types.Type, name string) Value {
	holder := []*Cell{{Type: t}}
	e.Fill(holder, Unknown, name)
	return e.Load(holder, t)
}

func (a *activation) run() Value {
	for i, block := range a.shape.order {
		isLive := func(from *ssa.BasicBlock) bool { return a.live[[2]*ssa.BasicBlock{from, block}] }
		if i > 0 && !slices.ContainsFunc(block.Preds, isLive) {
			continue
		}
		for _, instruction := range block.Instrs {
			a.budget.takeInstruction()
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

// take follows an edge. One that leads back adds to the loop's variables, for what comes after the loop.
func (a *activation) take(from, to *ssa.BasicBlock) {
	a.live[[2]*ssa.BasicBlock{from, to}] = true
	for _, instruction := range to.Instrs {
		if phi, ok := instruction.(*ssa.Phi); ok {
			a.values[phi] = a.values[phi].Or(a.chosen(phi.Edges[slices.Index(to.Preds, from)], from, to))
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
			return Text(constant.StringVal(v.Value))
		case v.Value.Kind() == constant.Bool:
			return Value{truth: new(constant.BoolVal(v.Value))}
		}
	case *ssa.Function:
		return Value{closures: []*closure{{Function: v}}}
	case *ssa.Global:
		if a.globals[v] == nil {
			a.globals[v] = &Cell{Type: v.Type()}
			if !slices.Contains(a.packages, v.Pkg) {
				a.newEvent(&frame{}, nil).Fill([]*Cell{a.globals[v]}, Unknown, v.String())
			}
		}
		return Ref(a.globals[v])
	}
	return a.values[v]
}

func (a *activation) do(instruction ssa.Instruction) {
	e := a.newEvent(a.frame, instruction)
	block := instruction.Block()
	switch i := instruction.(type) {
	case *ssa.Phi: // take has set it
	case *ssa.Jump:
		a.take(block, block.Succs[0])
	case *ssa.If:
		condition := a.conditionOf(i.Cond)
		a.conditions[block] = condition
		for branch, truth := range []bool{true, false} {
			if condition.truth == nil || *condition.truth == truth {
				a.take(block, block.Succs[branch])
			}
		}
	case *ssa.Return:
		var results Value
		for _, result := range i.Results {
			results.tuple = append(results.tuple, a.chosen(result, block, nil))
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

func (a *activation) evaluate(e *Event, v ssa.Value) Value {
	switch v := v.(type) {
	case *ssa.Alloc, *ssa.MakeMap, *ssa.MakeSlice, *ssa.MakeChan:
		return Ref(&Cell{Type: v.Type()})
	case *ssa.MakeClosure:
		return Value{closures: []*closure{{v.Fn.(*ssa.Function), a.all(v.Bindings), v}}}
	case *ssa.MakeInterface:
		return e.failing(e.box(a.value(v.X), v.X.Type()), v.Type())
	case *ssa.TypeAssert:
		return e.assert(a.value(v.X), v.AssertedType, v.CommaOk)
	case *ssa.FieldAddr:
		return Ref(a.Fields(a.value(v.X).Cells, v.X.Type(), v.Field)...)
	case *ssa.Field:
		return e.Load(a.Fields(a.value(v.X).Cells, v.X.Type(), v.Field), v.Type())
	case *ssa.IndexAddr:
		return Ref(a.indexed(e, v.X, v.Index, v.Type().(*types.Pointer).Elem())...)
	case *ssa.Index:
		return e.Load(a.indexed(e, v.X, v.Index, v.Type()), v.Type())
	case *ssa.Lookup:
		return e.lookUp(a.value(v.X), a.value(v.Index), v.X.Type(), v.CommaOk)
	case *ssa.Next:
		over := v.Iter.(*ssa.Range).X
		found := e.lookUp(a.value(over), Value{}, over.Type(), true)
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
		return e.shallow(x.Or(y), v.Type())
	case *ssa.Convert:
		x := a.value(v.X)
		if len(x.Cells) > 0 && isScalar(v.Type()) {
			return x.Or(e.Gather(x)) // bytes become a string
		}
		return x
	case *ssa.Slice, *ssa.ChangeType, *ssa.ChangeInterface, *ssa.MultiConvert:
		return a.value(*v.(ssa.Instruction).Operands(nil)[0])
	}
	return Value{}
}

// indexed takes an item that is picked at random for a random value, as a password's letters are.
func (a *activation) indexed(e *Event, list, index ssa.Value, t types.Type) []*Cell {
	items := e.items(a.value(list), index, t)
	for _, s := range a.value(index).Sources {
		if s.Origin == Chance {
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
	case v.Op == token.MUL && isGlobal:
		return e.failing(e.Load(x.Cells, v.Type()), v.Type())
	case v.Op == token.MUL:
		return e.Load(x.Cells, v.Type())
	case v.Op == token.ARROW && !v.CommaOk:
		return e.Load(entries(x, Value{}, v.Type()), v.Type())
	case x.truth != nil:
		return Value{truth: new(!*x.truth)}
	}
	return x.computed()
}

// shallow is what an operator makes of its operands. A bool does not carry the time of day on.
func (e *Event) shallow(operands Value, result types.Type) Value {
	made := operands.Or(e.Scalar(operands.Cells)).computed()
	return withoutPassing(made, result)
}

func withoutPassing(v Value, t types.Type) Value {
	if isBool(t) {
		v.Sources = slices.DeleteFunc(slices.Clone(v.Sources), func(s Source) bool { return s.Origin == Clock })
	}
	return v
}

// Fields lists the cells of a struct's field, by its index.
func (w *walker) Fields(structs []*Cell, t types.Type, index int) []*Cell {
	owner, ok := gotypes.Deref(t).Underlying().(*types.Struct)
	if !ok {
		return nil // it is a type parameter
	}
	field := owner.Field(index)
	tag, isTagged := reflect.StructTag(owner.Tag(index)).Lookup("json")
	name, _, _ := strings.Cut(tag, ",")
	if name == "-" {
		name = ""
	}
	step := Step{Name: cmp.Or(name, field.Name())}
	step.IsInline = name == "" && ((isTagged && field.Embedded()) || w.model.IsInline(field))
	cells := make([]*Cell, len(structs))
	for i, c := range structs {
		cells[i] = c.Child(step, field.Type())
	}
	return cells
}
