//go:build e2e

package rehearse

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/checks"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/reach"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	againstRef      = checks.Plan(true)
	installs, edits = againstRef[0], againstRef[1]

	moreRights = []string{"config/default", "config/more-rights.yaml"}
)

// upTo is a short series, which ends after the second build has taken over.
func upTo(builds run.Builds, baseline checks.Script) checks.Series {
	return checks.Series{Script: checks.Restart, Builds: builds, Baseline: baseline}
}

// failure is what a seed must lead to: a failed check, with an error that says all of these.
type failure struct {
	check string
	says  []string
}

func fails(check string, says ...string) []failure { return []failure{{check, says}} }

const site = "Site default/site-sample-v1"

// testSeeded plays one entry of a check's case.
func testSeeded(t *testing.T, env *setup, check string, seeded seededBuild) {
	i := slices.IndexFunc(againstRef, func(s checks.Series) bool { return s.Script == seeded.Script })
	if i < 0 {
		t.Fatalf("the case must name a script of the plan, and has %q", seeded.Script)
	}
	series := againstRef[i]
	series.Builds = cmp.Or(seeded.Builds, series.Builds)
	got := env.play(t, withoutVerbs(env.build(t, seeded.Seeds, seeded.Manifests...), seeded.WithoutVerbs...), series)
	for _, says := range seeded.Errors {
		assertFailures(t, got, fails(check, says...))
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
		{"no seed", testNoSeed},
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

// The conversion itself passes, and its hand-over leaves the old manager nothing that it applies.
func testNoSeed(t *testing.T, env *setup) {
	r := env.rehearsal(env.classic.Build, env.build(t, ""), "site-sample-v1")
	r.Runs = slices.Clone(env.ofClassic)
	judgement, err := r.Run(t.Context())
	fixture.Must(t, err)
	got := judgement.Results(config.Config{})
	for _, id := range checks.Names() {
		if statusOf(got, id) != report.Passed {
			t.Errorf("%s is %s:%s", id, statusOf(got, id), fixture.Describe(got.Findings))
		}
	}
	applied := regexp.MustCompile(`"f:(data|replicas|selector|template|status)"`)
	for id, object := range r.last(edits).Steps[1].After {
		for _, entry := range object.GetManagedFields() {
			if entry.Manager == "manager" && applied.MatchString(entry.FieldsV1.String()) {
				t.Errorf("after the upgrade, the old manager holds %s of the %s", entry.FieldsV1, id)
			}
		}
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
	got := env.play(t, withoutVerbs(env.build(t, ""), "list", "watch"), installs)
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
	quick := upTo(run.OldThenNew, checks.Restart)
	fixture.Must(t, r.playFirst(t.Context(), quick))
	if got := r.judge().Results(config.Config{}); statusOf(got, "upgrade") != report.Passed {
		t.Errorf("a build against itself:%s", fixture.Describe(got.Findings))
	}

	r.Runs = ofOldAlone(r)
	r.Input.New = env.build(t, "password-each-start", moreRights...)
	judgement, err := r.run(t.Context(), []checks.Series{quick})
	fixture.Must(t, err)
	got := judgement.Results(config.Config{})
	assertFailures(t, got, slices.Concat(
		fails("upgrade", "Secret default/site-sample-v1: data.password gets a new value"),
		fails("settles", "cannot log in with <secret>"),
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
	fixture.Must(t, r.playFirst(t.Context(), upTo(run.NewThenOld, checks.Restart)))
	got := r.judge().Results(config.Config{})
	assertFailures(t, got, fails("same-result", "Site default/site-sample-v2: spec.replicas is 2"))
	for id, object := range r.Runs[0].Steps[0].After {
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
	fixture.Must(t, r.playFirst(t.Context(), checks.Plan(false)[0]))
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
	got := env.play(t, env.build(t, "restarts", moreRights...), installs)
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
	fixture.Must(t, r.playFirst(t.Context(), checks.Plan(false)[1]))
	got := r.judge().Results(config.Config{})
	assertFailures(t, got, fails("settles", "lastTransitionTime changes", "sets off the next"))
	if statusOf(got, "drift") != report.Limited || statusOf(got, "upgrade") != report.Skipped {
		t.Errorf("want drift to warn, and upgrade to be skipped: %+v", got.Checks)
	}
}

// justInstall is the shortest script, for one build.
var justInstall = checks.Series{Script: "small", Builds: run.NewAlone}

func testEveryReconcileFails(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "always-fails"), "site-sample-v1")
	fixture.Must(t, r.playFirst(t.Context(), upTo(run.NewAlone, "")))
	got := r.judge().Results(config.Config{})
	assertFailures(t, got, fails("settles", "each reconcile fails", "nothing works"))
}

func testTerminalError(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "terminal"), "site-sample-v1")
	fixture.Must(t, r.playFirst(t.Context(), justInstall))
	if incidents := r.Runs[0].Steps[0].Incidents; len(incidents) != 1 || incidents[0].Kind != run.Errs {
		t.Errorf("want the error of a single reconcile, got %+v", incidents)
	}
}

// One object in each reconcile is neither a loop nor a flood, if it comes to an end.
func testCreatingOneAtATime(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "creates-twenty"), "site-sample-v1")
	fixture.Must(t, r.playFirst(t.Context(), justInstall))
	if step := r.Runs[0].Steps[0]; len(step.Incidents) > 0 || len(step.After) < 20 {
		t.Errorf("got %d objects, and %+v", len(step.After), step.Incidents)
	}
}

func testUngatedController(t *testing.T, env *setup) {
	got := env.play(t, env.build(t, "own-requests"), installs)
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
	env.play(t, build, installs)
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
