package flow

import "context"

// A run has a budget of steps, which bounds its time and its memory. It needs one because a value that many calls share
// makes each call cost as much as all the earlier ones, and no shortcut covers every such program. Each interpreted
// instruction adds to the budget, so the cost stays proportional to the size of the code.
const (
	initialSteps        = 60_000_000
	stepsPerInstruction = 600
	// maxSteps is about three minutes and 3 GiB. The costliest operator known takes a third of that.
	maxSteps = 3_000_000_000
)

// readSteps is the cost of checking whether a store is visible, and storeSteps the cost of making one.
const readSteps, storeSteps = 4, 20

// budget is shared by all events of a run.
type budget struct {
	ctx            context.Context
	granted, spent int
	// nextCheck is the value of spent at which to check the limit and ctx again, since ctx.Err costs more than a step.
	nextCheck int
	// isEnforced is false outside [budget.within], so that reading cells after the run never panics.
	isEnforced bool
}

// exhausted is the panic that ends the work. A panic spares every loop in this package and in the model a check.
type exhausted struct{}

// within runs work until the budget is spent or ctx ends, and reports whether the work was finished.
func (b *budget) within(work func()) (isDone bool) {
	defer func() {
		b.isEnforced = false
		if cause := recover(); cause != nil && cause != (exhausted{}) {
			panic(cause)
		}
	}()
	b.isEnforced, b.nextCheck = true, 0
	work()
	return true
}

func (b *budget) spend(steps int) {
	b.spent += steps
	if !b.isEnforced || b.spent < b.nextCheck {
		return
	}
	if b.spent > b.granted || b.ctx.Err() != nil {
		panic(exhausted{})
	}
	b.nextCheck = b.spent + 1000
}

// accountForInstruction grows the budget with the code that is interpreted, and pays for the instruction itself.
func (b *budget) accountForInstruction() {
	if b.granted < maxSteps {
		b.granted += stepsPerInstruction
	}
	b.spend(storeSteps)
}

// Charge takes the cost of one stored fact from the budget. A [Model] calls it for each fact that it keeps.
func (e *Event) Charge() { e.budget.spend(10 * storeSteps) }
