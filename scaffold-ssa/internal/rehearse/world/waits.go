package world

import (
	"maps"
	"slices"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

// waits has the lines at which a reconcile of one build has blocked in a run. Where that has always been in vain, the
// next one is given up on at once. Otherwise an operator that waits for its Pods, or that retries a call to a system
// which is not there, would take an hour to rehearse.
type waits map[wire.Line]blocking

type blocking struct {
	// hasLedOn says that a reconcile has gone on from there, and has then written or ended well.
	hasLedOn bool
	// failure is the end of a reconcile that has gone on only to fail. It is nil if the patience has run out.
	failure *wire.End
	// patience is the longest that has run out.
	patience time.Duration
}

func (w waits) inVain(patience time.Duration) []wire.Line {
	return slices.DeleteFunc(slices.Collect(maps.Keys(w)), func(line wire.Line) bool {
		return w[line].hasLedOn || (w[line].failure == nil && w[line].patience < patience)
	})
}

// learn takes the end of a reconcile. For one that was given up on where an earlier one has failed, it returns that
// failure.
func (w waits) learn(end wire.End, hasWritten bool, patience time.Duration) wire.End {
	known := w[end.At]
	switch _, isSlowKnown := w[end.SlowAt]; {
	case end.Ending == wire.Waits && known.failure == nil && !known.hasLedOn:
		w[end.At] = blocking{patience: max(patience, known.patience)}
	case end.Ending == wire.Waits && known.failure != nil:
		failure := *known.failure
		failure.Key = end.Key
		return failure
	case end.Ending != wire.Error || hasWritten:
		for _, line := range end.Passed {
			w[line] = blocking{hasLedOn: true}
		}
	case end.SlowAt != wire.Line{} && !isSlowKnown:
		w[end.SlowAt] = blocking{failure: &end}
	}
	return end
}
