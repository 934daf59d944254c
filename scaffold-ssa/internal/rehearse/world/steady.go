package world

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// This file finds the leaves that a manager changes although nothing else has changed.

// AwaitNextSecond lets the second of the last change pass. Times in objects are exact to the second, so until then a
// time that is written again looks unchanged, and so does the list that it is in.
func (m *Manager) AwaitNextSecond(ctx context.Context) {
	cluster.SleepUntil(ctx, m.queue.lastChange.Truncate(time.Second).Add(time.Second))
}

// ResyncUntilSteady finds the leaves that change whenever a reconcile runs, and counts the requests that change
// nothing.
func (m *Manager) ResyncUntilSteady(ctx context.Context) error {
	return m.untilSteady(func() (rounds, error) {
		m.AwaitNextSecond(ctx)
		done, err := m.resync(ctx)
		for _, request := range done.firstRequests {
			if len(done.changes) == 0 && !request.Forbidden {
				m.step.NoOps[request.Sample]++
			}
		}
		return done, err
	})
}

// ReconcileOften finds the leaves that change only in some reconciles, as a list does that is made from a Go map.
// A map of two entries has its less likely order once in eight times.
func (m *Manager) ReconcileOften(ctx context.Context) error {
	keys := m.queue.known()
	keys = slices.DeleteFunc(keys, func(key wire.Key) bool { return m.queue.ends[key].IsTerminal })
	total := 32
	if m.isCareful {
		total *= 4
	}
	times := max(2, total/max(1, len(keys))) // with many samples, each needs fewer
	return m.untilSteady(func() (rounds, error) {
		done, err := m.runRounds(ctx, slices.Repeat(keys, times), wire.PauseCache)
		clear(done.queued) // a change by chance comes to an end, and so is no loop
		return done, err
	})
}

// untilSteady calls reconcile until that changes nothing, or changes a leaf for the second time, which is an incident.
// The first change proves nothing, since a manager may only be catching up.
func (m *Manager) untilSteady(reconcile func() (rounds, error)) error {
	const maxTries = 6
	earlier := sets.New[change]()
	for try := 1; ; try++ {
		done, err := reconcile()
		if err != nil || len(done.changes) == 0 {
			return err
		}
		repeats := slices.DeleteFunc(slices.Clone(done.changes), func(c change) bool {
			return !earlier.Has(c) && try < maxTries // by then, to change something else each time is a repeat too
		})
		for _, c := range repeats {
			m.recordRepeat(repeat{c, done.queued.Has(c.key)})
		}
		if len(repeats) > 0 {
			return nil
		}
		earlier.Insert(done.changes...)
	}
}
