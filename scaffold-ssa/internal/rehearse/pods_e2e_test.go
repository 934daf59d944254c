//go:build e2e

package rehearse

import (
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/checks"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/vary"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var workloadRights = []string{"config/default", "config/workload-rights.yaml"}

// Once its Pods run, this manager fails before its first write. That is no fault, and must hide none.
func testDials(t *testing.T, env *setup) {
	play := func(old *world.Build, seeds string) report.Part {
		r := env.rehearsal(old, env.build(t, seeds, workloadRights...), "site-sample-v1")
		r.Plan.LeftOut, r.Plan.CRDsDiffer = checks.LeftOut([]string{"drift"}), false
		judgement, err := r.Run(t.Context())
		fixture.Must(t, err)
		return resultsOf(judgement)
	}
	for _, seeds := range []string{"dials", "dials by-name"} {
		got := play(nil, seeds)
		for _, result := range got.Checks {
			isAtLine := strings.Contains(result.Reason, "calls its Pods at "+controllerDir+"/readiness_seeds.go:")
			if result.ID == "drift" && (result.Status != report.Limited || !isAtLine || len(got.Findings) > 0) {
				t.Errorf("with %s, got %+v and:%s", seeds, result, fixture.Describe(got.Findings))
			}
		}
	}
	// A call that it makes with pending Pods too must not excuse what it gets wrong then.
	got := play(nil, "dials by-name always no-force")
	if !strings.Contains(fixture.Describe(got.Findings), "repaired") {
		t.Errorf("got %+v, and:%s", got.Checks, fixture.Describe(got.Findings))
	}
	got = play(env.build(t, "dials", workloadRights...), "dials no-force")
	assertFailures(t, got, fails("drift", "is not repaired", "with Pods that stay pending", "ForceOwnership"))
}

func testReconcileWaitsForPods(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "awaits-pods", workloadRights...), "site-sample-v1")
	playUntil(t, r, checks.Others, run.StepInstall)
	step := r.Runs[0].Steps[0]
	if step.After[run.ID{Kind: "ConfigMap", Namespace: "default", Name: "done"}] == nil || len(step.Incidents) > 0 {
		t.Errorf("got %v, and %+v", step.After.IDs(), step.Incidents)
	}
}

func testLoopAndJobs(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "restless-jobs", workloadRights...), "site-sample-v1")
	playUntil(t, r, checks.Others, run.StepInstall)
	step := r.Runs[0].Steps[0]
	loops := slices.ContainsFunc(step.Incidents, func(i run.Incident) bool { return i.Kind == run.Loops })
	if step.After[run.ID{Kind: "ConfigMap", Namespace: "default", Name: "done"}] == nil || !loops {
		t.Errorf("got %v, and %+v", step.After.IDs(), step.Incidents)
	}
}

func testLoopUntilPods(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "restless-without-pods", workloadRights...), "site-sample-v1")
	playUntil(t, r, checks.Others, run.StepInstall)
	step := r.Runs[0].Steps[0]
	writes := report.CountIf(step.Requests, func(request run.Request) bool { return request.Object.Name == "clock" })
	if writes < 15 || len(step.Incidents) > 0 {
		t.Errorf("got %d writes, and %+v", writes, step.Incidents)
	}
}

// interruptCreation plays the check crash on the first script alone.
func (env *setup) interruptCreation(t *testing.T, build *world.Build) (*Rehearsal, *judge.Judgement) {
	t.Helper()
	r := env.rehearsal(nil, build, "site-sample-v1")
	r.Plan.LeftOut = checks.LeftOut([]string{"crash"})
	judgement, err := r.run(t.Context(), r.Plan.Series()[:1])
	fixture.Must(t, err)
	return r, judgement
}

func testRetriedConflicts(t *testing.T, env *setup) {
	r, judgement := env.interruptCreation(t, env.build(t, "retries"))
	if writes, crashes, conflicts := checks.Share(judgement); crashes != writes || conflicts != writes {
		t.Errorf("of %d writes, %d have had a crash and %d a conflict", writes, crashes, conflicts)
	}
	if !slices.ContainsFunc(r.Runs, func(played *run.Run) bool {
		return report.CountIf(played.Steps[0].Faults, func(i run.Injection) bool {
			return i.Kind == run.Conflict && path.Base(i.Line.File) == "crash_seeds.go"
		}) == 3
	}) {
		t.Error("no run has had all three conflicts")
	}
}

func testFaultsInLoop(t *testing.T, env *setup) {
	r, judgement := env.interruptCreation(t, env.build(t, "restless-jobs", workloadRights...))
	if writes, crashes, conflicts := checks.Share(judgement); crashes == 0 || conflicts == 0 {
		t.Errorf("of %d writes, %d have had a crash and %d a conflict", writes, crashes, conflicts)
	}
	for _, played := range r.Runs {
		for _, fault := range played.Planned {
			if fault.Object.Name == "clock" && fault.Number >= 2 {
				t.Fatalf("a fault is planned for round %d of the loop", fault.Number+1)
			}
		}
	}
}

func testChoiceAfterFailure(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "jobs", workloadRights...), "site-sample-v1")
	r.Plan.LeftOut = checks.LeftOut([]string{"readiness", "same-result"})
	r.Plan.Variations = checks.NewVariations([]vary.Hint{
		{Kind: "Site", Path: crdschema.Path{"metadata", "annotations", "on-failure"}, Values: jsonobj.List{"report"}},
	})
	playUntil(t, r, checks.Creations, "")
	if !slices.ContainsFunc(r.Runs[0].Steps, func(step *run.Step) bool {
		return step.After[run.ID{Kind: "ConfigMap", Namespace: "default", Name: "failure"}] != nil
	}) {
		t.Error("no Job has failed for a Site with the annotation")
	}
}

func testWithoutControllers(t *testing.T, env *setup) {
	server, err := world.Start(t.Context(), os.Getenv("KUBEBUILDER_ASSETS"))
	fixture.Must(t, err)
	defer server.Stop()
	build := env.build(t, "")
	fixture.Must(t, server.Prepare(t.Context(), build, build))
	r := env.rehearsal(nil, build, "site-sample-v1")
	r.Server, r.Plan.LeftOut = server, checks.LeftOut([]string{"deletion", "readiness"})
	judgement, err := r.Run(t.Context())
	fixture.Must(t, err)
	got := resultsOf(judgement)
	saysSo := statusOf(got, "deletion") == report.Limited && statusOf(got, "readiness") == report.Skipped
	if !saysSo || len(got.Findings) > 0 {
		t.Errorf("got %+v, and:%s", got.Checks, fixture.Describe(got.Findings))
	}
}
