package flow

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// condition is what an If tests.
type condition struct {
	Value
	// Tested is the x of a test for emptiness, such as x == nil, len(x) > 0 or x.IsZero(). Otherwise it is nil.
	Tested *Value
	// emptyIf is the value that the condition has when x is empty.
	emptyIf bool
	// IsTypeTest marks a case of a type switch, or the ok of a type assertion.
	IsTypeTest bool
}

// Guard is a condition that decides whether an event happens.
type Guard struct {
	condition
	// Holds is true if the event is on the condition's true branch.
	Holds  bool
	IsLoop bool
	// IsErrorExit marks a check like if err != nil { return err }, whose error the callers return too.
	IsErrorExit bool
	// block is the block that ends in the If.
	block *ssa.BasicBlock
	frame *frame
	// isOnlyWay is false if the event can also be reached around this guard, as with each half of a || b.
	isOnlyWay bool
}

// LeadsIfEmpty reports whether the event is on the branch that is taken when Tested is nil or empty.
func (g Guard) LeadsIfEmpty() bool { return g.Tested != nil && g.Holds == g.emptyIf }

// NeedsEmpty reports whether the event happens only when Tested is nil or empty.
func (g Guard) NeedsEmpty() bool { return g.LeadsIfEmpty() && g.isOnlyWay }

// Guards lists the event's guards inside the call within, or in its whole call stack if that is nil. It leaves out the
// error exits.
func (e *Event) Guards(within *Event) []Guard {
	return e.guards(within, false)
}

// GuardsApartFrom lists the guards of e that other does not share, error exits included.
func (e *Event) GuardsApartFrom(other *Event) []Guard {
	// The frames that both events share have the same guards, and need no search.
	var shared *Event
	if a, _ := inCommonFrame(e, other); a != nil {
		shared = a.frame.caller
	}
	type branch struct {
		frame *frame
		block *ssa.BasicBlock
		holds bool
	}
	isShared := map[branch]bool{}
	for _, g := range other.guards(shared, true) {
		isShared[branch{g.frame, g.block, g.Holds}] = true
	}
	return slices.DeleteFunc(e.guards(shared, true), func(g Guard) bool {
		return isShared[branch{g.frame, g.block, g.Holds}]
	})
}

func (e *Event) guards(within *Event, withErrorExits bool) []Guard {
	var guards []Guard
	for inner := e; inner != nil && inner != within; inner = inner.frame.caller {
		f := inner.frame
		// An error check only counts as an exit if the callers return the error too.
		isPassedOn := f.returnsErrorsTo(within)
		blocks := f.cfg.guards(inner.block(), withErrorExits || !isPassedOn)
		e.budget.spend(4 * len(blocks))
		for _, block := range blocks {
			holds := f.cfg.leads(block, block.Succs[0], inner.block())
			otherwise := f.cfg.leads(block, block.Succs[1], inner.block())
			guards = append(guards, Guard{
				condition:   f.conditions[block],
				Holds:       holds,
				isOnlyWay:   holds != otherwise && block.Dominates(inner.block()),
				IsLoop:      isLoopHead(block),
				IsErrorExit: f.cfg.isErrorExit(block, inner.block()) && isPassedOn,
				block:       block,
				frame:       f,
			})
		}
	}
	return guards
}

func (a *activation) conditionOf(v ssa.Value) condition {
	c := condition{Value: a.value(v)}
	switch v := v.(type) {
	case *ssa.Extract:
		_, c.IsTypeTest = v.Tuple.(*ssa.TypeAssert)
	case *ssa.Call:
		if callee := v.Call.StaticCallee(); callee != nil && callee.Name() == "IsZero" && len(v.Call.Args) == 1 {
			c.Tested, c.emptyIf = new(a.value(v.Call.Args[0])), true
		}
	case *ssa.BinOp:
		if isZero(v.Y) && (v.Op == token.EQL || v.Op == token.NEQ || v.Op == token.GTR) {
			c.Tested, c.emptyIf = new(a.value(withoutLen(v.X))), v.Op == token.EQL
		}
	}
	return c
}

func isZero(v ssa.Value) bool {
	c, isConstant := v.(*ssa.Const)
	return isConstant && (c.Value == nil || c.Value.ExactString() == `""` || c.Value.ExactString() == "0")
}

func withoutLen(v ssa.Value) ssa.Value {
	if call, ok := v.(*ssa.Call); ok && call.Call.Value.Name() == "len" {
		return call.Call.Args[0]
	}
	return v
}

// outgoing returns a value that one block passes to the next, or that it returns if to is nil.
//
// A literal true or false takes on the error sites and Server sources of the conditions that selected it. So in if
// pod.Ready { return true }, the result derives from the pod.
func (a *activation) outgoing(v ssa.Value, from, to *ssa.BasicBlock) Value {
	value := a.value(v)
	if _, isConstant := v.(*ssa.Const); !isConstant || !isBool(v.Type()) {
		return value
	}
	deciding := []*ssa.BasicBlock{from}
	for _, guard := range a.cfg.guards(from, false) {
		if to == nil || !slices.Contains(a.cfg.guards(to, true), guard) {
			deciding = append(deciding, guard)
		}
	}
	for _, block := range deciding {
		isOther := func(s Source) bool { return s.Origin != Server }
		read := slices.DeleteFunc(slices.Clone(a.conditions[block].Sources), isOther)
		value = value.Or(Value{Sources: read, ErrorSites: a.conditions[block].ErrorSites})
	}
	return value.computed()
}
