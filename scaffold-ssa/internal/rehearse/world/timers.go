package world

import (
	"errors"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// A manager may act at a time of day, as one does that runs Jobs on a schedule. That would fall into another step in
// each run, or into none. So a run ends before such a time, and is played again right after it.

// errTimeIsNear ends a run.
var errTimeIsNear = errors.New("the manager is about to act by the clock")

// timers has, for each key, the time that its reconciles have asked to be requeued for.
type timers map[wire.Key]*timer

type timer struct {
	// The time is only known to lie between these, since the manager has read its clock somewhere in a reconcile.
	earliest, latest time.Time
	// sightings counts the reconciles that agree on it. It stays at 0 once one has not.
	sightings int
}

// note takes a reconcile that has run between two times.
func (t timers) note(end wire.End, began, ended time.Time) {
	if end.Ending != wire.Requeue || run.IsFixedDelay(end.RequeueAfter) {
		return
	}
	earliest, latest := began.Add(end.RequeueAfter), ended.Add(end.RequeueAfter)
	switch known := t[end.Key]; {
	case known == nil:
		t[end.Key] = &timer{earliest, latest, 1}
	case known.sightings > 0 && !earliest.After(known.latest) && !latest.Before(known.earliest):
		known.sightings++
	case known.sightings < enoughSightings:
		known.sightings = 0 // its delay is drawn by lot
	}
}

const enoughSightings = 3

// near returns a time of day at which a reconcile that starts now may already act. It is zero if there is none.
func (t timers) near(now time.Time) time.Time {
	const longestReconcile = time.Second
	for _, one := range t {
		if one.sightings >= enoughSightings && now.Add(longestReconcile).After(one.earliest) {
			return one.latest
		}
	}
	return time.Time{}
}
