package checks

import (
	"net/http"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run/runtest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// These tests hold the criteria to runs that are written by hand. TestRealRehearsals plays the actions too.

const old, upgraded, fresh = run.OldAlone, run.OldThenNew, run.NewAlone

var subject = runtest.Sample.Subject()

func judged(runs ...*run.Run) report.Part {
	return judge.Of(runtest.Evidence(Criteria(), runs...)).Results(config.Config{})
}

func inChild(names ...string) run.Location {
	return run.Location{Object: runtest.Child, Path: run.PathOf(names...)}
}

// A script must not let the new build write a field before the step that looks for a missing hand-over.
func TestTheOrderOfTheScripts(t *testing.T) {
	for script, want := range map[Script][]string{
		Edits:  {"same-result", "upgrade", "removal", "deletion"},
		Others: {"same-result", "neighbours", "drift", "deletion"},
	} {
		var got []string
		for _, action := range script.actions() {
			if slices.Contains(want, action.check) {
				got = append(got, action.check)
			}
		}
		if !slices.Equal(slices.Compact(got), want) {
			t.Errorf("%s plays %q", script, got)
		}
	}
}

func TestIdleIsNoPass(t *testing.T) {
	before, after := runtest.Run(t, old, ""), runtest.Run(t, fresh, "")
	before.Steps[0].Requests, after.Steps[0].Requests = nil, nil
	for _, name := range Names() {
		runtest.Assert(t, judged(before, after), name, "skipped")
	}
}

func TestWhichDifferencesAreHarmless(t *testing.T) {
	r := func(builds run.Builds, contents ...string) *run.Run { return runtest.Run(t, builds, contents...) }
	back := func(contents ...string) *run.Run {
		played := r(run.NewThenOld, contents...)
		played.Steps[1].Check = "rollback"
		return played
	}
	const a, ab = "a: 1", "{a: 1, b: 1}"
	for name, c := range map[string]struct {
		old, current *run.Run
		check, want  string
	}{
		"the upgrade adds":   {r(old, a, a), r(upgraded, a, ab), "upgrade", "passed note .b"},
		"the upgrade loses":  {r(old, ab, ab), r(upgraded, ab, a), "upgrade", "failed error .b"},
		"both builds lose":   {r(old, ab, a), r(upgraded, ab, a), "upgrade", "limited warning .b"},
		"the rollback adds":  {r(old, a, a), back(a, ab), "rollback", "passed"},
		"the rollback loses": {r(old, ab, ab), back(ab, a), "rollback", "failed error .b"},
		"an edit is not followed": {
			r(old, "a: red", "a: red", "a: blue"), r(upgraded, "a: red", "a: red", "a: red"),
			"removal", "failed error .a",
		},
		"an edit is followed further": {
			r(old, "a: red", "a: red", "a: red"), r(upgraded, "a: red", "a: red", "a: blue"),
			"removal", "passed note .a",
		},
		"an edit loses something else": {
			r(old, "a: key", "a: key", "a: key"), r(upgraded, "a: key", "a: key", "a: none"),
			"removal", "failed error .a",
		},
	} {
		t.Run(name, func(t *testing.T) { runtest.Assert(t, judged(c.old, c.current), c.check, c.want) })
	}
}

// secondStep returns a run whose second step is of a check, has an action, and leaves the child as after says.
func secondStep(t *testing.T, builds run.Builds, check string, action run.Action, before, after string) *run.Run {
	played := runtest.Run(t, builds, before, after)
	action.Sample = subject
	step := played.Steps[1]
	step.Name, step.Check, step.Actions, step.BeforeResync = "second", check, []run.Action{action}, step.After
	return played
}

func TestDrift(t *testing.T) {
	const repaired, edited = "{a: 1, status: {id: 1}}", "{a: 2, status: {id: 1}}"
	const editedStatus = "{a: 1, status: {id: 2}}"
	field := run.Action{Location: inChild("a"), Value: "2"}
	status := run.Action{Location: inChild("status", "id"), Value: "2"}
	for _, c := range []struct {
		action             run.Action
		old, current, want string
	}{
		{field, repaired, edited, "failed error .a"},
		{field, edited, edited, "limited warning .a"},
		{field, edited, repaired, "passed"},
		{run.Action{Location: inChild("a"), Value: "2", WasDefault: true}, repaired, edited, "passed note .a"},
		{status, repaired, repaired, "passed"},
		{status, repaired, editedStatus, "failed error .status.id"},
		{status, editedStatus, editedStatus, "skipped"},
	} {
		before := secondStep(t, old, "drift", c.action, repaired, c.old)
		after := secondStep(t, upgraded, "drift", c.action, repaired, c.current)
		runtest.Assert(t, judged(before, after), "drift", c.want)
	}

	late := secondStep(t, upgraded, "drift", field, repaired, repaired)
	late.Steps[1].BeforeResync = runtest.State(t, edited)
	runtest.Assert(t, judged(secondStep(t, old, "drift", field, repaired, repaired), late), "drift", "failed error .a")
}

func TestNeighbours(t *testing.T) {
	const gone, kept = "a: 1", "{a: 1, neighbour10: x}"
	const claimed = `{a: 1, neighbour10: x,
		metadata: {managedFields: [{operation: Apply, fieldsV1: {"f:neighbour10": {}}}]}}`
	for _, c := range []struct{ old, current, want string }{
		{kept, kept, "passed"},
		{kept, gone, "failed error .neighbour10"},
		{kept, claimed, "failed error .neighbour10"},
		{gone, gone, "limited warning .neighbour10"},
		{gone, kept, "passed note .neighbour10"},
	} {
		addition := run.Action{Actor: actor.Stranger, Location: inChild("neighbour10")}
		before := secondStep(t, old, "neighbours", addition, gone, c.old)
		after := secondStep(t, upgraded, "neighbours", addition, gone, c.current)
		runtest.Assert(t, judged(before, after), "neighbours", c.want)
	}
}

func TestDeletion(t *testing.T) {
	const stuck = `metadata: {deletionTimestamp: "2026-01-01T00:00:00Z", finalizers: [x.io/a]}`
	deletion := run.Action{Location: inChild()}
	undone := secondStep(t, upgraded, "deletion", deletion, "a: 1", "a: 1")
	undone.Steps[1].Recreated = []run.ID{runtest.Child}
	for want, current := range map[string]*run.Run{
		"passed":                            secondStep(t, upgraded, "deletion", deletion, "a: 1", ""),
		"failed error .metadata.uid":        undone,
		"failed error .metadata.finalizers": secondStep(t, upgraded, "deletion", deletion, "a: 1", stuck),
	} {
		runtest.Assert(t, judged(secondStep(t, old, "deletion", deletion, "a: 1", ""), current), "deletion", want)
	}
}

func TestOnlyACreationAfterTheDeletionBringsBack(t *testing.T) {
	early, late, other := run.ID{Name: "early"}, run.ID{Name: "late"}, run.ID{Name: "not deleted"}
	step := &run.Step{Requests: []run.Request{
		{Object: early, Code: http.StatusCreated},
		{Object: late, Code: http.StatusCreated},
		{Object: early, Code: http.StatusOK},
		{Object: early, Code: http.StatusCreated, Subresource: "eviction"},
		{Object: other, Code: http.StatusCreated},
	}}
	noteRecreated(step, 1, func(id run.ID) bool { return id != other })
	if !slices.Equal(step.Recreated, []run.ID{late}) {
		t.Errorf("got %v", step.Recreated)
	}
}

func TestATemplateThatIsChangedBackHasRolledOut(t *testing.T) {
	before, after := runtest.Run(t, old, "a: 1", "a: 1"), runtest.Run(t, upgraded, "a: 1", "a: 1")
	after.Steps[1].Requests[0].Changed = []run.Path{run.PathOf("spec", "replicas")}
	runtest.Assert(t, judged(before, after), "upgrade", "passed")
	after.Steps[1].Requests[0].Changed = []run.Path{run.PodTemplate.Field("x")}
	runtest.Assert(t, judged(before, after), "upgrade", "failed error .spec.template.x")
}

func TestPermissions(t *testing.T) {
	before, after := runtest.Run(t, old, "a: 1"), runtest.Run(t, fresh, "a: 1")
	runtest.Assert(t, judged(before, after), "permissions", "passed")
	after.Steps[0].Requests[0].Forbidden = true
	runtest.Assert(t, judged(before, after), "permissions", "failed error")
	before.Steps[0].Requests[0].Forbidden = true
	runtest.Assert(t, judged(before, after), "permissions", "limited warning")
}

func TestLoops(t *testing.T) {
	before, after := runtest.Run(t, old, "a: p", "a: p"), runtest.Run(t, upgraded, "a: q", "a: r")
	after.Steps[1].Incidents = []run.Incident{{Kind: run.Loops, Sample: subject, Location: inChild("a")}}
	// The new build's loop does not hide what it overwrites.
	runtest.Assert(t, judged(before, after), "upgrade", "failed error .a error .a")
	before.Steps[1].Incidents = after.Steps[1].Incidents
	runtest.Assert(t, judged(before, after), "settles", "limited warning .a")
}

func TestWithoutARefAControllerThatAlwaysFailsIsAnError(t *testing.T) {
	failing := runtest.Run(t, fresh, "a: 1")
	failing.Steps[0].Incidents = []run.Incident{{Kind: run.Errs, Sample: subject}}
	runtest.Assert(t, judged(failing), "settles", "failed error")

	// If another sample of the Kind gets through, this one may only lack something that a cluster would have.
	other := runtest.Sample
	other.Object = &unstructured.Unstructured{}
	other.Object.SetName("other")
	failing.Steps[0].Requests = append(failing.Steps[0].Requests, run.Request{Sample: other.Subject()})
	evidence := runtest.Evidence(Criteria(), failing)
	evidence.Samples = append(evidence.Samples, other)
	runtest.Assert(t, judge.Of(evidence).Results(config.Config{}), "settles", "limited warning")
}

func TestWhatBothBuildsLeaveOver(t *testing.T) {
	const full = "{a: 1, b: 1}"
	before, after := runtest.Run(t, old, full, full, full), runtest.Run(t, upgraded, full, full, full)
	reference := runtest.Run(t, fresh, "a: 1")
	before.Steps[2].Name, after.Steps[2].Name, reference.Steps[0].Name = stepDropAll, stepDropAll, stepInstallSmall
	runtest.Assert(t, judged(before, after, reference), "removal", "limited warning .b")
}
