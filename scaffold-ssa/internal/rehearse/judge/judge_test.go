package judge

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// These tests hold the rules to recordings that are written by hand. TestRealRehearsals makes real ones.

var (
	child  = state.ID{Kind: "ConfigMap", Name: "c"}
	sample = func() recording.Sample {
		crd := &crdschema.CRD{}
		crd.Spec.Names.Kind = "Widget"
		kind := crdschema.KindVersion{CRD: crd, Version: &crdschema.Version{}}
		return recording.Sample{Object: &unstructured.Unstructured{}, Kind: kind, File: "sample.yaml"}
	}()
	subject = sample.Subject()
)

// run has the child's content after an install, after a restart, and after spec.colour is changed from red to blue.
// A text that is empty stands for no child, and a run with fewer texts ends sooner.
func run(t *testing.T, cast recording.Cast, contents ...string) *recording.Recording {
	steps := []*recording.Step{
		{Name: recording.StepInstall, Check: recording.SameResult, Cast: recording.Old},
		{Name: recording.StepRestart, Check: recording.Upgrade, Cast: cast},
		{Name: "variation", Check: recording.Removal, Cast: cast},
	}[:len(contents)]
	if cast == recording.New {
		steps[0].Cast = cast
	}
	var before state.State
	for i, step := range steps {
		step.Before, step.After = before, state.State{}
		objects, err := jsonobj.DecodeAll([]byte(contents[i]))
		fixture.Must(t, err)
		for _, object := range objects {
			step.After[child] = state.NewObject(object)
		}
		step.Did = map[recording.Subject]recording.Deed{subject: {Values: jsonobj.List{"colour", "red", "blue"}}}
		step.Requests = []recording.Request{{Sample: subject, Object: child, Code: 200}}
		before = step.After
	}
	return &recording.Recording{Cast: cast, Steps: steps, Owners: map[state.ID]recording.Subject{child: subject}}
}

func judged(settings config.Config, runs ...*recording.Recording) report.Part {
	evidence := Evidence{Samples: []recording.Sample{sample}, Recordings: runs, Filter: secret.NewFilter()}
	evidence.HasOld = slices.ContainsFunc(runs, func(r *recording.Recording) bool { return r.Cast == recording.Old })
	evidence.Ignore = settings.Rehearse.Ignore
	return Of(evidence).Results(settings)
}

// assert takes the check's status, and then the severity and the field of each finding.
func assert(t *testing.T, got report.Part, id recording.Check, want string) {
	t.Helper()
	result := got.Checks[slices.IndexFunc(got.Checks, func(c report.Result) bool { return c.ID == string(id) })]
	words := []string{string(result.Status)}
	for _, f := range got.Findings {
		words = append(words, string(f.Severity), f.Field)
	}
	if strings.Join(words, " ") != want {
		t.Errorf("want %s: %s, got %s (%s)%s", id, want, words, result.Reason, fixture.Describe(got.Findings))
	}
}

func TestComparison(t *testing.T) {
	const old, upgraded, fresh = recording.Old, recording.OldThenNew, recording.New
	type runs = []*recording.Recording
	for name, c := range map[string]struct {
		runs  runs
		check recording.Check
		want  string
	}{
		"the same": {runs{run(t, old, "a: 1"), run(t, fresh, "a: 1")}, recording.SameResult, "passed"},
		"a part is named once": {
			runs{run(t, old, "{a: {b: 1, c: 2}, d: 1}"), run(t, fresh, "d: 1")},
			recording.SameResult, "failed error ConfigMap.a",
		},
		"another order": {
			runs{run(t, old, "env: [{name: a}, {name: b}]"), run(t, fresh, "env: [{name: b}, {name: a}]")},
			recording.SameResult, "passed note ConfigMap.env[order]",
		},
		"another order in a Pod template": {
			runs{
				run(t, old, "spec: {template: {env: [{name: a}, {name: b}]}}"),
				run(t, fresh, "spec: {template: {env: [{name: b}, {name: a}]}}"),
			},
			recording.SameResult, "failed error ConfigMap.spec.template.env[order]",
		},
		"an order that is random": {
			runs{
				run(t, old, "env: [{name: a}, {name: b}]"), run(t, old, "env: [{name: b}, {name: a}]"),
				run(t, fresh, "env: [{name: b}, {name: a}]"),
			},
			recording.SameResult, "passed",
		},
		"times differ": {
			runs{run(t, old, "a: at 2026-01-01T10:00:00Z"), run(t, fresh, "a: at 2026-01-01T10:00:07Z")},
			recording.SameResult, "passed",
		},
		"a random value": {
			runs{run(t, old, "a: p"), run(t, old, "a: q"), run(t, fresh, "a: r")}, recording.SameResult, "passed",
		},
		"a random value is missing": {
			runs{run(t, old, "{a: p, b: 1}"), run(t, old, "{a: q, b: 1}"), run(t, fresh, "b: 1")},
			recording.SameResult, "failed error ConfigMap.a",
		},
		"a random value is made anew": {
			runs{run(t, old, "a: p", "a: p"), run(t, upgraded, "a: q", "a: r")},
			recording.Upgrade, "failed error ConfigMap.a",
		},
		"both make it anew": {
			runs{run(t, old, "a: p", "a: s"), run(t, old, "a: t", "a: u"), run(t, upgraded, "a: q", "a: r")},
			recording.Upgrade, "limited warning ConfigMap.a",
		},
		"made again": {
			runs{
				run(t, old, "metadata: {uid: p}", "metadata: {uid: p}"),
				run(t, upgraded, "metadata: {uid: q}", "metadata: {uid: r}"),
			},
			recording.Upgrade, "failed error ConfigMap.metadata.uid",
		},
		"twice in the same step": {
			runs{
				run(t, old, "a: 1", "a: 1", "a: 1"),
				run(t, upgraded, "a: 1", "a: 2", "a: 2"), run(t, upgraded, "a: 1", "a: 2", "a: 2"),
			},
			recording.Upgrade, "failed error ConfigMap.a",
		},
		"what comes and goes is no pass": {
			runs{run(t, old, "a: 1"), run(t, old, ""), run(t, fresh, "a: 2")}, recording.SameResult, "limited",
		},
		"in one run of two": {
			runs{run(t, old, "a: 1"), run(t, fresh, "a: 2"), run(t, fresh, "a: 1")},
			recording.SameResult, "limited warning ConfigMap.a",
		},
		"the upgrade only adds": {
			runs{run(t, old, "a: 1", "a: 1"), run(t, upgraded, "a: 1", "{a: 1, b: 1}")},
			recording.Upgrade, "passed note ConfigMap.b",
		},
		"a loss is not blamed on later steps": {
			runs{run(t, old, "a: 1", "a: 1", "a: 1"), run(t, upgraded, "a: 1", "", "")},
			recording.Removal, "passed error ConfigMap",
		},
		"an edit is not followed": {
			runs{run(t, old, "a: red", "a: red", "a: blue"), run(t, upgraded, "a: red", "a: red", "a: red")},
			recording.Removal, "failed error ConfigMap.a",
		},
		"an edit is followed further": {
			runs{run(t, old, "a: red", "a: red", "a: red"), run(t, upgraded, "a: red", "a: red", "a: blue")},
			recording.Removal, "passed note ConfigMap.a",
		},
		"an edit loses something else": {
			runs{run(t, old, "a: key", "a: key", "a: key"), run(t, upgraded, "a: key", "a: key", "a: none")},
			recording.Removal, "failed error ConfigMap.a",
		},
		"the old build never got there": {
			runs{run(t, old, "a: 1"), run(t, upgraded, "a: 1", "a: 2")}, recording.Upgrade, "skipped",
		},
		"without a ref": {runs{run(t, fresh, "a: 1")}, recording.SameResult, "skipped"},
	} {
		t.Run(name, func(t *testing.T) { assert(t, judged(config.Config{}, c.runs...), c.check, c.want) })
	}
}

// A controller that acts once a minute may well do so in both runs of the new build, and in none of the old.
func TestWhatFallsIntoAnotherStepEachTimeIsChance(t *testing.T) {
	edits := func(cast recording.Cast, contents ...string) *recording.Recording {
		played := run(t, cast, contents...)
		played.Steps[1].Name, played.Steps[1].Check = "another variation", recording.Removal
		return played
	}
	got := judged(config.Config{},
		edits(recording.Old, "jobs: 0", "jobs: 0", "jobs: 0"),
		edits(recording.OldThenNew, "jobs: 0", "jobs: 1", "jobs: 1"),
		edits(recording.OldThenNew, "jobs: 0", "jobs: 0", "jobs: 1"),
	)
	assert(t, got, recording.Removal, "limited warning ConfigMap.jobs")
}

func TestIdleIsNoPass(t *testing.T) {
	old, current := run(t, recording.Old, ""), run(t, recording.New, "")
	old.Steps[0].Requests = nil
	current.Steps[0].Requests = nil
	for _, id := range recording.Checks {
		assert(t, judged(config.Config{}, old, current), id, "skipped")
	}
}

func TestTrials(t *testing.T) {
	const right, wrong = recording.Right, recording.Wrong
	for _, c := range []struct {
		trial        recording.Trial
		check        recording.Check
		old, current recording.Grade
		want         string
	}{
		{recording.Trial{Question: recording.Repairs}, recording.Drift, right, wrong, "failed error"},
		{recording.Trial{Question: recording.Repairs}, recording.Drift, wrong, wrong, "limited warning"},
		{recording.Trial{Question: recording.Repairs}, recording.Drift, wrong, right, "passed"},
		{recording.Trial{Question: recording.Repairs, Unowned: true}, recording.Drift, right, wrong, "passed note"},
		{recording.Trial{Question: recording.Spares}, recording.Neighbours, right, recording.Partly, "failed error"},
		{recording.Trial{Question: recording.Spares}, recording.Neighbours, wrong, right, "passed note"},
		{recording.Trial{Question: recording.Loops}, recording.Settles, wrong, wrong, "limited warning"},
	} {
		old, current := run(t, recording.Old, "a: 1", "a: 1"), run(t, recording.OldThenNew, "a: 1", "a: 1")
		c.trial.Sample = subject
		c.trial.Object = child
		for played, grade := range map[*recording.Recording]recording.Grade{old: c.old, current: c.current} {
			c.trial.Grade = grade
			played.Steps[1].Check = c.check
			played.Steps[1].Trials = []recording.Trial{c.trial}
		}
		if c.want != "passed" {
			c.want += " ConfigMap"
		}
		assert(t, judged(config.Config{}, old, current), c.check, c.want)
	}
}

func TestAnEditedStatus(t *testing.T) {
	edited := func(cast recording.Cast, grade recording.Grade) *recording.Recording {
		played := run(t, cast, "a: 1", "a: 1", "a: 1")
		trial := recording.Trial{Question: recording.Repairs, Sample: subject, Grade: grade}
		trial.Spot = state.Spot{Object: child, Path: state.PathOf("status", "id")}
		played.Steps[2].Check = recording.Drift
		played.Steps[2].Trials = []recording.Trial{trial}
		return played
	}
	for want, grades := range map[string][2]recording.Grade{
		"passed":                           {recording.Right, recording.Right},
		"failed error ConfigMap.status.id": {recording.Right, recording.Wrong},
		"skipped":                          {recording.Wrong, recording.Wrong},
	} {
		got := judged(config.Config{}, edited(recording.Old, grades[0]), edited(recording.OldThenNew, grades[1]))
		assert(t, got, recording.Drift, want)
	}
}

func TestALoopHidesNoLoss(t *testing.T) {
	old, current := run(t, recording.Old, "a: p", "a: p"), run(t, recording.OldThenNew, "a: q", "a: r")
	loop := recording.Trial{Question: recording.Loops, Sample: subject, Grade: recording.Wrong}
	loop.Spot = state.Spot{Object: child, Path: state.PathOf("a")}
	current.Steps[1].Trials = []recording.Trial{loop}
	assert(t, judged(config.Config{}, old, current), recording.Upgrade, "failed error ConfigMap.a error ConfigMap.a")
}

func TestGettingFurtherIsNoFailure(t *testing.T) {
	old, current := run(t, recording.Old, "status: {error: x}"), run(t, recording.New, "status: {error: z}")
	old.Steps[0].Trials = []recording.Trial{{Question: recording.Errs, Sample: subject, Grade: recording.Wrong}}
	assert(t, judged(config.Config{}, old, current), recording.SameResult, "passed note ConfigMap.status.error")
}

func TestWithoutARefAControllerThatAlwaysFailsIsAnError(t *testing.T) {
	failing := run(t, recording.New, "a: 1")
	failing.Steps[0].Trials = []recording.Trial{{Question: recording.Errs, Sample: subject, Grade: recording.Wrong}}
	assert(t, judged(config.Config{}, failing), recording.Settles, "failed error ")

	// If another sample of the Kind gets through, this one may only lack something that a cluster would have.
	other := sample
	other.Object = &unstructured.Unstructured{}
	other.Object.SetName("other")
	failing.Steps[0].Requests = append(failing.Steps[0].Requests, recording.Request{Sample: other.Subject()})
	evidence := Evidence{Samples: []recording.Sample{sample, other}, Filter: secret.NewFilter()}
	evidence.Recordings = []*recording.Recording{failing}
	assert(t, Of(evidence).Results(config.Config{}), recording.Settles, "limited warning ")
}

func TestWhatBothBuildsLeaveOver(t *testing.T) {
	runs := []*recording.Recording{
		run(t, recording.Old, "{a: 1, b: 1}", "{a: 1, b: 1}", "{a: 1, b: 1}"),
		run(t, recording.OldThenNew, "{a: 1, b: 1}", "{a: 1, b: 1}", "{a: 1, b: 1}"),
		run(t, recording.New, "a: 1"),
	}
	runs[0].Steps[2].Name = recording.StepDropAll
	runs[1].Steps[2].Name = recording.StepDropAll
	runs[2].Steps[0].Name = recording.StepInstallSmall
	assert(t, judged(config.Config{}, runs...), recording.Removal, "limited warning ConfigMap.b")
}

func TestTheConfigHasItsSay(t *testing.T) {
	runs := []*recording.Recording{
		run(t, recording.Old, "{a: {b: 1}, ab: 1}"),
		run(t, recording.New, "{a: {b: 2}, ab: 2}"),
	}
	ignoring := func(pattern string) config.Config {
		return config.Config{Rehearse: config.Rehearse{Ignore: []string{pattern}}}
	}
	assert(t, judged(ignoring("ConfigMap.a"), runs...), recording.SameResult, "failed error ConfigMap.ab")
	assert(t, judged(ignoring("*.a*"), runs...), recording.SameResult, "passed")
	accepting := ignoring("ConfigMap.a")
	accepting.Accept = []config.Accept{{Rule: resultDiffers.Name, Field: "ConfigMap.ab", Reason: "meant"}}
	assert(t, judged(accepting, runs...), recording.SameResult, "limited error ConfigMap.ab")
}
