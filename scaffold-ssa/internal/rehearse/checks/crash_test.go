package checks

import (
	"net/http"
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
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
		r.Script, step.Check, step.Requests = string(Life), crash, nil
		step.IsTrial, step.SkipsComparison, step.IsUndisturbed = true, true, false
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

func TestAFaultThatWasMissedAmongOthersIsPlayedAlone(t *testing.T) {
	references, missed := lives(t, 0, "a: p", "a: p", "a: p", "a: p", "a: p"), lives(t, 1, "a: p")
	fault, other := missed[0].Planned[0], run.Fault{Point: run.Point{Sample: "other"}, Kind: run.Crash}
	missed[0].Planned, missed[0].Steps[0].Faults = []run.Fault{other, fault}, nil
	crashes := Crashes{plan: Plan{Variations: &Variations{groups: [][]run.Sample{{runtest.Sample}}}}}
	next := func(runs ...[]*run.Run) []Series {
		return crashes.Next(judge.Of(runtest.Evidence(Criteria(), slices.Concat(runs...)...)))
	}
	if got := next(references, missed); len(got) != 1 || !slices.Equal(got[0].faults, []run.Fault{fault}) {
		t.Errorf("want a run with that fault, got %+v", got)
	}
	missedAlone := lives(t, 1, "a: p")
	missedAlone[0].Steps[0].Faults = nil
	if got := next(references, missed, missedAlone); len(got) > 0 {
		t.Errorf("want no third try, got %+v", got)
	}
	all := slices.Concat(references, missed, lives(t, 1, "a: q", "a: q", "a: q"))
	runtest.Assert(t, judged(all...), crash, "limited warning .a")
}
