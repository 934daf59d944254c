// Package runtest writes runs by hand, so that tests of the judge and of the checks need no server.
package runtest

import (
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Sample is the one sample of every run, and Own its object. Child is the object that most tests give it.
var (
	Sample = run.Sample{
		Object: &unstructured.Unstructured{
			Object: jsonobj.Object{"kind": "Widget", "metadata": jsonobj.Object{"name": "w"}},
		},
		Kind: crdschema.KindVersion{CRD: &crdschema.CRD{}, Version: &crdschema.Version{}},
		File: "sample.yaml",
	}
	Own   = run.ID{Group: "example.com", Kind: "Widget", Name: "w"}
	Child = run.ID{Group: "apps", Kind: "Deployment", Name: "c"}
)

// Given is the sample as the project has it, and Edited as the third step of a [Run] leaves it.
const Given, Edited = `{"spec":{"colour":"red"}}`, `{"spec":{"colour":"blue"}}`

// Run has up to three steps, which leave the objects as the texts say: see [State].
// The steps are an install, a restart, and an edit of the sample's colour from red to blue.
func Run(t fixture.T, builds run.Builds, contents ...string) *run.Run {
	r := run.New("", builds)
	r.Steps = []*run.Step{
		{Name: run.StepInstall, Check: "same-result", Builds: run.OldAlone, IsUndisturbed: true},
		{Name: run.StepRestart, Check: "upgrade", Builds: builds, IsTakeOver: true, MatchesCreation: true},
		{Name: "edit", Check: "removal", Builds: builds, MatchesCreation: true},
	}[:len(contents)]
	if builds == run.NewAlone || builds == run.NewThenOld {
		r.Steps[0].Builds = run.NewAlone
	}
	subject := Sample.Subject()
	r.Samples[subject] = Own
	var before run.State
	for i, step := range r.Steps {
		step.Before, step.After = before, State(t, contents[i])
		step.Descriptions = map[run.Subject]run.Description{subject: {When: "in the test", IsCreation: i == 0}}
		step.Contents = map[run.Subject]string{subject: []string{Given, Given, Edited}[i]}
		step.Rests = map[run.Subject]run.Rest{subject: {IsDone: true}}
		step.Requests = []run.Request{{Sample: subject, Object: Child, Code: http.StatusOK}}
		for id := range step.After {
			r.SampleOf[id] = subject
		}
		before = step.After
	}
	return r
}

// Created has one step, in which the sample is created with the content [Edited].
func Created(t fixture.T, builds run.Builds, content string) *run.Run {
	r := Run(t, builds, content)
	step := r.Steps[0]
	step.Name, step.IsUndisturbed, step.MayBeRefused, step.Contents[Sample.Subject()] = "create", false, true, Edited
	return r
}

// State has the sample, and an object for each YAML document. One without a kind is the [Child]. One with a kind may
// have a group, and is named by its field "as".
func State(t fixture.T, content string) run.State {
	objects, err := jsonobj.DecodeAll([]byte(content))
	fixture.Must(t, err)
	state := run.State{Own: run.NewObject(jsonobj.Object{"spec": jsonobj.Object{"colour": "red"}})}
	for _, object := range objects {
		id := Child
		if kind, ok := object["kind"].(string); ok {
			id = run.ID{Kind: kind}
			id.Group, _ = object["group"].(string)
			id.Name, _ = object["as"].(string)
		}
		if id.Kind == Own.Kind {
			id = Own
		}
		delete(object, "group")
		delete(object, "as")
		state[id] = run.NewObject(object)
	}
	return state
}

// Evidence has the runs, and no Secrets.
func Evidence(checks map[string]judge.Criteria, runs ...*run.Run) judge.Evidence {
	return judge.Evidence{
		Checks:  checks,
		Samples: []run.Sample{Sample},
		Runs:    runs,
		HasOld:  slices.ContainsFunc(runs, func(r *run.Run) bool { return r.Builds == run.OldAlone }),
		Filter:  secret.NewFilter(),
	}
}

// Results judges the evidence, with a config that has these accept entries.
func Results(evidence judge.Evidence, accepted ...config.Accept) judge.Results {
	return judge.Of(evidence).Results(config.Config{Accept: accepted}, nil)
}

// Assert wants the status of a check, and then the severity and the field with which it has first seen each cause.
// The field is without the Kind of the [Child].
func Assert(t fixture.T, got judge.Results, check, want string) {
	t.Helper()
	result := got.Checks[slices.IndexFunc(got.Checks, func(c report.Result) bool { return c.ID == check })]
	text := string(result.Status)
	for _, f := range got.Findings {
		if i := slices.IndexFunc(f.Observed.Seen, func(s report.Sighting) bool { return s.Check == check }); i >= 0 {
			seen := f.Observed.Seen[i]
			text += " " + strings.TrimSpace(string(seen.Severity)+" "+strings.TrimPrefix(seen.Field, Child.Kind))
		}
	}
	if text != want {
		t.Errorf("want %s: %s, got %s (%s)%s", check, want, text, result.Reason, fixture.Describe(got.Findings))
	}
}
