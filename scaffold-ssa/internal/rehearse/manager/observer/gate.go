package observer

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// gate stands between the controllers' queues and their reconcilers. It notes which keys are due, and runs one when
// the tool says so. The controller is always told that its reconcile succeeded, so it sets no timer for a retry.
type gate struct {
	mutex sync.Mutex
	items map[wire.Key]*item
	// current is the key that is being reconciled, or zero.
	current wire.Key
	// abandoned has the goroutines of the reconciles that did not end in time.
	abandoned map[string]bool
	// uncontrolled is as in wire.Reply.
	uncontrolled string
}

// reportUncontrolled notes that something runs outside the gate. The first reason is kept.
func (g *gate) reportUncontrolled(reason string) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.uncontrolled == "" {
		g.uncontrolled = reason
	}
}

func (g *gate) whyUncontrolled() string {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.uncontrolled
}

// item is a key that a controller has queued at least once.
type item struct {
	reconciler reconcile.Reconciler
	request    reconcile.Request
	// values are those of the controller's context, such as its logger.
	values context.Context
	isDue  bool
}

func (g *gate) inFrontOf(controller string, inner reconcile.Reconciler) reconcile.Reconciler {
	return reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		g.mutex.Lock()
		defer g.mutex.Unlock()
		key := wire.Key{Controller: controller, Namespace: request.Namespace, Name: request.Name}
		g.items[key] = &item{reconciler: inner, request: request, values: context.WithoutCancel(ctx), isDue: true}
		return reconcile.Result{}, nil
	})
}

func (g *gate) due() []wire.Key {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	var keys []wire.Key
	for key, it := range g.items {
		if it.isDue {
			keys = append(keys, key)
		}
	}
	return keys
}

// caller says which key is being reconciled, and whether the calling goroutine has been abandoned.
func (g *gate) caller() (key wire.Key, isAbandoned bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.current, len(g.abandoned) > 0 && g.abandoned[ownGoroutine()]
}

func (g *gate) enter(key wire.Key) item {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.current = key
	g.items[key].isDue = false
	return *g.items[key]
}

func (g *gate) leave() {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.current = wire.Key{}
}

func (g *gate) abandon(goroutine string) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.abandoned[goroutine] = true
}

// run reconciles a key that has been due before. A goroutine cannot be killed, so a reconcile that does
// not end is abandoned: its context is cancelled, and its requests no longer reach the server.
func (g *gate) run(command wire.Command) wire.End {
	it := g.enter(command.Key)
	defer g.leave()
	// The context is not cancelled when a reconcile ends by itself, since the controller would not cancel it either.
	ctx, cancel := context.WithCancel(it.values)
	started := make(chan string)
	ended := make(chan wire.End, 1)
	go func() {
		started <- ownGoroutine()
		ended <- it.reconcile(ctx)
	}()
	goroutine := <-started
	end := await(ended, goroutine, command, func() {
		g.abandon(goroutine)
		cancel()
	})
	end.Key = command.Key
	return end
}

func (it item) reconcile(ctx context.Context) (end wire.End) {
	defer func() {
		if value := recover(); value != nil {
			fmt.Fprintf(os.Stderr, "panic: %v\n%s", value, debug.Stack())
			end = wire.End{Ending: wire.Panic, Text: fmt.Sprint(value), At: innermost(ownStack())}
		}
	}()
	result, err := it.reconciler.Reconcile(ctx, it.request)
	switch {
	case err != nil:
		fmt.Fprintf(os.Stderr, "reconciling %s: %v\n", it.request, err)
		return wire.End{Ending: wire.Error, Text: err.Error(), IsTerminal: isTerminal(err)}
	case !result.IsZero():
		return wire.End{Ending: wire.Requeue, RequeueAfter: result.RequeueAfter}
	}
	return wire.End{Ending: wire.Done}
}

// isTerminal knows reconcile.TerminalError by its type's name, since controller-runtime has it only from v0.15.
func isTerminal(err error) bool {
	var inner []error
	switch wrapper := err.(type) { //nolint:errorlint // this is the walk that errors.As makes
	case interface{ Unwrap() error }:
		inner = []error{wrapper.Unwrap()}
	case interface{ Unwrap() []error }:
		inner = wrapper.Unwrap()
	case interface{ Errors() []error }: // apimachinery's Aggregate
		inner = wrapper.Errors()
	}
	for _, cause := range inner {
		if isTerminal(cause) {
			return true
		}
	}
	return fmt.Sprintf("%T", err) == "*reconcile.terminalError"
}

// await waits for a reconcile to end, or abandons it. Towards the patience it counts only the time
// in which the whole process is idle, so a busy machine changes nothing.
func await(ended <-chan wire.End, goroutine string, limits wire.Command, abandon func()) wire.End {
	const period, slow = 15 * time.Millisecond, 200 * time.Millisecond
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	began, createdBefore := time.Now(), traffic.created.Load()
	waited := map[wire.Line]time.Duration{}
	excused := map[wire.Line]time.Duration{}
	for _, line := range limits.TimedOut {
		excused[line] = limits.Patience - 2*period
	}
	for {
		mark := traffic.mark()
		select {
		case end := <-ended:
			for line, long := range waited {
				end.Passed = append(end.Passed, line)
				if long >= slow {
					end.SlowAt = line
				}
			}
			return end
		case <-ticker.C:
		}
		if time.Since(began) > limits.Deadline || traffic.created.Load()-createdBefore > limits.MaxCreated {
			at := allGoroutines().lineOf(goroutine)
			abandon()
			return wire.End{Ending: wire.Hangs, At: at}
		}
		if !traffic.isQuietSince(mark) {
			continue
		}
		all := allGoroutines()
		if all.anyRuns() || all.isAtWork(goroutine) {
			continue
		}
		traffic.resumeEvents() // it may be waiting for its cache
		at := all.lineOf(goroutine)
		waited[at] += period
		if waited[at] >= limits.Patience-excused[at] {
			abandon()
			return wire.End{Ending: wire.Waits, At: at}
		}
	}
}
