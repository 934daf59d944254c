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

// lookPeriod is longer than most runs with a warm build cache, which so pay nothing for the watch.
const lookPeriod = 10 * time.Second

// Watch explains a run that takes minutes. Whichever step first needs a dependency has Go compile
// it, in silence, so this looks from the side at how many are left. A nil one does nothing.
type Watch struct {
	cancel   context.CancelFunc
	watching sync.WaitGroup
}

// WatchFirstBuild starts a watch, which the caller stops.
func WatchFirstBuild(ctx context.Context, module gotool.Runner, notify func(line string)) *Watch {
	return watch(ctx, func(ctx context.Context) (int, error) { return uncompiled(ctx, module) }, notify)
}

func watch(ctx context.Context, look func(context.Context) (left int, err error), notify func(line string)) *Watch {
	ctx, cancel := context.WithCancel(ctx)
	w := &Watch{cancel: cancel}
	w.watching.Go(func() {
		build := firstBuild{notify: notify}
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(lookPeriod):
			}
			// A look can fail while the run edits go.mod or downloads modules.
			left, err := look(ctx)
			if err == nil && !build.goesOn(left) {
				return
			}
		}
	})
	return w
}

// Stop returns when no look is under way.
func (w *Watch) Stop() {
	if w != nil {
		w.cancel()
		w.watching.Wait()
	}
}

// uncompiled counts the dependencies of a module and of its tests that are not in Go's build cache.
func uncompiled(ctx context.Context, module gotool.Runner) (int, error) {
	const markIfUncompiled = `{{if and (or .Stale .Error) (not .Standard) (not (and .Module .Module.Main))}}x{{end}}`
	// Looking must download nothing.
	out, err := module.With("GOPROXY=off").Go(ctx, "list", "-e", "-deps", "-test", "-f", markIfUncompiled, "./...")
	return bytes.Count(out, []byte("x")), err
}

// firstBuild is what has been seen and said.
type firstBuild struct {
	notify      func(line string)
	left        int
	isAnnounced bool
}

// goesOn takes a new count. Only one that falls is news, since a command need not compile all dependencies.
func (b *firstBuild) goesOn(left int) bool {
	hasFallen := left < b.left
	b.left = left
	if hasFallen && !b.isAnnounced {
		b.isAnnounced = true
		b.notify("Go is compiling the project's dependencies. That takes minutes, but only once: it keeps them.")
	}
	if hasFallen {
		b.notify(fmt.Sprintf("compiling dependencies: %s to go", report.Count(left, "package")))
	}
	return left > 0
}
