package scenario

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

// queue has the keys of one manager, and stands in for its timers.
type queue struct {
	// ends has how each key's last reconcile has ended.
	ends map[wire.Key]wire.End
	// tries counts each key's reconciles since anything last changed.
	tries map[wire.Key]int
	// changes are those that have yet to be counted.
	changes    []change
	lastChange time.Time
	// looped has what was found to change without end, which need not be shown at length again.
	looped map[change]bool
	// calls wait for their entries of the audit log.
	calls map[string]wire.Call
	// running is the sample whose reconcile is under way.
	running recording.Subject
}

// change is a leaf that a reconcile of a key has written. The key is zero for work outside the controllers.
type change struct {
	key    wire.Key
	sample recording.Subject
	spot   state.Spot
}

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

// onTimers lists the keys that have asked for another reconcile, until two have come to nothing.
// The second is for a controller that keeps its progress in memory.
func (q *queue) onTimers() []wire.Key {
	return slices.DeleteFunc(q.known(), func(key wire.Key) bool {
		end := q.ends[key]
		return end.Ending == wire.Done || end.IsTerminal || q.tries[key] >= 2
	})
}

// noteAnyChange gives each key on a timer a reason to be tried again.
func (q *queue) noteAnyChange() {
	clear(q.tries)
	q.lastChange = time.Now()
}

func (q *queue) noteChange(key wire.Key, request recording.Request) {
	q.noteAnyChange()
	paths := request.Changed
	switch {
	case request.Verb == "delete" || slices.Contains(paths, state.UID):
		paths = []state.Path{""}
		request.Object.Name, _, _ = strings.Cut(request.Object.Name, "#") // one more of a pattern is the same change
	case len(paths) == 0:
		paths = []state.Path{state.ManagedFields}
	}
	for _, path := range paths {
		c := change{key: key, sample: request.Sample, spot: state.Spot{Object: request.Object, Path: path}}
		if !slices.Contains(q.changes, c) {
			q.changes = append(q.changes, c)
		}
	}
}

func (q *queue) takeChanges() []change {
	changes := q.changes
	q.changes = nil
	return changes
}

// lastErrors has a trial for each key whose last reconcile has returned one.
func (q *queue) lastErrors(all *objects) []recording.Trial {
	var trials []recording.Trial
	for _, key := range q.known() {
		if end := q.ends[key]; end.Ending == wire.Error {
			trials = append(trials, all.trialOf(recording.Errs, end))
		}
	}
	return trials
}
