//go:build e2e

package rehearse

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/checks"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/reach"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var moreRights = []string{"config/default", "config/more-rights.yaml"}

// failure is what a seed must lead to: a failed check, with an error that says all of these.
type failure struct {
	check string
	says  []string
}

func fails(check string, says ...string) []failure { return []failure{{check, says}} }

const site = "Site default/site-sample-v1"

// testSeeded plays one entry of a check's case.
func testSeeded(t *testing.T, env *setup, check string, seeded seededBuild) {
	current := withoutVerbs(env.build(t, seeded.Seeds, seeded.Manifests...), seeded.WithoutVerbs...)
	var r *Rehearsal
	if old := seeded.Old; old != nil {
		r = env.rehearsal(env.build(t, old.Seeds, old.Manifests...), current, "site-sample-v1")
		r.Plan.LeftOut = checks.LeftOut([]string{check})
	} else {
		r = env.againstClassic(current, check)
	}
	var got report.Part
	if check == "crash" {
		// Without the edits of the check removal, which it would build on.
		r.Plan.LeftOut = append(r.Plan.LeftOut, "removal")
		playUntil(t, r, checks.Creations, "")
		r.Crashes.Touches = func(report.Position) bool { return seeded.IsTouched }
		fixture.Must(t, r.playCrashes(t.Context(), r.Plan))
		got = resultsOf(r.judge())
	} else {
		got = playUntil(t, r, seeded.Script, seeded.Until)
	}
	if seeded.Passes && statusOf(got, check) != report.Passed {
		t.Errorf("it is %s, with:%s", statusOf(got, check), fixture.Describe(got.Findings))
	}
	for _, says := range seeded.Errors {
		assertFailures(t, got, fails(check, says...))
	}
	for _, says := range seeded.Warnings {
		isWanted := func(f report.Finding) bool {
			return f.Severity == report.Warning && fixture.HasAll(allOf(f), says...)
		}
		if statusOf(got, check) != report.Limited || !slices.ContainsFunc(got.Findings, isWanted) {
			t.Errorf("want a warning that says %q; it is %s, with:%s", says, statusOf(got, check),
				fixture.Describe(got.Findings))
		}
	}
	if check != "crash" {
		assertShowsAgain(t, env, r, check)
	}
}

// assertShowsAgain plays the checks that the command of the first finding names, unless they were just played.
func assertShowsAgain(t *testing.T, env *setup, played *Rehearsal, check string) {
	var steps []judge.Step
	findings := played.judge().Results(config.Config{}, func(step judge.Step, _ run.Subject, varies bool) string {
		steps = append(steps, step)
		return strings.Join(checks.ToSee(step, varies), ",")
	}).Findings
	if len(findings) == 0 || findings[0].Observed.Command == check {
		return
	}
	first, script := findings[0], checks.Script(steps[0].Run.Script)
	if steps[0].Name == run.StepInstall {
		script = checks.Creations
	}
	r := env.rehearsal(played.Input.Old, played.Input.New, "site-sample-v1")
	r.Input.Deadline, r.Plan.CRDsDiffer = played.Input.Deadline, played.Plan.CRDsDiffer
	r.Plan.LeftOut = checks.LeftOut(strings.Split(first.Observed.Command, ","))
	got := playUntil(t, r, script, steps[0].Name).Findings
	isFirst := func(f report.Finding) bool { return f.Rule == first.Rule && f.Field == first.Field }
	if !slices.ContainsFunc(got, isFirst) {
		t.Errorf("--only=%s does not show %q, but:%s", first.Observed.Command, first.Message, fixture.Describe(got))
	}
}

func TestRealRehearsals(t *testing.T) {
	env := newSetup(t)
	for _, c := range checkCases(t) {
		for _, seeded := range c.Header {
			t.Run(c.Name+"/"+seeded.Seeds, func(t *testing.T) { testSeeded(t, env, c.Name, seeded) })
		}
	}
	for _, c := range []struct {
		name string
		test func(*testing.T, *setup)
	}{
		{"hand-over", testHandOver},
		{"the status of a fixture", testFixtureKeepsItsStatus},
		{"no list verb", testNoListVerb},
		{"passwords", testPasswords},
		{"webhooks", testWebhooks},
		{"admission", testAdmissionInTurn},
		{"without a ref", testWithoutRef},
		{"every reconcile fails", testEveryReconcileFails},
		{"terminal error", testTerminalError},
		{"one at a time", testCreatingOneAtATime},
		{"no gate", testUngatedController},
		{"canary in a report", testCanaryInReport},
		{"canary in a log", testCanaryInLog},
		{"writes not sent", testUnsent},
		{"dials", testDials},
		{"a manager that loops still sees its Jobs end", testLoopAndJobs},
		{"a loop that ends once the Pods are there is none", testLoopUntilPods},
		{"a reconcile that retries meets the next conflict too", testRetriedConflicts},
		{"only the first rounds of a loop are interrupted", testFaultsInLoop},
		{"a choice that matters once a Job has failed", testChoiceAfterFailure},
		{"waits for Pods", testReconcileWaitsForPods},
		{"without controllers", testWithoutControllers},
		// These come last, since they leave objects on the server.
		{"restarts", testRestart},
		{"does not start", testDoesNotStart},
		{"old one ends", testOldBuildEnds},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(t, env) })
	}
}

// allOf is all that a finding tells its reader.
func allOf(f report.Finding) string {
	texts := []string{f.Position.String(), f.Message, f.Fix, f.Observed.Cause, f.Observed.Old, f.Observed.New}
	for _, request := range f.Observed.Requests {
		texts = append(texts, request.Result)
	}
	return strings.Join(texts, "\n")
}

func statusOf(got report.Part, id string) report.Status {
	return got.Checks[slices.IndexFunc(got.Checks, func(c report.Result) bool { return c.ID == id })].Status
}

func assertFailures(t *testing.T, got report.Part, want []failure) {
	t.Helper()
	for _, w := range want {
		isWanted := func(f report.Finding) bool {
			return f.Severity == report.Error && fixture.HasAll(allOf(f), w.says...)
		}
		if statusOf(got, w.check) != report.Failed || !slices.ContainsFunc(got.Findings, isWanted) {
			t.Errorf("want %s to fail, saying %q; it is %s, with:%s",
				w.check, w.says, statusOf(got, w.check), fixture.Describe(got.Findings))
		}
	}
	whole := &report.Report{Command: report.CommandRehearse}
	whole.Finish(got)
	fixture.AssertFitsSchema(t, whole)
}

// The conversion's hand-over leaves the old manager nothing that it applies. make rehearse plays all of its checks.
func testHandOver(t *testing.T, env *setup) {
	r := env.againstClassic(env.build(t, ""), "ownership")
	got := playUntil(t, r, checks.Edits, run.StepRestart)
	for _, id := range []string{"ownership", "settles", "permissions"} {
		if statusOf(got, id) != report.Passed {
			t.Errorf("%s is %s:%s", id, statusOf(got, id), fixture.Describe(got.Findings))
		}
	}
	applied := regexp.MustCompile(`"f:(data|replicas|selector|template|status)"`)
	for id, object := range r.Runs[len(r.Runs)-1].Steps[1].After {
		for _, entry := range object.GetManagedFields() {
			if entry.Manager == "manager" && applied.MatchString(entry.FieldsV1.String()) {
				t.Errorf("after the upgrade, the old manager holds %s of the %s", entry.FieldsV1, id)
			}
		}
	}
}

func testFixtureKeepsItsStatus(t *testing.T, env *setup) {
	objects, err := jsonobj.DecodeAll([]byte(`{apiVersion: v1, kind: Pod, metadata: {name: db, resourceVersion: "7"},
		spec: {containers: [{name: db, image: db}]}, status: {phase: Running, podIP: 127.0.0.1}}`))
	fixture.Must(t, err)
	r := env.rehearsal(nil, env.build(t, ""), "site-sample-v1")
	r.Input.Needed = []*unstructured.Unstructured{{Object: objects[0]}}
	playUntil(t, r, checks.Others, run.StepInstall)
	pod := r.Runs[0].Steps[0].After[run.ID{Kind: "Pod", Namespace: "default", Name: "db"}]
	if pod.Field("status", "phase") != "Running" || pod.Field("status", "podIP") != "127.0.0.1" {
		t.Errorf("its status is %v", pod.Field("status"))
	}
}

// withoutVerbs takes verbs from every rule of a build's roles.
func withoutVerbs(build *world.Build, dropped ...jsonobj.Value) *world.Build {
	if len(dropped) == 0 {
		return build
	}
	isDropped := func(verb jsonobj.Value) bool { return slices.Contains(dropped, verb) }
	for _, object := range build.Install.Objects {
		rules, _ := object.Object["rules"].(jsonobj.List)
		for _, item := range rules {
			rule := item.(jsonobj.Object)
			verbs := slices.DeleteFunc(rule["verbs"].(jsonobj.List), isDropped)
			rule["verbs"] = append(verbs, "get")
		}
	}
	return build
}

func testNoListVerb(t *testing.T, env *setup) {
	got := env.installs(t, withoutVerbs(env.build(t, ""), "list", "watch"))
	assertFailures(t, got, fails("permissions", "groups=apps,resources=deployments,verbs=list"))
	passed := report.CountIf(got.Checks, func(c report.Result) bool { return c.Status == report.Passed })
	if passed > 0 {
		t.Errorf("a manager that never started has passed %d checks", passed)
	}
}

// A password differs in every run. That is no fault, but a new one at the upgrade is, and neither may be shown.
func testPasswords(t *testing.T, env *setup) {
	once := env.build(t, "password-once", moreRights...)
	r := env.rehearsal(once, once, "site-sample-v1")
	if got := playUntil(t, r, checks.Edits, run.StepRestart); statusOf(got, "upgrade") != report.Passed {
		t.Errorf("a build against itself:%s", fixture.Describe(got.Findings))
	}

	r.Runs = ofOldAlone(r)
	r.Input.New = env.build(t, "password-each-start", moreRights...)
	playUntil(t, r, checks.Edits, run.StepRestart)
	judgement, err := r.run(t.Context(), nil)
	fixture.Must(t, err)
	got := resultsOf(judgement)
	assertFailures(t, got, slices.Concat(
		fails("upgrade", "Secret default/site-sample-v1: data.password gets a new value"),
		fails("settles", "cannot connect with <secret>"),
	))
	if len(r.Runs) != 5 {
		t.Errorf("want two runs of the new build and three of the old, got %d in all", len(r.Runs))
	}
	text, _ := json.Marshal(got)
	for _, start := range []string{"hush-", base64.StdEncoding.EncodeToString([]byte("hus"))} {
		if strings.Contains(string(text), start) {
			t.Errorf("a password is in the report: %s", text)
		}
	}
}

func testWebhooks(t *testing.T, env *setup) {
	const manifests = "config/webhooks"
	r := env.rehearsal(env.build(t, "", manifests), env.build(t, "other-default", manifests), "site-sample-v2")
	got := playUntil(t, r, checks.Creations, run.StepInstall)
	assertFailures(t, got, fails("same-result", "Site default/site-sample-v2: spec.replicas is 2"))
	for id, object := range r.Runs[1].Steps[0].After {
		if id.Kind == "ConfigMap" && jsonobj.Get(object.Object, "data", "index.html") == "converted" {
			return
		}
	}
	t.Error("the sample of v2 has not been through the conversion webhook")
}

// A webhook may judge one sample by the others, so it must never get two of our writes at once.
func testAdmissionInTurn(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "admits-in-turn", "config/webhooks"), "site-sample-v1")
	twin := r.Input.Samples[0]
	twin.Object = twin.Object.DeepCopy()
	twin.Object.SetName("twin")
	r.Input.Samples = append(r.Input.Samples, twin)
	playUntil(t, r, checks.Edits, "edit 3")
	if played := r.Runs[0]; played.Halted != "" || len(played.Samples) != 2 {
		t.Errorf("of two samples %d were taken, and the run has ended with %q", len(played.Samples), played.Halted)
	}
}

func testDoesNotStart(t *testing.T, env *setup) {
	_, err := env.rehearsal(nil, env.build(t, "needs-variable"), "site-sample-v1").Run(t.Context())
	if err == nil || !fixture.HasAll(err.Error(), "exit status 1", "must be set", "env: {SITE_IMAGE: VALUE}") {
		t.Fatalf("got %v", err)
	}
	// The advice must be config that we take.
	_, advice, _ := strings.Cut(err.Error(), "for example:\n")
	var settings config.Config
	if err := settings.Add(config.File, []byte(advice)); err != nil || settings.Rehearse.Env["SITE_IMAGE"] == "" {
		t.Errorf("%s gives %+v, %v", advice, settings.Rehearse, err)
	}
}

// A manager may exit once it has made its certificates, and is then started again.
func testRestart(t *testing.T, env *setup) {
	got := env.installs(t, env.build(t, "restarts", moreRights...))
	if statusOf(got, "same-result") != report.Passed || len(got.Findings) > 0 {
		t.Errorf("same-result is %s:%s", statusOf(got, "same-result"), fixture.Describe(got.Findings))
	}
}

// Without a run of the old build every check would be skipped, and that would not stop a pull request.
func testOldBuildEnds(t *testing.T, env *setup) {
	build := env.build(t, "gives-up")
	_, err := env.rehearsal(build, build, "site-sample-v1").Run(t.Context())
	if err == nil || !fixture.HasAll(err.Error(), "has ended", "env: {SITE_REGION: VALUE}") {
		t.Errorf("got %v", err)
	}
}

func testWithoutRef(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "timestamp no-force"), "site-sample-v1")
	playUntil(t, r, checks.Edits, run.StepInstall)
	playUntil(t, r, checks.Others, "")
	// Others does not wait for the next second, so it shows the loop only by chance.
	judgement, err := r.settleDoubts(t.Context())
	fixture.Must(t, err)
	got := resultsOf(judgement)
	assertFailures(t, got, fails("settles", "lastTransitionTime changes", "sets off the next"))
	if statusOf(got, "drift") != report.Limited || statusOf(got, "upgrade") != report.Skipped {
		t.Errorf("want drift to warn, and upgrade to be skipped: %+v", got.Checks)
	}
}

func testEveryReconcileFails(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "always-fails"), "site-sample-v1")
	got := playUntil(t, r, checks.Edits, run.StepRestart)
	assertFailures(t, got, fails("settles", "each reconcile fails", "nothing works"))
}

func testTerminalError(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "terminal"), "site-sample-v1")
	playUntil(t, r, checks.Others, run.StepInstall)
	if incidents := r.Runs[0].Steps[0].Incidents; len(incidents) != 1 || incidents[0].Kind != run.Errs {
		t.Errorf("want the error of a single reconcile, got %+v", incidents)
	}
}

// One object in each reconcile is neither a loop nor a flood, if it comes to an end.
func testCreatingOneAtATime(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "creates-twenty"), "site-sample-v1")
	playUntil(t, r, checks.Others, run.StepInstall)
	if step := r.Runs[0].Steps[0]; len(step.Incidents) > 0 || len(step.After) < 20 {
		t.Errorf("got %d objects, and %+v", len(step.After), step.Incidents)
	}
}

func testUngatedController(t *testing.T, env *setup) {
	got := env.installs(t, env.build(t, "own-requests"))
	for _, result := range got.Checks {
		isLimited := result.Status == report.Limited && strings.Contains(result.Reason, "the controller typed")
		if result.Status == report.Passed || (result.ID == "same-result" && !isLimited) {
			t.Errorf("got %+v", result)
		}
	}
}

func testUnsent(t *testing.T, env *setup) {
	source, err := env.seeded.Source(t.Context(), nil)
	fixture.Must(t, err)
	build := env.build(t, "")
	env.installs(t, build)
	var unsent []string
	ran, err := (&Operator{Build: build}).Ran()
	fixture.Must(t, err)
	seen := reach.Compare(nil, source, reach.Manifests{}).Result(reach.Ran{}, ran, reach.Inputs{})
	for _, f := range seen.Findings {
		unsent = append(unsent, f.Field)
	}
	// No seed is on, and on an empty cluster there is nothing to hand over.
	if !slices.Contains(unsent, "createOneMore") || !slices.Contains(unsent, "handOver") ||
		slices.Contains(unsent, "Reconcile") || len(unsent) >= seen.Writes {
		t.Errorf("of %d writes, those in %v are unsent", seen.Writes, unsent)
	}
}
