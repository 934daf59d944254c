package world

import (
	"slices"
	"testing"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager/observer/wire"
)

func TestOnlyAWaitThatHasAlwaysBeenInVainIsCutShort(t *testing.T) {
	line, key := wire.Line{File: "a.go", Line: 1}, wire.Key{Name: "other"}
	failsSlowly := wire.End{Ending: wire.Error, Text: "no such host", Passed: []wire.Line{line}, SlowAt: line}
	failsSoon := wire.End{Ending: wire.Error, Passed: []wire.Line{line}}
	succeeds, timesOut := wire.End{Ending: wire.Done, Passed: []wire.Line{line}}, wire.End{Ending: wire.Waits, At: line}
	for name, c := range map[string]struct {
		ends       []wire.End
		hasWritten bool
		// want is the ending of the next reconcile that is given up on there. It is empty if none may be.
		want wire.Ending
	}{
		"the patience runs out":     {[]wire.End{timesOut}, false, wire.Waits},
		"retries fail":              {[]wire.End{failsSlowly}, false, wire.Error},
		"the failure is written":    {[]wire.End{failsSlowly}, true, ""},
		"one quick call fails":      {[]wire.End{failsSoon}, false, ""},
		"a call has succeeded":      {[]wire.End{succeeds, failsSlowly, timesOut}, false, ""},
		"a call succeeds afterward": {[]wire.End{failsSlowly, succeeds}, false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := waits{}
			for _, end := range c.ends {
				w.learn(end, c.hasWritten, time.Second)
			}
			got := wire.End{Key: key}
			if slices.Contains(w.inVain(time.Second), line) {
				got = w.learn(wire.End{Key: key, Ending: wire.Waits, At: line}, false, time.Second)
			}
			if got.Ending != c.want || got.Key != key {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAWaitIsTriedAgainWithMorePatience(t *testing.T) {
	w, timesOut := waits{}, wire.End{Ending: wire.Waits, At: wire.Line{File: "a.go", Line: 1}}
	w.learn(timesOut, false, time.Second)
	if lines := w.inVain(time.Minute); len(lines) > 0 {
		t.Errorf("no one has waited for a minute at %v", lines)
	}
	w.learn(timesOut, false, time.Minute)
	w.learn(timesOut, false, time.Second)
	if len(w.inVain(time.Minute)) != 1 {
		t.Error("the minute is to be waited for again")
	}
}
