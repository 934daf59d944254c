package world

import (
	"testing"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

func TestOnlyRequeuesThatAgreeOnATimeAreATimer(t *testing.T) {
	const odd = 123 * time.Microsecond
	start := time.Now()
	for name, c := range map[string]struct {
		// delays are those of reconciles that start a second apart.
		delays []time.Duration
		want   bool
	}{
		"a schedule":     {[]time.Duration{9*time.Second + odd, 8*time.Second + odd, 7*time.Second + odd}, true},
		"only two":       {[]time.Duration{9*time.Second + odd, 8*time.Second + odd}, false},
		"a fixed period": {[]time.Duration{9 * time.Second, 8 * time.Second, 7 * time.Second}, false},
		"jitter": {
			[]time.Duration{9*time.Second + odd, 3*time.Second + odd, 7*time.Second + odd, 6*time.Second + odd}, false,
		},
	} {
		all := timers{}
		for i, delay := range c.delays {
			began := start.Add(time.Duration(i) * time.Second)
			all.note(wire.End{Ending: wire.Requeue, RequeueAfter: delay}, began, began.Add(time.Millisecond))
		}
		early, late := all.near(start.Add(5*time.Second)), all.near(start.Add(8500*time.Millisecond))
		if !early.IsZero() || late.IsZero() == c.want {
			t.Errorf("%s: got %v and %v", name, early, late)
		}
	}
}
