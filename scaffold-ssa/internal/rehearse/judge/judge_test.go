package judge_test

import (
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run/runtest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const old, upgraded, fresh = run.OldAlone, run.OldThenNew, run.NewAlone

type runs = []*run.Run

var subject = runtest.Sample.Subject()

// plain has criteria that only compare the objects, for each step of [runtest.Run].
func plain() map[string]judge.Criteria {
	criteria := judge.Criteria{
		Rule:          report.Rule{Name: "differs", Severity: report.Error},
		ComparesOrder: true,
		Passed:        func(judge.Tested) string { return "alike" },
	}
	return map[string]judge.Criteria{install: criteria, restart: criteria, edit: criteria}
}

const install, restart, edit = "same-result", "upgrade", "removal"

func TestComparison(t *testing.T) {
	r := func(builds run.Builds, contents ...string) *run.Run { return runtest.Run(t, builds, contents...) }
	const ab, ba = "env: [{name: a}, {name: b}]", "env: [{name: b}, {name: a}]"
	for name, c := range map[string]struct {
		runs        runs
		check, want string
	}{
		"the same":             {runs{r(old, "a: 1"), r(fresh, "a: 1")}, install, "passed"},
		"a part is named once": {runs{r(old, "{a: {b: 1, c: 2}, d: 1}"), r(fresh, "d: 1")}, install, "failed error .a"},
		"another order in a Pod template": {
			runs{r(old, "spec: {template: {"+ab+"}}"), r(fresh, "spec: {template: {"+ba+"}}")},
			install, "failed error .spec.template.env[order]",
		},
		"an order that is random": {runs{r(old, ab), r(old, ba), r(fresh, ba)}, install, "passed"},
		"times differ": {
			runs{r(old, "a: at 2026-01-01T10:00:00Z"), r(fresh, "a: at 2026-01-01T10:00:07Z")}, install, "passed",
		},
		"a random value": {runs{r(old, "a: p"), r(old, "a: q"), r(fresh, "a: r")}, install, "passed"},
		"a random value is missing": {
			runs{r(old, "{a: p, b: 1}"), r(old, "{a: q, b: 1}"), r(fresh, "b: 1")}, install, "failed error .a",
		},
		"a random value in an atomic list hides nothing else": {
			runs{r(old, "l: [{a: p, b: 1}]"), r(old, "l: [{a: q, b: 1}]"), r(fresh, "l: [{a: r, b: 2}]")},
			install, "failed error .l[0].b",
		},
		"a random value is made anew": {
			runs{r(old, "a: p", "a: p"), r(upgraded, "a: q", "a: r")}, restart, "failed error .a",
		},
		"made again": {
			runs{
				r(old, "metadata: {uid: p}", "metadata: {uid: p}"),
				r(upgraded, "metadata: {uid: q}", "metadata: {uid: r}"),
			},
			restart, "failed error .metadata.uid",
		},
		"twice in the same step": {
			runs{r(old, "a: 1", "a: 1"), r(upgraded, "a: 1", "a: 2"), r(upgraded, "a: 1", "a: 2")},
			restart, "failed error .a",
		},
		"what comes and goes is no pass": {runs{r(old, "a: 1"), r(old, ""), r(fresh, "a: 2")}, install, "limited"},
		"in one run of two": {
			runs{r(old, "a: 1"), r(fresh, "a: 2"), r(fresh, "a: 1")}, install, "limited warning .a",
		},
		"a loss is not blamed on later steps": {
			runs{r(old, "a: 1", "a: 1", "a: 1"), r(upgraded, "a: 1", "", "")}, edit, "passed",
		},
		"the old build never got there": {runs{r(old, "a: 1"), r(upgraded, "a: 1", "a: 2")}, restart, "skipped"},
		"without a ref":                 {runs{r(fresh, "a: 1")}, install, "skipped"},
	} {
		t.Run(name, func(t *testing.T) { runtest.Assert(t, judged(c.runs...), c.check, c.want) })
	}
}

func judged(all ...*run.Run) judge.Results { return runtest.Results(runtest.Evidence(plain(), all...)) }

func TestTheConfigIgnoresAndAccepts(t *testing.T) {
	evidence := runtest.Evidence(plain(),
		runtest.Run(t, old, "{a: {b: 1}, ab: 1}"), runtest.Run(t, fresh, "{a: {b: 2}, ab: 2}"))
	ignoring := func(pattern string, accepted ...config.Accept) judge.Results {
		evidence.Ignore = []string{pattern}
		return runtest.Results(evidence, accepted...)
	}
	runtest.Assert(t, ignoring("Deployment.a"), install, "failed error .ab")
	runtest.Assert(t, ignoring("*.a*"), install, "passed")
	meant := config.Accept{Rule: "differs", Field: "Deployment.ab", Reason: "meant"}
	runtest.Assert(t, ignoring("Deployment.a", meant), install, "limited error .ab")
}
