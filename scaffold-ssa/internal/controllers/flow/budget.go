package flow

import "context"

// A value that many calls share makes each of them cost as much as all before it. No shortcut covers every such
// shape, so a run has a budget, which bounds both its time and its memory. Each instruction that it goes
// through adds to that, and so the cost stays in proportion to the code.
const (
	firstSteps          = 60_000_000
	stepsPerInstruction = 600
	// mostSteps is about three minutes and 3 GiB. The costliest operator that was tried takes a third of that.
	mostSteps = 3_000_000_000
)

// lookSteps is what it costs to find out whether a store is visible, and storeSteps to make one.
const lookSteps, storeSteps = 4, 20

// budget is shared by all events of a run.
type budget struct {
	ctx            context.Context
	granted, spent int
	// nextLook is when to ask ctx again, which costs more than a step.
	nextLook int
	// isInForce is false outside [budget.within], as when the results of a run are read.
	isInForce bool
}

// exhausted is the panic that ends work from within any loop, however deep in a walk or a model that is.
type exhausted struct{}

// within does work as far as the budget and ctx allow, and reports whether it has come to its end.
func (b *budget) within(work func()) (isDone bool) {
	defer func() {
		b.isInForce = false
		if cause := recover(); cause != nil && cause != (exhausted{}) {
			panic(cause)
		}
	}()
	b.isInForce, b.nextLook = true, 0
	work()
	return true
}

func (b *budget) spend(steps int) {
	b.spent += steps
	if !b.isInForce || b.spent < b.nextLook {
		return
	}
	if b.spent > b.granted || b.ctx.Err() != nil {
		panic(exhausted{})
	}
	b.nextLook = b.spent + 1000
}

func (b *budget) takeInstruction() {
	if b.granted < mostSteps {
		b.granted += stepsPerInstruction
	}
	b.spend(storeSteps)
}

// grantLittle gives one more entry point enough to list its own calls, after the budget has been spent.
func (b *budget) grantLittle() { b.granted = b.spent + 100*stepsPerInstruction }

// Keep is for a [Model] to call for each fact that it works out and holds on to.
func (e *Event) Keep() { e.budget.spend(10 * storeSteps) }
