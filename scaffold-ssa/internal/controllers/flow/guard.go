package flow

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// This file has the conditions under which an event happens.

// condition is what a block branches on.
type condition struct {
	Value
	// Tested is what it compares with nil, or with being empty. emptyIf is its value if that is so.
	Tested  *Value
	emptyIf bool
	// IsTypeTest marks that of a type switch or a type assertion.
	IsTypeTest bool
}

// Guard is a condition that decides whether an event happens.
type Guard struct {
	condition
	// Holds says that the event needs it to be true.
	Holds  bool
	IsLoop bool
	// IsErrorExit marks a check for an error, which the calls around it return if there is one.
	IsErrorExit bool
	// block is the one that branches.
	block *ssa.BasicBlock
	frame *frame
	// isOnlyWay is false for one that a run can get around, as for each half of a || b.
	isOnlyWay bool
}

// LeadsIfEmpty reports whether the branch that leads to the event is that for nil or empty.
func (g Guard) LeadsIfEmpty() bool { return g.Tested != nil && g.Holds == g.emptyIf }

// NeedsEmpty adds to [Guard.LeadsIfEmpty] that there is no other way to the event.
func (g Guard) NeedsEmpty() bool { return g.LeadsIfEmpty() && g.isOnlyWay }

// Guards lists those in the calls that lie within an event, or with nil, all. It leaves out the error exits.
func (e *Event) Guards(within *Event) []Guard {
	return e.guards(within, false)
}

// GuardsApartFrom lists those that the other event does not have, with the error exits.
func (e *Event) GuardsApartFrom(other *Event) []Guard {
	// Those of the calls around both are the same.
	var shared *Event
	if a, _ := meet(e, other); a != nil {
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
		// A check for an error is an exit only if the calls around it pass the error on.
		isPassedOn := f.returnsErrorsTo(within)
		blocks := f.shape.guards(inner.block(), withErrorExits || !isPassedOn)
		e.budget.spend(4 * len(blocks))
		for _, block := range blocks {
			holds := f.shape.leads(block, block.Succs[0], inner.block())
			otherwise := f.shape.leads(block, block.Succs[1], inner.block())
			guards = append(guards, Guard{
				condition:   f.conditions[block],
				Holds:       holds,
				isOnlyWay:   holds != otherwise && block.Dominates(inner.block()),
				IsLoop:      isLoopHead(block),
				IsErrorExit: f.shape.isErrorExit(block, inner.block()) && isPassedOn,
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
		if zero, ok := v.Y.(*ssa.Const); ok && isZero(zero) && slices.Contains(emptyTests, v.Op) {
			c.Tested, c.emptyIf = new(a.value(withoutLen(v.X))), v.Op == token.EQL
		}
	}
	return c
}

var emptyTests = []token.Token{token.EQL, token.NEQ, token.GTR}

func isZero(c *ssa.Const) bool {
	return c.Value == nil || c.Value.ExactString() == `""` || c.Value.ExactString() == "0"
}

func withoutLen(v ssa.Value) ssa.Value {
	if call, ok := v.(*ssa.Call); ok && call.Call.Value.Name() == "len" {
		return call.Call.Args[0]
	}
	return v
}

// chosen is a value that one block gives to the next, or with nil, returns.
// A true or false that is written out derives from what the conditions before it have read from the server.
func (a *activation) chosen(v ssa.Value, from, to *ssa.BasicBlock) Value {
	value := a.value(v)
	if _, isConstant := v.(*ssa.Const); !isConstant || !isBool(v.Type()) {
		return value
	}
	deciding := []*ssa.BasicBlock{from}
	for _, guard := range a.shape.guards(from, false) {
		if to == nil || !slices.Contains(a.shape.guards(to, true), guard) {
			deciding = append(deciding, guard)
		}
	}
	for _, block := range deciding {
		isOther := func(s Source) bool { return s.Origin != Server }
		read := slices.DeleteFunc(slices.Clone(a.conditions[block].Sources), isOther)
		value = value.Or(Value{Sources: read, Failures: a.conditions[block].Failures})
	}
	return value.computed()
}
