//go:build e2e

package rehearse

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/scenario"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	installs, edits, others = againstRef[0], againstRef[1], againstRef[2]
	// upgrades is the start of edits.
	upgrades = series{"", scenario.Restart, recording.OldThenNew, &scenario.Edits}

	moreRights = []string{"config/default", "config/more-rights.yaml"}
)

// failure is what a seed must lead to: a failed check, with an error that says all of these.
type failure struct {
	check recording.Check
	says  []string
}

func fails(check recording.Check, says ...string) []failure { return []failure{{check, says}} }

const (
	site       = "Site default/site-sample-v1"
	configMap  = "ConfigMap default/site-sample-v1"
	deployment = "Deployment default/site-sample-v1"
)

var seeds = []struct {
	seed      string
	series    series
	manifests []string
	want      []failure
}{
	{"no-hand-over", edits, nil, slices.Concat(
		fails(recording.Removal, configMap+": data is", "after spec.pages is dropped", `"manager" still holds it`),
		fails(recording.Removal, site+": status.url", "after spec.hosts is dropped", "site_controller.go:"),
	)},
	// The sample sets nothing that bears on the replicas, and the Deployment's default is the Site's.
	{"wrong-name no-replicas", edits, nil, slices.Concat(
		fails(recording.Removal, configMap+": data is", `see that it names "manager"`),
		fails(recording.Removal, deployment+": spec.replicas is 1 after spec.suspend is set"),
	)},
	{"takes-all", others, nil, fails(recording.Neighbours,
		site+": status.conditions[type=neighbour11]", "the hand-over takes all", "handover.go:")},
	{"field-left-out", installs, nil, fails(recording.SameResult,
		configMap+": data is absent", "Hello", "the apply leaves it out", "seeds.go:")},
	{"field-left-out", upgrades, nil, fails(recording.Upgrade,
		configMap+": data is absent", "the hand-over has given it")},
	{"no-owner", installs, nil, fails(recording.SameResult, configMap+": metadata.ownerReferences is absent")},
	{"two-applies", installs, nil, fails(recording.Settles, configMap+": data[index.html] changes", "two applies")},
	{"timestamp", upgrades, nil, fails(recording.Settles,
		site+": status.conditions[type=Available].lastTransitionTime changes", "time of day")},
	{"no-force", others, nil, fails(recording.Drift, configMap, "data[index.html]", "client.ForceOwnership")},
	{"no-status-force", others, nil, fails(recording.Drift, site, "edited status.url", "client.ForceOwnership")},
	{"no-watch", others, nil, fails(recording.Drift, configMap, "only when something else", "Owns")},
	{"goes-on-deleted keeps-finalizer", others, nil, slices.Concat(
		fails(recording.Deletion, deployment+" is brought back", "metadata.uid"),
		fails(recording.Deletion, site+" keeps metadata.finalizers", "web.example.com/site"),
	)},
	{"applies-owner", edits, moreRights, fails(recording.Deletion, site+" is brought back", "while the cache lags")},
	{"idle", installs, nil, fails(recording.SameResult, deployment+" is missing", "sent no request")},
	{"template-label", upgrades, nil, fails(recording.Upgrade, deployment+" rolls its Pods out", "labels.tier")},
	{"other-selector", installs, nil, fails(recording.Rollback, site, "each reconcile fails", "immutable")},
	{"panics", edits, nil, fails(recording.Settles, "after spec.hosts is dropped", "index out of range", "seeds.go:")},
	{"exits", edits, nil, fails(recording.Settles, "exit status 3", "no hosts, giving up")},
	{"gives-up", installs, nil, fails(recording.Settles, "exit status 0", "SITE_REGION is not set")},
	{"waits", installs, nil, fails(recording.Settles, site, "waits without end", "seeds.go:")},
	{"spins", installs, nil, fails(recording.Settles, "keeps busy", "seeds.go:")},
	{"writes-aside", installs, nil, fails(recording.Settles, "ConfigMap default/aside: data.at changes")},
	{"floods", installs, nil, fails(recording.Settles, "creates ConfigMap objects without end", "seeds.go:")},
	{"floods-by-name", installs, nil, fails(recording.Settles, "creates ConfigMap objects without end", "seeds.go:")},
	{"floods-at-once", installs, nil, fails(recording.Settles, "creates ConfigMap objects without end", "seeds.go:")},
	{"hoards", installs, nil, fails(recording.Settles, "uses more than 2048 MiB")},
}

func TestRealRehearsals(t *testing.T) {
	env := newSetup(t)
	for _, c := range seeds {
		t.Run(c.seed, func(t *testing.T) {
			assertFailures(t, env.play(t, env.build(t, c.seed, c.manifests...), c.series), c.want)
		})
	}
	for _, c := range []struct {
		name string
		test func(*testing.T, *setup)
	}{
		{"no seed", testNoSeed},
		{"no patch verb", testNoPatchVerb},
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

func statusOf(got report.Part, id recording.Check) report.Status {
	return got.Checks[slices.IndexFunc(got.Checks, func(c report.Result) bool { return c.ID == string(id) })].Status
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
	r.Recordings = slices.Clone(env.ofClassic)
	judgement, err := r.Run(t.Context())
	fixture.Must(t, err)
	got := judgement.Results(config.Config{})
	for _, id := range recording.Checks {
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

// withoutVerb takes a verb from every rule of a build's roles.
func withoutVerb(build *scenario.Build, verb string) *scenario.Build {
	for _, object := range build.Install.Objects {
		rules, _ := object.Object["rules"].(jsonobj.List)
		for _, item := range rules {
			rule := item.(jsonobj.Object)
			verbs := slices.DeleteFunc(rule["verbs"].(jsonobj.List), func(v jsonobj.Value) bool { return v == verb })
			rule["verbs"] = append(verbs, "get")
		}
	}
	return build
}

func testNoPatchVerb(t *testing.T, env *setup) {
	got := env.play(t, withoutVerb(env.build(t, ""), "patch"), installs)
	const marker = `// +kubebuilder:rbac:groups="",resources=configmaps,verbs=patch`
	assertFailures(t, got, fails(recording.Permissions, "patch configmaps", configMap, marker))
}

func testNoListVerb(t *testing.T, env *setup) {
	got := env.play(t, withoutVerb(withoutVerb(env.build(t, ""), "list"), "watch"), installs)
	assertFailures(t, got, fails(recording.Permissions, "groups=apps,resources=deployments,verbs=list"))
	passed := report.CountIf(got.Checks, func(c report.Result) bool { return c.Status == report.Passed })
	if passed > 0 {
		t.Errorf("a manager that never started has passed %d checks", passed)
	}
}

// A password differs in every run. That is no fault, but a new one at the upgrade is, and neither may be shown.
func testPasswords(t *testing.T, env *setup) {
	once := env.build(t, "password-once", moreRights...)
	r := env.rehearsal(once, once, "site-sample-v1")
	quick := series{"", scenario.Restart, recording.OldThenNew, &scenario.Restart}
	fixture.Must(t, r.playFirst(t.Context(), quick))
	if got := r.judge().Results(config.Config{}); statusOf(got, recording.Upgrade) != report.Passed {
		t.Errorf("a build against itself:%s", fixture.Describe(got.Findings))
	}

	r.Recordings = ofOldAlone(r)
	r.Input.New = env.build(t, "password-each-start", moreRights...)
	judgement, err := r.run(t.Context(), []series{quick})
	fixture.Must(t, err)
	got := judgement.Results(config.Config{})
	assertFailures(t, got, slices.Concat(
		fails(recording.Upgrade, "Secret default/site-sample-v1: data.password gets a new value"),
		fails(recording.Settles, "cannot log in with <secret>"),
	))
	if len(r.Recordings) != 5 {
		t.Errorf("want two runs of the new build and three of the old, got %d in all", len(r.Recordings))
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
	fixture.Must(t, r.playFirst(t.Context(), series{"", scenario.Restart, recording.NewThenOld, &scenario.Restart}))
	got := r.judge().Results(config.Config{})
	assertFailures(t, got, fails(recording.SameResult, "Site default/site-sample-v2: spec.replicas is 2"))
	for id, object := range r.Recordings[0].Steps[0].After {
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
	fixture.Must(t, r.playFirst(t.Context(), alone[0]))
	if played := r.Recordings[0]; played.Halted != "" || len(played.Samples) != 2 {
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
	if statusOf(got, recording.SameResult) != report.Passed || len(got.Findings) > 0 {
		t.Errorf("same-result is %s:%s", statusOf(got, recording.SameResult), fixture.Describe(got.Findings))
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
	fixture.Must(t, r.playFirst(t.Context(), alone[1]))
	got := r.judge().Results(config.Config{})
	assertFailures(t, got, fails(recording.Settles, "lastTransitionTime changes", "sets off the next"))
	if statusOf(got, recording.Drift) != report.Limited || statusOf(got, recording.Upgrade) != report.Skipped {
		t.Errorf("want drift to warn, and upgrade to be skipped: %+v", got.Checks)
	}
}

// justInstall is the shortest script, for one build.
var justInstall = series{"", scenario.Small, recording.New, nil}

func testEveryReconcileFails(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "always-fails"), "site-sample-v1")
	fixture.Must(t, r.playFirst(t.Context(), series{"", scenario.Restart, recording.New, nil}))
	got := r.judge().Results(config.Config{})
	assertFailures(t, got, fails(recording.Settles, "each reconcile fails", "nothing works"))
}

func testTerminalError(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "terminal"), "site-sample-v1")
	fixture.Must(t, r.playFirst(t.Context(), justInstall))
	if trials := r.Recordings[0].Steps[0].Trials; len(trials) != 1 || trials[0].Question != recording.Errs {
		t.Errorf("want the error of a single reconcile, got %+v", trials)
	}
}

// One object in each reconcile is neither a loop nor a flood, if it comes to an end.
func testCreatingOneAtATime(t *testing.T, env *setup) {
	r := env.rehearsal(nil, env.build(t, "creates-twenty"), "site-sample-v1")
	fixture.Must(t, r.playFirst(t.Context(), justInstall))
	if step := r.Recordings[0].Steps[0]; len(step.Trials) > 0 || len(step.After) < 20 {
		t.Errorf("got %d objects, and %+v", len(step.After), step.Trials)
	}
}

func testUngatedController(t *testing.T, env *setup) {
	got := env.play(t, env.build(t, "own-requests"), installs)
	for _, result := range got.Checks {
		isLimited := result.Status == report.Limited && strings.Contains(result.Reason, "the controller typed")
		if result.Status == report.Passed || (result.ID == string(recording.SameResult) && !isLimited) {
			t.Errorf("got %+v", result)
		}
	}
}

func testUnsent(t *testing.T, env *setup) {
	writes, err := env.seeded.FindWrites(t.Context())
	fixture.Must(t, err)
	build := env.build(t, "")
	env.play(t, build, installs)
	var unsent []string
	for _, f := range Unsent(writes, build.Sent) {
		unsent = append(unsent, f.Field)
	}
	// No seed is on.
	want := []string{"applyPages", "beforeAll", "createOneMore", "handOver", "leak", "seedSetup"}
	if slices.Sort(unsent); !slices.Equal(slices.Compact(unsent), want) || len(writes) != 19 {
		t.Errorf("of %d writes, want those in %v unsent, got %v", len(writes), want, unsent)
	}
}
