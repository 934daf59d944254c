package checks

import (
	"net/http"
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run/runtest"
)

// lives has a run for each content, which its only step leaves. That step has the writes 1 and 2, and a crash after the
// one that is named, if any.
func lives(t *testing.T, crashAfter int, contents ...string) []*run.Run {
	var runs []*run.Run
	for _, content := range contents {
		r := runtest.Run(t, fresh, content)
		step := r.Steps[0]
		r.Script, step.Check, step.IsTrial, step.SkipsComparison, step.IsUndisturbed = string(Life), crash, true, true, false
		step.Requests = nil
		for number := 1; number <= 2; number++ {
			point := run.Point{Step: step.Name, Sample: subject, Number: number}
			step.Requests = append(step.Requests, run.Request{
				Sample: subject, Object: runtest.Child, Code: http.StatusOK, Point: point,
			})
			if fault := (run.Fault{Point: point, Kind: run.Crash}); number == crashAfter {
				r.Planned, step.Faults = []run.Fault{fault}, []run.Injection{{Fault: fault}}
			}
		}
		runs = append(runs, r)
	}
	return runs
}

func TestWhatGoesByChanceIsNotPutDownToACrash(t *testing.T) {
	const usual, other, reordered = "a: [p, q]", "a: [p]", "a: [q, p]"
	references := lives(t, 0, usual, usual, usual, usual, usual)
	always := lives(t, 2, other, other, other)
	for name, c := range map[string]struct {
		trials []*run.Run
		want   string
	}{
		"another value in each run":            {always, "limited warning .a"},
		"another order":                        {lives(t, 2, reordered, reordered, reordered), "passed"},
		"another value in some runs":           {lives(t, 2, other, other, usual), "passed"},
		"one that comes and goes after others": {slices.Concat(lives(t, 1, other, usual), always), "passed"},
		"one that no other crash leads to":     {slices.Concat(lives(t, 1, usual), always), "limited warning .a"},
	} {
		t.Run(name, func(t *testing.T) {
			runtest.Assert(t, judged(slices.Concat(references, c.trials)...), crash, c.want)
		})
	}
}

func TestAReconcileThatIsLeftWaitingHasNoEndToCompareWith(t *testing.T) {
	references, trials := lives(t, 0, "a: p", "a: p", "a: p", "a: p", "a: p"), lives(t, 1, "a: q", "a: q", "a: q")
	wait := func(runs []*run.Run) {
		for _, r := range runs {
			r.Steps[0].Incidents = []run.Incident{{Kind: run.Waits, Sample: subject}}
		}
	}
	wait(trials)
	runtest.Assert(t, judged(slices.Concat(references, trials)...), crash, "limited warning")
	wait(references)
	runtest.Assert(t, judged(slices.Concat(references, trials)...), crash, "limited")
}
