package world

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// queue remembers the keys of one manager process and what their reconciles did. It stands in for requeue timers.
type queue struct {
	// ends says how each key's last reconcile ended.
	ends map[wire.Key]wire.End
	// tries counts each key's reconciles since anything last changed.
	tries map[wire.Key]int
	// changes are those of the current round.
	changes    []change
	lastChange time.Time
	// looped has the changes that were found to repeat without end.
	looped map[change]bool
	// calls has the requests that the observer has reported and the audit log not yet, by their IDs.
	calls map[string]wire.Call
	// running is the sample whose reconcile is under way.
	running run.Subject
}

// change is a leaf that the reconcile of a key has written.
type change struct {
	key    wire.Key
	sample run.Subject
	at     run.Location
}

// isOutsideReconcile is true for a write by a goroutine of the manager's own, which the observer cannot hold back.
func (c change) isOutsideReconcile() bool { return c.key == wire.Key{} }

func newQueue() *queue {
	return &queue{
		ends:   map[wire.Key]wire.End{},
		tries:  map[wire.Key]int{},
		looped: map[change]bool{},
		calls:  map[string]wire.Call{},
	}
}

func sortKeys(keys []wire.Key) []wire.Key {
	slices.SortFunc(keys, func(a, b wire.Key) int {
		return cmp.Or(
			cmp.Compare(a.Controller, b.Controller), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return keys
}

// known lists every key that a controller has queued.
func (q *queue) known() []wire.Key { return sortKeys(slices.Collect(maps.Keys(q.ends))) }

// requeued lists the keys that have asked for another reconcile, until two in a row have changed nothing.
// The second try is for a controller that keeps its progress in memory.
func (q *queue) requeued() []wire.Key {
	return slices.DeleteFunc(q.known(), func(key wire.Key) bool {
		end := q.ends[key]
		return end.Ending == wire.Done || end.IsTerminal || q.tries[key] >= 2
	})
}

// isRetry reports whether a key's reconcile has asked to run again at once, and has not since anything changed.
func (q *queue) isRetry(key wire.Key) bool { return q.ends[key].RequeueAfter == 0 && q.tries[key] == 0 }

// noteAnyChange lets every requeued key be tried again, since the cluster has changed.
func (q *queue) noteAnyChange() {
	clear(q.tries)
	q.lastChange = time.Now()
}

func (q *queue) noteChange(key wire.Key, request run.Request) {
	q.noteAnyChange()
	paths := request.Changed
	switch {
	case request.Verb == "delete" || slices.Contains(paths, run.UID):
		paths = []run.Path{""}
		request.Object.Name, _, _ = strings.Cut(request.Object.Name, "#") // job-*#2 repeats the change of job-*
	case len(paths) == 0:
		paths = []run.Path{run.ManagedFields}
	}
	for _, path := range paths {
		c := change{key: key, sample: request.Sample, at: run.Location{Object: request.Object, Path: path}}
		if !slices.Contains(q.changes, c) {
			q.changes = append(q.changes, c)
		}
	}
}
