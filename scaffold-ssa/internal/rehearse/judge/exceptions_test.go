package judge_test

import (
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run/runtest"
)

// Each exception has a case in which it holds, and a near miss.
func TestExceptions(t *testing.T) {
	r := func(builds run.Builds, contents ...string) *run.Run { return runtest.Run(t, builds, contents...) }
	created := func(content string) runs {
		return runs{runtest.Created(t, old, content), runtest.Created(t, fresh, content)}
	}
	failing := func(played *run.Run) *run.Run {
		played.Steps[0].Incidents = []run.Incident{{Kind: run.Errs, Sample: subject}}
		return played
	}
	applying := func(played *run.Run) *run.Run {
		for id := range played.Steps[0].After {
			played.Steps[0].Requests = append(played.Steps[0].Requests, run.Request{Object: id, IsApply: true})
		}
		return played
	}
	const ab, ba = "ports: [{name: a}, {name: b}]", "ports: [{name: b}, {name: a}]"
	const widget, issuer = "{kind: Widget, spec: {colour: red, ", "{kind: Issuer, group: x.io, a: 1, "
	for name, c := range map[string]struct {
		runs        runs
		check, want string
	}{
		"the order in a Service": {
			runs{r(old, "{kind: Service, "+ab+"}"), r(fresh, "{kind: Service, "+ba+"}")},
			install, "passed note Service.ports[order]",
		},
		"the order in an Ingress": {
			runs{r(old, "{kind: Ingress, "+ab+"}"), r(fresh, "{kind: Ingress, "+ba+"}")},
			install, "failed error Ingress.ports[order]",
		},
		"gets further":  {runs{failing(r(old, "a: 1")), r(fresh, "{a: 1, b: 1}")}, install, "passed note .b"},
		"gets less far": {runs{failing(r(old, "{a: 1, b: 1}")), r(fresh, "a: 1")}, install, "failed error .b"},
		"fails too":     {runs{failing(r(old, "a: 1")), failing(r(fresh, "{a: 1, b: 1}"))}, install, "failed error .b"},
		"follows an edit": {
			append(created("a: blue"), r(old, "a: red", "a: red", "a: red"),
				r(upgraded, "a: red", "a: red", "a: blue")),
			edit, "passed note .a",
		},
		"only has the edit's word in it": {
			append(created("a: blue"), r(old, "a: red", "a: red", "a: red"),
				r(upgraded, "a: red", "a: red", "a: blues")),
			edit, "failed error .a warning .a",
		},
		"deletes what a paused sample would not get": {
			append(created(""), r(old, "a: red", "a: red", "a: red"), r(upgraded, "a: red", "a: red", "")),
			edit, "failed error",
		},
		"a zero in a sample": {
			runs{r(old, widget+"size: 0}}"), r(fresh, widget+"}}")}, install, "passed note Widget.spec.size",
		},
		"a default in a sample": {
			runs{r(old, widget+"size: 1}}"), r(fresh, widget+"}}")}, install, "failed error Widget.spec.size",
		},
		"a zero in a status": {
			runs{r(old, widget+"}, status: {ready: false}}"), r(fresh, widget+"}}")}, install,
			"failed error Widget.status",
		},
		"an empty struct that an apply leaves out": {
			runs{r(old, issuer+"b: {}}"), applying(r(fresh, issuer+"}"))}, install, "limited warning Issuer.b",
		},
		"an empty struct that an update leaves out": {
			runs{r(old, issuer+"b: {}}"), r(fresh, issuer+"}")}, install, "failed error Issuer.b",
		},
	} {
		t.Run(name, func(t *testing.T) { runtest.Assert(t, judged(c.runs...), c.check, c.want) })
	}
}

func TestOnlyAnAddressThatTheServerHandedOutIsNoise(t *testing.T) {
	before, after := runtest.Run(t, old, "url: http://10.96.0.7"), runtest.Run(t, fresh, "url: http://10.96.3.4")
	runtest.Assert(t, judged(before, after), install, "failed error .url")
	before.Addresses["10.96.0.7"], after.Addresses["10.96.3.4"] = run.ID{Name: "web"}, run.ID{Name: "web"}
	runtest.Assert(t, judged(before, after), install, "passed")
	after.Addresses["10.96.3.4"] = run.ID{Name: "database"}
	runtest.Assert(t, judged(before, after), install, "failed error .url")
}

// A password is made up for a sample that has none. The one that a user gives must still be used.
func TestAValueThatTheUserHasWrittenIsNoNoise(t *testing.T) {
	random := runs{runtest.Run(t, old, "a: p"), runtest.Run(t, old, "a: q"), runtest.Run(t, fresh, "a: r")}
	got := judged(append(random, runtest.Created(t, old, "a: blue"), runtest.Created(t, fresh, "a: s"))...)
	runtest.Assert(t, got, install, "failed error .a")
}

func TestAValueThatIsOnlyLikeTheUsersCanBeNoise(t *testing.T) {
	created := func(builds run.Builds, content string) *run.Run { return runtest.Created(t, builds, content) }
	got := judged(created(old, "a: blue"), created(old, "a: green"), created(fresh, "a: green"))
	runtest.Assert(t, got, install, "passed")
}
