package world

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// The manager is run in rounds. In a round its cache stands still, and each key in a work queue is reconciled once, in
// sorted order. Then the cache catches up, which queues the keys of the next round. When no key is queued, those
// that asked for a requeue get their turn at once, so no run waits for a timer, and Kubernetes gets its turn too.
// All is idle when neither changes anything, and none of the manager's own goroutines has written in the last round.

// Settle runs reconciles until the manager and Kubernetes are idle, or until all that is left is a loop.
func (m *Manager) Settle(ctx context.Context) error {
	m.queue.noteAnyChange()
	_, err := m.runRounds(ctx, nil, wire.PauseCache)
	return err
}

// Resync is [Manager.Settle] after a reconcile of every key, as when a cache's sync period is over.
// If the step has touched only some of the samples, it passes over the keys of the others.
func (m *Manager) Resync(ctx context.Context) error {
	_, err := m.resync(ctx)
	return err
}

func (m *Manager) resync(ctx context.Context) (rounds, error) {
	if _, err := m.drain(ctx); err != nil {
		return rounds{}, err
	}
	clear(m.queue.tries)
	keys := slices.DeleteFunc(m.queue.known(), func(key wire.Key) bool {
		sample := m.cluster.sampleOfKey(key)
		_, isTouched := m.step.Descriptions[sample]
		return sample != "" && !isTouched && len(m.step.Descriptions) > 0
	})
	return m.runRounds(ctx, keys, wire.PauseCache)
}

// SettleFromStaleCache is [Manager.Resync] for a frozen cache. It also runs each reconcile a second time
// before the cache has seen what that reconcile wrote.
func (m *Manager) SettleFromStaleCache(ctx context.Context) error {
	m.queue.noteAnyChange()
	_, err := m.runRounds(ctx, m.queue.known(), wire.FreezeCache)
	return err
}

// rounds is what a manager did until it was idle.
type rounds struct {
	changes []change
	// firstRequests are the requests of the first round.
	firstRequests []run.Request
	// queued has the keys that the manager's own watches queued.
	queued sets.Set[wire.Key]
}

// runRounds starts with the given keys, whether or not they are queued.
func (m *Manager) runRounds(ctx context.Context, keys []wire.Key, pause wire.Action) (rounds, error) {
	done := rounds{queued: sets.New[wire.Key]()}
	loops := newLoopFinder()
	defer m.recordFound(loops)
	start := len(m.step.Requests)
	for loops.round = 1; ; loops.round++ {
		err := m.runRound(ctx, keys, pause)
		if errors.Is(err, errCrashIsDue) {
			err = m.crash(ctx)
		}
		if err != nil {
			return done, err
		}
		due, err := m.drain(ctx)
		if err != nil {
			return done, err
		}
		if loops.round == 1 {
			done.firstRequests = m.step.Requests[start:]
		}
		done.queued.Insert(due...)
		changes := m.queue.changes
		m.queue.changes = nil
		done.changes = append(done.changes, changes...)
		if err := m.findLoops(loops, changes, due); err != nil || loops.isLastRound() {
			return done, err
		}

		keys = slices.DeleteFunc(sortKeys(due), loops.looping.Has)
		if len(keys) > 0 || slices.ContainsFunc(changes, change.isOutsideReconcile) {
			continue
		}
		var isIdle bool
		if keys, isIdle, err = m.whenNothingIsDue(ctx, loops); err != nil || isIdle {
			return done, err
		}
	}
}

// whenNothingIsDue goes by what would take the least time on a cluster: a retry, then Kubernetes' controllers, then a
// RequeueAfter, and last the end of a Job. It returns the keys of the next round, which has none after a turn.
func (m *Manager) whenNothingIsDue(ctx context.Context, loops *loopFinder) (keys []wire.Key, isIdle bool, err error) {
	requeued := slices.DeleteFunc(m.queue.requeued(), loops.looping.Has)
	for _, endsJobs := range []bool{false, true} {
		keys = slices.DeleteFunc(slices.Clone(requeued), func(key wire.Key) bool {
			return !endsJobs && !m.queue.isRetry(key)
		})
		if len(keys) > 0 {
			return keys, false, nil
		}
		if hasChanged, err := m.kubernetes.takeTurn(ctx, endsJobs); err != nil || hasChanged {
			m.queue.noteAnyChange()
			loops.noteTurn()
			return nil, false, err
		}
	}
	return nil, true, nil
}

// runRound reconciles keys while the cache stands still. Otherwise chance would decide whether a reconcile that
// reads what it has just written finds it. It asks for one key at a time, so that a crash can be traced to a sample.
func (m *Manager) runRound(ctx context.Context, keys []wire.Key, pause wire.Action) error {
	if len(keys) == 0 {
		return nil
	}
	if pause == wire.FreezeCache {
		keys = slices.Concat(keys, keys)
	}
	if _, err := m.ask(ctx, wire.Command{Action: pause}); err != nil {
		return err
	}
	for _, key := range keys {
		if err := m.reconcile(ctx, key); err != nil {
			return err
		}
	}
	return nil
}
