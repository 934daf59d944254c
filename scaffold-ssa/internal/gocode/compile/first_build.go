package compile

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// pollInterval is longer than most runs with a warm build cache, so those runs never poll.
const pollInterval = 10 * time.Second

// Watch tells the user why a first run takes minutes. The go command prints nothing while it compiles the project's
// dependencies, and any step may be the one that waits for it. So a goroutine polls how many are left.
type Watch struct {
	cancel  context.CancelFunc
	polling sync.WaitGroup
}

// WatchFirstBuild starts a Watch of a module's dependencies. The caller must stop it.
func WatchFirstBuild(ctx context.Context, module gotool.Runner, notify func(line string)) *Watch {
	ctx, cancel := context.WithCancel(ctx)
	w := &Watch{cancel: cancel}
	w.polling.Go(func() { poll(ctx, func() (int, error) { return uncompiled(ctx, module) }, notify) })
	return w
}

// Stop ends the polling, and waits until its go command has exited. It does nothing on a nil Watch.
func (w *Watch) Stop() {
	if w != nil {
		w.cancel()
		w.polling.Wait()
	}
}

// poll reports the count of uncompiled packages each time it falls, until it is zero. A count that stays
// the same is not reported, because a command may never need the remaining dependencies.
func poll(ctx context.Context, count func() (int, error), notify func(line string)) {
	explain := sync.OnceFunc(func() {
		notify("Go is compiling the project's dependencies. That takes minutes, but only once: it keeps them.")
	})
	previous := 0
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
		}
		left, err := count()
		if err != nil {
			continue // go list can fail while the run edits go.mod or downloads modules
		}
		if left < previous {
			explain()
			notify(fmt.Sprintf("compiling dependencies: %s to go", report.Count(left, "package")))
		}
		if left == 0 {
			return
		}
		previous = left
	}
}

// uncompiled counts the dependencies of a module and of its tests that are not in Go's build cache.
func uncompiled(ctx context.Context, module gotool.Runner) (int, error) {
	const markIfUncompiled = `{{if and (or .Stale .Error) (not .Standard) (not (and .Module .Module.Main))}}x{{end}}`
	// GOPROXY=off, because counting must not download anything.
	out, err := module.With("GOPROXY=off").Go(ctx, "list", "-e", "-deps", "-test", "-f", markIfUncompiled, "./...")
	return bytes.Count(out, []byte("x")), err
}
