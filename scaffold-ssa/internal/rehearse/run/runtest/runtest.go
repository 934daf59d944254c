// Package runtest writes runs by hand, so that tests of the judge and of the checks need no server.
package runtest

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Sample is the one sample of every run, and Child the one object that the manager has created for it.
var (
	Sample = run.Sample{
		Object: &unstructured.Unstructured{},
		Kind:   crdschema.KindVersion{CRD: &crdschema.CRD{}, Version: &crdschema.Version{}},
		File:   "sample.yaml",
	}
	Child = run.ID{Group: "apps", Kind: "Deployment", Name: "c"}
)

// Run has up to three steps, which leave the child as the YAML texts say. An empty text stands for no child.
// The steps are an install, a restart, and an edit of the sample's colour from red to blue.
func Run(t fixture.T, builds run.Builds, contents ...string) *run.Run {
	r := run.New("", builds)
	r.SampleOf[Child] = Sample.Subject()
	r.Steps = []*run.Step{
		{Name: run.StepInstall, Check: "same-result", Builds: run.OldAlone},
		{Name: run.StepRestart, Check: "upgrade", Builds: builds},
		{Name: "variation", Check: "removal", Builds: builds},
	}[:len(contents)]
	if builds == run.NewAlone || builds == run.NewThenOld {
		r.Steps[0].Builds = run.NewAlone
	}
	var before run.State
	for i, step := range r.Steps {
		step.Before, step.After = before, State(t, contents[i])
		edit := run.Description{When: "in the test"}
		step.Descriptions = map[run.Subject]run.Description{Sample.Subject(): edit}
		step.Requests = []run.Request{{Sample: Sample.Subject(), Object: Child, Code: http.StatusOK}}
		before = step.After
	}
	return r
}

// State has the child with this content.
func State(t fixture.T, content string) run.State {
	objects, err := jsonobj.DecodeAll([]byte(content))
	fixture.Must(t, err)
	state := run.State{}
	for _, object := range objects {
		state[Child] = run.NewObject(object)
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

// Assert wants the status of a check, and then the severity and the field of each finding, without the child's Kind.
func Assert(t fixture.T, got report.Part, check, want string) {
	t.Helper()
	result := got.Checks[slices.IndexFunc(got.Checks, func(c report.Result) bool { return c.ID == check })]
	text := string(result.Status)
	for _, f := range got.Findings {
		text += strings.TrimRight(fmt.Sprintf(" %s %s", f.Severity, strings.TrimPrefix(f.Field, Child.Kind)), " ")
	}
	if text != want {
		t.Errorf("want %s: %s, got %s (%s)%s", check, want, text, result.Reason, fixture.Describe(got.Findings))
	}
}
