package flow

import (
	"go/token"

	"golang.org/x/tools/go/ssa"
)

// Event is one instruction, as one chain of calls has led to it.
type Event struct {
	Instruction ssa.Instruction
	frame       *frame
	// number rises in the order in which events are gone through.
	number int
	// isDeferred marks a call that is made when its function returns.
	isDeferred bool
	budget     *budget
}

// frame is one call of a function.
type frame struct {
	function *ssa.Function
	shape    *shape
	// caller is nil for an entry point.
	caller *Event
	depth  int
	// isOneOfSeveral says that the call may have gone to another function.
	isOneOfSeveral bool
	// conditions has what each block branches on.
	conditions map[*ssa.BasicBlock]condition
}

// Entry is the function from which the calls have started.
func (e *Event) Entry() *ssa.Function { return e.upTo(0).frame.function }

// Stack lists the event and the calls that it is in, the innermost first.
func (e *Event) Stack() []*Event {
	var stack []*Event
	for ; e != nil; e = e.frame.caller {
		stack = append(stack, e)
	}
	return stack
}

// Pos is that of the instruction, or of the nearest call around it that the source has.
func (e *Event) Pos() token.Pos {
	for _, outer := range e.Stack() {
		if call, ok := outer.Instruction.(ssa.CallInstruction); ok && call.Common().Pos().IsValid() {
			return call.Common().Pos()
		}
		if outer.Instruction != nil && outer.Instruction.Pos().IsValid() {
			return outer.Instruction.Pos()
		}
	}
	return token.NoPos
}

// IsDelete reports whether it removes a map's entry.
func (e *Event) IsDelete() bool {
	call, ok := e.Instruction.(*ssa.Call)
	if !ok {
		return false
	}
	builtin, ok := call.Call.Value.(*ssa.Builtin)
	return ok && builtin.Name() == "delete"
}

// IsBefore goes by the order of the source, which two branches have too.
func (e *Event) IsBefore(other *Event) bool { return e.number < other.number }

func (e *Event) upTo(depth int) *Event {
	for e.frame.depth > depth {
		e = e.frame.caller
	}
	return e
}

// meet finds the two events in the function in which the ways to a and b part. They are nil under two entry points.
func meet(a, b *Event) (aboveA, aboveB *Event) {
	depth := min(a.frame.depth, b.frame.depth)
	a, b = a.upTo(depth), b.upTo(depth)
	for a != nil && a.frame != b.frame {
		a, b = a.frame.caller, b.frame.caller
	}
	return a, b
}

func (e *Event) block() *ssa.BasicBlock {
	if e.Instruction == nil {
		return e.frame.function.Blocks[0]
	}
	return e.Instruction.Block()
}

// MayPrecede reports whether one run can come to e and then to the other, without a loop's next turn.
func (e *Event) MayPrecede(other *Event) bool {
	a, b := meet(e, other)
	return e.number <= other.number && a != nil && (b.isDeferred || a.frame.shape.reaches(a.block(), b.block()))
}

// mayBeSeenBy also holds for an earlier entry point's event, as for a package's variables, and a loop's last turn.
func (e *Event) mayBeSeenBy(other *Event) bool {
	a, b := meet(e, other)
	return a == nil || b.isDeferred || a.frame.shape.mayFollow(a.block(), b.block())
}

// AlwaysPrecedes reports whether a run that comes to the other has been through e, unless it has met an error.
func (e *Event) AlwaysPrecedes(other *Event) bool {
	a, b := meet(e, other)
	if a == nil || e.number > other.number || !a.block().Dominates(b.block()) {
		return false
	}
	for inner := e; inner != a; inner = inner.frame.caller {
		if inner.frame.isOneOfSeveral || inner.frame.shape.isOptional(inner.block()) {
			return false
		}
	}
	return true
}

// IsIn reports whether an event is another, or happens within that call.
func (e *Event) IsIn(call *Event) bool {
	outer := e.upTo(call.frame.depth)
	return outer.frame == call.frame && outer.Instruction == call.Instruction
}

// Alternative is the function, one of several that a call may go to, which has e and not the other. It may be nil.
func (e *Event) Alternative(other *Event) *ssa.Function {
	a, _ := meet(e, other)
	for inner := e; inner != nil && inner != a; inner = inner.frame.caller {
		if inner.frame.isOneOfSeveral {
			return inner.frame.function
		}
	}
	return nil
}

// IsNear reports whether two events are in one call of a function, or in functions that it calls itself.
func (e *Event) IsNear(other *Event) bool {
	a, _ := meet(e, other)
	return a != nil && a.frame.depth+1 >= max(e.frame.depth, other.frame.depth)
}
