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
	mutex   sync.Mutex
	items   map[wire.Key]*item
	current *reconciling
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

// underWay returns nil between two reconciles.
func (g *gate) underWay() *reconciling {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return g.current
}

// isAbandoned reports whether the calling goroutine is.
func (g *gate) isAbandoned() bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	return len(g.abandoned) > 0 && g.abandoned[ownGoroutine()]
}

func (g *gate) enter(r *reconciling) item {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.current = r
	g.items[r.command.Key].isDue = false
	return *g.items[r.command.Key]
}

// leaveAfter passes a reply on, and ends the current reconcile unless that has only paused.
func (g *gate) leaveAfter(reply wire.Reply) wire.Reply {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if reply.Pause == nil {
		reply.End.Key = g.current.command.Key
		close(g.current.isOver)
		g.current = nil
	}
	return reply
}

func (g *gate) abandon(goroutine string) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.abandoned[goroutine] = true
}

// run reconciles a key that has been due before. A goroutine cannot be killed, so a reconcile that does
// not end is abandoned: its context is cancelled, and its requests no longer reach the server.
func (g *gate) run(command wire.Command) wire.Reply {
	r := &reconciling{
		command: command, ended: make(chan wire.End, 1), isOver: make(chan struct{}),
		writes: make(chan pausedWrite), dials: make(chan pausedDial),
		mayYield: true, waited: map[wire.Line]time.Duration{}, createdBefore: traffic.created.Load(),
	}
	it := g.enter(r)
	// The context is not cancelled when a reconcile ends by itself, since the controller would not cancel it either.
	ctx, cancel := context.WithCancel(it.values)
	started := make(chan string)
	go func() {
		r.family.Store(startFamily())
		started <- ownGoroutine()
		r.ended <- it.reconcile(ctx)
	}()
	r.goroutine = <-started
	r.abandon = func() {
		g.abandon(r.goroutine)
		cancel()
	}
	return g.leaveAfter(r.await())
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
