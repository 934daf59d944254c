package checks

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run/runtest"
)

// These tests hold the criteria to runs that are written by hand. TestRealRehearsals plays the actions too.

const old, upgraded, fresh = run.OldAlone, run.OldThenNew, run.NewAlone

var subject = runtest.Sample.Subject()

func judged(runs ...*run.Run) judge.Results {
	return runtest.Results(runtest.Evidence(Criteria(), runs...))
}

func inChild(names ...string) run.Location {
	return run.Location{Object: runtest.Child, Path: run.PathOf(names...)}
}

func TestOnlyLeavesOutTheScriptsThatAreNotNeeded(t *testing.T) {
	for only, want := range map[string]string{
		"scaling":     "creations others",
		"same-result": "creations",
		"upgrade":     "creations edits again",
		"rollback":    "creations again",
		"ownership":   "creations edits again",
		"old-crds":    "creations old-crds",
		"settles":     "creations edits others again old-crds",
	} {
		var got []string
		for _, s := range (Plan{LeftOut: LeftOut([]string{only}), HasOld: true, CRDsDiffer: true}).Series() {
			got = append(got, s.Name)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s needs %q", only, got)
		}
	}
}

func TestTheCommandOfATakeOverPlaysWhatCameBefore(t *testing.T) {
	for _, c := range []struct {
		script        Script
		steps         string
		isInVariation bool
		want          string
	}{
		{Edits, "same-result upgrade", false, "upgrade"},
		{Again, "same-result upgrade", true, "upgrade same-result"},
		{Others, "same-result neighbours upgrade", false, "upgrade neighbours"},
		{Again, "same-result upgrade removal rollback", true, "rollback upgrade removal"},
		{Creations, "same-result drift collisions rollback", false, "rollback"},
	} {
		r := run.New(string(c.script), upgraded)
		for check := range strings.FieldsSeq(c.steps) {
			r.Steps = append(r.Steps, &run.Step{Check: check})
		}
		r.LastStep().IsTakeOver = true
		last := judge.Step{Step: r.LastStep(), Run: r, Number: len(r.Steps) - 1}
		if got := strings.Join(ToSee(last, c.isInVariation), " "); got != c.want {
			t.Errorf("%s in %s: got %s", c.steps, c.script, got)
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
		"the upgrade adds a mark": {
			r(old, a, a), r(upgraded, a, "{a: 1, status: {b: c}}"), "upgrade", "passed note .status",
		},
		"the upgrade adds a field": {r(old, a, a), r(upgraded, a, ab), "upgrade", "failed error .b"},
		"the upgrade adds an object": {
			r(old, a, a), r(upgraded, a, a+"\n---\nkind: Job"), "upgrade", "failed error Job",
		},
		"the upgrade loses":  {r(old, ab, ab), r(upgraded, ab, a), "upgrade", "failed error .b"},
		"both builds lose":   {r(old, ab, a), r(upgraded, ab, a), "upgrade", "limited warning .b"},
		"the rollback adds":  {r(old, a, a), back(a, ab), "rollback", "passed note .b"},
		"the rollback loses": {r(old, ab, ab), back(ab, a), "rollback", "failed error .b"},
		"an edit is not followed": {
			r(old, "a: red", "a: red", "a: blue"), r(upgraded, "a: red", "a: red", "a: red"),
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
	step.IsTakeOver, step.MatchesCreation = false, false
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
		{field, edited, repaired, "passed note .a"},
		{field, edited, "{a: 0, status: {id: 1}}", "failed error .a"},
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

func TestFollowsAnObjectThatComesOrGoes(t *testing.T) {
	const without, with = "a: 1", "{a: 1, b: 1}"
	played := func(builds run.Builds, before, beforeResync, after string) *run.Run {
		r := secondStep(t, builds, "removal", run.Action{}, before, after)
		r.Steps[1].BeforeResync = runtest.State(t, beforeResync)
		return r
	}
	for _, c := range []struct{ before, old, current, after, want string }{
		{without, with, with, with, "passed"},
		{without, with, without, with, "failed error .b"},
		{with, without, with, without, "failed error .b"},
		{without, without, without, with, "passed"},
		{without, without, with, with, "passed"},
	} {
		got := judged(played(old, c.before, c.old, c.after), played(upgraded, c.before, c.current, c.after))
		runtest.Assert(t, got, "removal", c.want)
	}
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
	deletion := run.Action{}
	undone := secondStep(t, upgraded, "deletion", deletion, "a: 1", "a: 1")
	undone.Steps[1].Recreated = []run.ID{runtest.Child}
	for want, current := range map[string]*run.Run{
		"passed":                            secondStep(t, upgraded, "deletion", deletion, "a: 1", ""),
		"failed error":                      secondStep(t, upgraded, "deletion", deletion, "a: 1", "a: 1"),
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
	runtest.Assert(t, judged(before, after), "upgrade", "failed error .a")
	before.Steps[1].Incidents = after.Steps[1].Incidents
	runtest.Assert(t, judged(before, after), "settles", "limited warning .a")
}

// A list that is made from a map changes in some steps and not in others, under both builds.
func TestARewriteThatTheOldBuildHasElsewhereMustComeInEveryRun(t *testing.T) {
	rewriting := func(builds run.Builds, steps ...int) *run.Run {
		played := runtest.Run(t, builds, "a: p", "a: p", "a: p")
		for _, i := range steps {
			played.Steps[i].Incidents = []run.Incident{{Kind: run.Rewrites, Sample: subject, Location: inChild("a")}}
		}
		return played
	}
	olds := []*run.Run{rewriting(old, 2), rewriting(old), rewriting(old)}
	always := append(olds, rewriting(upgraded, 1), rewriting(upgraded, 1))
	if doubts := judge.Of(runtest.Evidence(Criteria(), always...)).Doubts; len(doubts) == 0 {
		t.Error("two sightings have settled it")
	}
	runtest.Assert(t, judged(always...), "settles", "failed error .a")
	runtest.Assert(t, judged(append(always, rewriting(upgraded))...), "settles", "limited warning .a")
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
	runtest.Assert(t, runtest.Results(evidence), "settles", "limited warning")
}

func TestNeighboursWhoCouldAddNothingProveNothing(t *testing.T) {
	before, after := runtest.Run(t, old, "a: 1", "a: 1"), runtest.Run(t, upgraded, "a: 1", "a: 1")
	before.Steps[1].Check, after.Steps[1].Check = "neighbours", "neighbours"
	runtest.Assert(t, judged(before, after), "neighbours", "skipped")
}

func TestAnErrorOfTheOldBuildExcusesOnlyItsOwnStep(t *testing.T) {
	before, after := runtest.Run(t, old, "a: 1", "a: 1", "a: 1"), runtest.Run(t, upgraded, "a: 1", "a: 1", "a: 1")
	failure := []run.Incident{{Kind: run.Errs, Sample: subject}}
	before.Steps[0].Incidents, after.Steps[2].Incidents = failure, failure
	runtest.Assert(t, judged(before, after), "settles", "failed error")
}

func TestWhatABrokenReconcileLeavesUndoneHasItsCause(t *testing.T) {
	before, after := runtest.Run(t, old, "a: 1\n---\nkind: Job"), runtest.Run(t, fresh, "a: 2")
	after.Steps[0].Incidents = []run.Incident{{Kind: run.Errs, Sample: subject, Detail: "no way"}}
	got := judged(before, after).Findings
	if len(got) != 1 || got[0].Rule != "reconcile-fails" || len(got[0].Observed.Seen) != 3 {
		t.Errorf("got%s", fixture.Describe(got))
	}
}

func TestRequeues(t *testing.T) {
	every := func(period time.Duration) run.Rest {
		return run.Rest{IsDone: true, Requeues: period > 0, RequeueAfter: period}
	}
	for _, c := range []struct {
		old, current time.Duration
		want         string
	}{
		{time.Minute, time.Minute, "passed"},
		{time.Minute, 0, "failed error Widget"},
		{time.Minute, time.Hour, "failed error Widget"},
		{time.Minute + 123, time.Minute + 456, "passed"},
	} {
		before, after := runtest.Run(t, old, "a: 1"), runtest.Run(t, fresh, "a: 1")
		before.Steps[0].Rests[subject], after.Steps[0].Rests[subject] = every(c.old), every(c.current)
		runtest.Assert(t, judged(before, after), "settles", c.want)
	}
}

func TestScaling(t *testing.T) {
	const reset, left = "spec: {replicas: 1}", "spec: {replicas: 2}"
	const autoscaler = "\n---\n{kind: HorizontalPodAutoscaler, spec: {scaleTargetRef: {name: c}}}"
	for _, c := range []struct{ old, current, others, want string }{
		{reset, reset, "", "passed"},
		{left, reset, "", "failed error .spec.replicas"},
		{reset, left, "", "failed error .spec.replicas"},
		{reset, reset, autoscaler, "limited warning .spec.replicas"},
		{reset, left, autoscaler, "passed note .spec.replicas"},
	} {
		scaled := run.Action{Location: inChild("spec", "replicas"), Value: "2"}
		before := secondStep(t, old, "scaling", scaled, reset+c.others, c.old+c.others)
		after := secondStep(t, upgraded, "scaling", scaled, reset+c.others, c.current+c.others)
		runtest.Assert(t, judged(before, after), "scaling", c.want)
	}
}

func TestTheNewBuildNeedNotDoWhatTheOldOneDidByChance(t *testing.T) {
	const reset, left = "spec: {replicas: 1}", "spec: {replicas: 2}"
	for check, action := range map[string]run.Action{
		"scaling":    {Location: inChild("spec", "replicas"), Value: "2"},
		"collisions": {Location: inChild(), Value: ofNobody},
	} {
		play := func(builds run.Builds, after string) *run.Run {
			return secondStep(t, builds, check, action, left, after)
		}
		runs := []*run.Run{play(upgraded, left), play(upgraded, left), play(old, reset), play(old, left)}
		runtest.Assert(t, judged(runs...), check, "passed")
	}
}

func TestForeignObjects(t *testing.T) {
	const spared, taken = "a: theirs", "a: ours"
	for _, c := range []struct{ whose, old, current, want string }{
		{ofNobody, taken, taken, "passed"},
		{ofAnother, taken, taken, "limited warning"},
		{ofNobody, spared, taken, "failed error"},
		{ofNobody, spared, "", "failed error"},
		{ofNobody, taken, spared, "failed error"},
		{ofAnother, taken, spared, "passed note"},
	} {
		occupied := run.Action{Location: inChild(), Value: c.whose}
		before := secondStep(t, old, "collisions", occupied, spared, c.old)
		after := secondStep(t, upgraded, "collisions", occupied, spared, c.current)
		runtest.Assert(t, judged(before, after), "collisions", c.want)
	}
}

func TestOwnership(t *testing.T) {
	const format = `{a: 1, spec: {selector: {b: 1}}, metadata: {managedFields: [
		{manager: old, operation: Update, fieldsV1: {%s}},
		{manager: new, operation: Apply, fieldsV1: {"f:a": {}, "f:spec": {"f:selector": {}}}}]}}`
	for _, c := range []struct {
		held        string
		isByHelpers bool
		want        string
	}{
		{``, false, "passed"},
		{`"f:a": {}`, false, "failed error"},
		{`"f:a": {}`, true, "passed"},
		{`"f:spec": {"f:selector": {}}`, false, "passed"},
	} {
		content := fmt.Sprintf(format, c.held)
		before, after := runtest.Run(t, old, content, content), runtest.Run(t, upgraded, content, content)
		after.Steps[0].Requests[0].Manager = "old"
		apply := &after.Steps[1].Requests[0]
		apply.Manager, apply.IsApply, apply.IsByHelpers = "new", true, c.isByHelpers
		runtest.Assert(t, judged(before, after), "ownership", c.want)
	}

	before, after := runtest.Run(t, old, "a: 1", "a: 1"), runtest.Run(t, upgraded, "a: 1", "a: 1")
	after.Steps[1].Collected = []run.Collection{{Object: runtest.Child, Owners: []metav1.OwnerReference{{UID: "x"}}}}
	runtest.Assert(t, judged(before, after), "ownership", "failed error .metadata.ownerReferences")
	after.UIDs["x"] = run.ID{Kind: "Service", Name: "that was deleted"}
	runtest.Assert(t, judged(before, after), "ownership", "passed")
}

func TestOnlyABuildWithoutTheHelpersIsExcusedAfterARestore(t *testing.T) {
	const full, empty = "{a: 1, b: 1}", "a: 1"
	before, after := runtest.Run(t, old, full, full, empty), runtest.Run(t, upgraded, full, full, full)
	runtest.Assert(t, judged(before, after), "removal", "failed error .b")
	before.Steps[2].Name, after.Steps[2].Name = stepDropRestored, stepDropRestored
	runtest.Assert(t, judged(before, after), "removal", "limited warning .b")
	after.Steps[1].Requests[0].IsByHelpers = true
	runtest.Assert(t, judged(before, after), "removal", "failed error .b")
}
