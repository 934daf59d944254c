package scenario

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// sideBySide sends our own requests for several objects at once, which keeps all cores of the server at work.
func sideBySide[T any](items []T, do func(int, T) error) error {
	var group errgroup.Group
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() error { return do(i, item) })
	}
	return group.Wait()
}

// writeEach is sideBySide, unless there is an admission webhook. That may judge one object by
// the others, and chance must not decide which of two writes it takes.
func writeEach[T any](ctx context.Context, r *run, items []T, write func(int, T) error) error {
	if !r.server.hasAdmission() {
		return sideBySide(items, write)
	}
	for i, item := range items {
		if err := r.informWebhooks(ctx); err != nil {
			return err
		}
		if err := write(i, item); err != nil {
			return err
		}
	}
	return nil
}

// informWebhooks waits until the cache that they read has heard of our last write.
func (r *run) informWebhooks(ctx context.Context) error {
	if !r.server.hasAdmission() {
		return nil
	}
	_, err := r.ask(ctx, wire.Command{Action: wire.Drain, Pings: r.pings})
	return err
}

func (s *Server) hasAdmission() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(s.installed)), isAdmission)
}
