package judge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run/runtest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// A case is the objects that each build makes on an empty cluster, and those after the upgrade.
func TestWhatIsMeantAndWhatIsHarm(t *testing.T) {
	const (
		crane, hoist = "{kind: Job, as: crane}", "{kind: Job, as: hoist}"
		selects      = "spec: {selector: {matchLabels: {a: b%s}}, template: {metadata: {labels: {a: b%[1]s}}}}"
		finalized    = "metadata: {uid: u, finalizers: [x]}"
		password     = "{kind: Secret, as: %s, data: {key: %s}}"
	)
	few, more := fmt.Sprintf(selects, ""), fmt.Sprintf(selects, ", c: d")
	secret := func(name, value string) string { return fmt.Sprintf(password, name, value) }
	for name, c := range map[string]struct{ old, fresh, upgraded, want string }{
		"a value changes":                  {"a: 1", "a: 2", "a: 2", "passed"},
		"it reaches only new samples":      {"a: 1", "a: 2", "a: 1", "failed error .a"},
		"the upgrade gives a third value":  {"a: 1", "a: 2", "a: 3", "failed error .a"},
		"the upgrade loses something else": {"{a: 1, b: 1}", "{a: 2, b: 1}", "a: 2", "failed error .b"},
		"a child is renamed":               {crane, hoist, hoist, "passed"},
		"the old one is left behind":       {crane, hoist, crane + "\n---\n" + hoist, "failed error Job"},
		"the old name is kept":             {crane, hoist, crane, "passed note Job"},
		"a selector that cannot change":    {few, more, few, "passed note .spec.selector.matchLabels.c"},
		"an old finalizer": {
			finalized, "metadata: {uid: u}", finalized, "passed note .metadata.finalizers",
		},
		"a volume is replaced": {
			"{kind: PersistentVolumeClaim, as: a}", "{kind: PersistentVolumeClaim, as: b}",
			"{kind: PersistentVolumeClaim, as: b}", "failed error PersistentVolumeClaim",
		},
		"a password moves":   {secret("a", "RANDOM"), secret("b", "x"), secret("b", "first"), "passed"},
		"a password is lost": {secret("a", "RANDOM"), secret("b", "x"), secret("b", "y"), "failed error Secret"},
		"the new CRD prunes what the user wrote": {
			"{}", "{kind: Widget}\n---\n{}", "{kind: Widget}\n---\n{}", "failed error Widget.spec",
		},
	} {
		t.Run(name, func(t *testing.T) {
			first, second := strings.ReplaceAll(c.old, "RANDOM", "first"), strings.ReplaceAll(c.old, "RANDOM", "second")
			evidence := runtest.Evidence(plain(),
				runtest.Run(t, old, first, first), runtest.Run(t, old, second, second),
				runtest.Run(t, fresh, c.fresh), runtest.Run(t, fresh, strings.ReplaceAll(c.fresh, ": x", ": z")),
				runtest.Run(t, upgraded, first, c.upgraded))
			byDefault := runtest.Results(evidence)
			evidence.ExpectsChanges = true
			got := runtest.Results(evidence)
			runtest.Assert(t, got, restart, c.want)
			runtest.Assert(t, got, install, "passed")
			if byDefault.FailsOnlyOnChanges != strings.HasPrefix(c.want, "passed") || len(got.Changes) == 0 {
				t.Errorf("by default it fails only on changes: %v; the diff is %v", byDefault.FailsOnlyOnChanges,
					got.Changes)
			}
		})
	}
}

func TestASettingThatIsNowIgnoredIsHarm(t *testing.T) {
	for content, want := range map[string]string{"a: 1": "failed error .b", "{a: 1, c: red}": "passed"} {
		evidence := runtest.Evidence(plain(), runtest.Run(t, old, "{a: 1, b: red}"), runtest.Run(t, fresh, content))
		evidence.ExpectsChanges = true
		runtest.Assert(t, runtest.Results(evidence), install, want)
	}
}

func TestAnEditMustLeadToWhatACreationDoes(t *testing.T) {
	const secret = "a: blue\n---\nkind: Secret"
	for name, c := range map[string]struct{ created, edited, want string }{
		"it does":                  {"a: blue", "a: blue", "passed"},
		"a value is set only once": {"a: blue", "a: red", "limited warning .a"},
		"a Secret stays":           {"a: blue", secret, "limited warning Secret"},
		"a paused sample":          {"", "a: red", "passed"},
	} {
		t.Run(name, func(t *testing.T) {
			checks := plain()
			criteria := checks[edit]
			criteria.Outcomes = func(judge.Step) []judge.Outcome { return nil } // it needs no second build
			checks[edit] = criteria
			alone := runs{runtest.Run(t, fresh, "a: red", "a: red", c.edited), runtest.Created(t, fresh, c.created)}
			runtest.Assert(t, runtest.Results(runtest.Evidence(checks, alone...)), edit, c.want)
		})
	}

	both := judged(runtest.Run(t, old, "a: red", "a: red", "a: red"), runtest.Created(t, old, "a: blue"),
		runtest.Run(t, upgraded, "a: red", "a: red", "a: red"), runtest.Created(t, fresh, "a: blue"))
	if len(both.Findings) != 1 || !both.Findings[0].IsOld() || both.Findings[0].Severity != report.Warning {
		t.Errorf("what both builds do is an old warning:%s", fixture.Describe(both.Findings))
	}
}

// The builds are meant to differ for a red sample, and not for a blue one.
func TestAChangeMustEndWithTheContentThatCallsForIt(t *testing.T) {
	const plainChild, withJob = "a: 1", "a: 1\n---\nkind: Job"
	for name, c := range map[string]struct{ red, edited, want string }{
		"a value goes back": {"a: 2", plainChild, "passed"},
		"a value stays":     {"a: 2", "a: 2", "failed error .a"},
		"a field stays":     {"{a: 1, b: 1}", "{a: 1, b: 1}", "failed error .b"},
		"a child stays":     {withJob, withJob, "failed error Job"},
	} {
		t.Run(name, func(t *testing.T) {
			evidence := runtest.Evidence(plain(),
				runtest.Run(t, old, plainChild, plainChild, plainChild), runtest.Created(t, old, plainChild),
				runtest.Run(t, fresh, c.red), runtest.Created(t, fresh, plainChild),
				runtest.Run(t, upgraded, plainChild, c.red, c.edited))
			evidence.ExpectsChanges = true
			runtest.Assert(t, runtest.Results(evidence), edit, c.want)
		})
	}
}

// The new build adds b, which follows the colour. Under both builds, a should follow it too.
func TestAnEditThatBothBuildsIgnoreIsNoHarm(t *testing.T) {
	const red, blue = "{a: red, b: red}", "{a: blue, b: blue}"
	for name, c := range map[string]struct {
		byOld, byNew, elsewhere string
		isHarm                  bool
	}{
		"both ignore it":                {"a: red", red, blue, false},
		"b follows no edit":             {"a: red", red, red, true},
		"the old build follows it":      {"a: blue", "{a: blue, b: red}", blue, true},
		"the new build follows in part": {"a: red", "{a: blue, b: red}", blue, true},
	} {
		other := runtest.Run(t, upgraded, "a: red", red, c.elsewhere)
		other.LastStep().Name = "another edit"
		evidence := runtest.Evidence(plain(),
			runtest.Run(t, old, "a: red", "a: red", c.byOld), runtest.Created(t, old, "a: blue"),
			runtest.Run(t, fresh, red), runtest.Created(t, fresh, blue),
			runtest.Run(t, upgraded, "a: red", red, c.byNew), other)
		evidence.ExpectsChanges = true
		findings := runtest.Results(evidence).Findings
		isHarm := slices.ContainsFunc(findings, func(f report.Finding) bool {
			return f.Severity == report.Error && strings.HasSuffix(f.Field, ".b")
		})
		if isHarm != c.isHarm {
			t.Errorf("%s:%s", name, fixture.Describe(findings))
		}
	}
}

func TestRefusals(t *testing.T) {
	refusing := func(played *run.Run) *run.Run {
		step := played.LastStep()
		step.Refusals = map[run.Subject]run.Refusal{subject: {When: "in the test", Reason: "no blue"}}
		step.Descriptions, step.Contents, step.After = nil, nil, run.State{}
		return played
	}
	installs := runs{runtest.Run(t, old, "a: 1"), runtest.Run(t, fresh, "a: 1")}
	evidence := runtest.Evidence(plain(),
		append(installs, runtest.Created(t, old, "a: 1"), refusing(runtest.Created(t, fresh, "")))...)
	runtest.Assert(t, runtest.Results(evidence), install, "failed error Widget")
	if got := judge.Of(evidence).ChangedContents(subject, 3); !slices.Equal(got, []string{runtest.Edited}) {
		t.Errorf("what is refused now should be upgraded, and those are %q", got)
	}
	evidence.ExpectsChanges = true
	runtest.Assert(t, runtest.Results(evidence), install, "passed note Widget")
	evidence.Runs[3].Steps[0].MayBeRefused = false
	runtest.Assert(t, runtest.Results(evidence), install, "failed error Widget")

	got := judged(append(installs, refusing(runtest.Created(t, old, "")), runtest.Created(t, fresh, "a: 1"))...)
	runtest.Assert(t, got, install, "failed error Widget")
}
