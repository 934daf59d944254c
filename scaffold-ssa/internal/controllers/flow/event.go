package flow

import (
	"go/token"

	"golang.org/x/tools/go/ssa"
)

// Event is one execution of an instruction, with the call stack that led to it.
type Event struct {
	// Instruction is nil for the start of an entry point.
	Instruction ssa.Instruction
	frame       *frame
	// number counts the events in the order in which they were interpreted.
	number int
	// isDeferred marks a deferred call, which runs when its function returns.
	isDeferred bool
	budget     *budget
}

// frame is one call of a function.
type frame struct {
	function *ssa.Function
	cfg      *cfg
	// caller is nil for an entry point.
	caller *Event
	depth  int
	// isOneOfSeveral marks a dynamic call that has other possible callees.
	isOneOfSeveral bool
	// conditions holds the condition of each block that ends in an If.
	conditions map[*ssa.BasicBlock]condition
}

// Entry returns the entry point at the bottom of the event's call stack.
func (e *Event) Entry() *ssa.Function { return e.upTo(0).frame.function }

// Stack lists the event and then the calls that led to it, innermost first.
func (e *Event) Stack() []*Event {
	var stack []*Event
	for ; e != nil; e = e.frame.caller {
		stack = append(stack, e)
	}
	return stack
}

// Pos returns the position of the instruction, or for a synthetic one, that of the nearest call that has a position.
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

// IsDelete reports whether the event is a call of the built-in delete.
func (e *Event) IsDelete() bool {
	call, ok := e.Instruction.(*ssa.Call)
	if !ok {
		return false
	}
	builtin, ok := call.Call.Value.(*ssa.Builtin)
	return ok && builtin.Name() == "delete"
}

// IsBefore reports whether e was interpreted before other. That also orders two branches that exclude each other; see
// [Event.MayPrecede].
func (e *Event) IsBefore(other *Event) bool { return e.number < other.number }

// upTo returns the call in e's stack that is at a depth, or e if it is no deeper.
func (e *Event) upTo(depth int) *Event {
	for e.frame.depth > depth {
		e = e.frame.caller
	}
	return e
}

// inCommonFrame finds the innermost frame that both call stacks share, and returns the events in it that lead to a and
// to b. Both are nil if a and b have different entry points.
func inCommonFrame(a, b *Event) (aboveA, aboveB *Event) {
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

// MayPrecede reports whether an execution can reach e and then other, without starting a loop's next iteration.
func (e *Event) MayPrecede(other *Event) bool {
	a, b := inCommonFrame(e, other)
	return e.number <= other.number && a != nil && (b.isDeferred || a.frame.cfg.reaches(a.block(), b.block()))
}

// mayBeSeenBy reports whether a store at e can reach other. Unlike [Event.MayPrecede], it allows for a loop's next
// iteration, and for another entry point, such as the initialiser of a package's variables.
func (e *Event) mayBeSeenBy(other *Event) bool {
	a, b := inCommonFrame(e, other)
	return a == nil || b.isDeferred || a.frame.cfg.mayFollow(a.block(), b.block())
}

// alwaysPrecedes reports whether e dominates other across calls: every execution that reaches other has passed e. Early
// returns of an error are ignored.
func (e *Event) alwaysPrecedes(other *Event) bool {
	a, b := inCommonFrame(e, other)
	if a == nil || e.number > other.number || !a.block().Dominates(b.block()) {
		return false
	}
	for inner := e; inner != a; inner = inner.frame.caller {
		if inner.frame.isOneOfSeveral || inner.frame.cfg.isOptional(inner.block()) {
			return false
		}
	}
	return true
}

// IsIn reports whether e is the given call, or happens inside it.
func (e *Event) IsIn(call *Event) bool {
	outer := e.upTo(call.frame.depth)
	return outer.frame == call.frame && outer.Instruction == call.Instruction
}

// DynamicCallee returns the function that contains e but not other, and that is only one of several possible callees of
// its call. It returns nil if there is none.
func (e *Event) DynamicCallee(other *Event) *ssa.Function {
	a, _ := inCommonFrame(e, other)
	for inner := e; inner != nil && inner != a; inner = inner.frame.caller {
		if inner.frame.isOneOfSeveral {
			return inner.frame.function
		}
	}
	return nil
}

// IsNear reports whether both events are in one frame, or at most one call below it.
func (e *Event) IsNear(other *Event) bool {
	a, _ := inCommonFrame(e, other)
	return a != nil && a.frame.depth+1 >= max(e.frame.depth, other.frame.depth)
}
