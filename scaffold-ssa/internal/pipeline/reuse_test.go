package pipeline

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// withStaged calls use with a project staged as a command would stage it.
func withStaged(t *testing.T, options MigrateOptions, use func(staged)) {
	t.Helper()
	in, err := stageProject(t.Context(), workspace.Open, options.Options)
	fixture.Must(t, err)
	defer in.close()
	use(in)
}

// isReused keeps an outcome, calls between, and reports whether migrate would then take that outcome.
func isReused(t *testing.T, options *MigrateOptions, outcome *Outcome, between func()) (reused bool) {
	t.Helper()
	withStaged(t, *options, func(in staged) {
		if key, ok := migrationKey(in, *options); ok {
			keepAssessment(in, key, outcome)
		}
	})
	between()
	withStaged(t, *options, func(in staged) { reused = keptAssessment(in, *options) != nil })
	return reused
}

func passedOutcome() *Outcome {
	return &Outcome{Report: &report.Report{Verdict: report.VerdictPassed}, allBuilt: true}
}

func TestAnAssessIsReusedOnlyWithTheSameInputs(t *testing.T) {
	t.Setenv("SCAFFOLD_SSA_CACHE", t.TempDir())
	outside := t.TempDir()
	t.Setenv("GOENV", filepath.Join(outside, "go.env"))
	fixture.Write(t, outside, fixture.Files{
		"sample.yaml":    "kind: Widget\n",
		"lib/go.mod":     "module example.com/lib\n",
		"op/.gitignore":  "*.log\n",
		"op/go.mod":      "module example.com/op\nrequire k8s.io/client-go v0.37.2\n",
		"op/go.mod+":     "replace example.com/lib => ../lib\n",
		"op/hack/run.sh": "",
	})
	dir := filepath.Join(outside, "op")
	fixture.Write(t, dir, fixture.Shop())
	options := MigrateOptions{Options: embedded(dir)}
	options.Samples = []string{filepath.Join(outside, "sample.yaml")}
	writing := func(name, text string) func() {
		return func() { fixture.Write(t, dir, fixture.Files{name: text}) }
	}

	// Each change stays for those after it.
	for _, c := range []struct {
		name   string
		change func()
		reused bool
	}{
		{"nothing", func() {}, true},
		{"the shell's state", func() { t.Setenv("OLDPWD", outside) }, true},
		{"--strict", func() { options.Strict = true }, true},
		{"a Go file", writing("api/v1/widget.go+", "// more\n"), false},
		{"a new file", writing("main_test.go", "package main\n"), false},
		{"a file that is not staged", writing("run.log", ""), false},
		{"the config", writing(".scaffold-ssa.yaml", "rules: {atomic-list: error}\n"), false},
		{"a replaced module", writing("../lib/lib.go", "package lib\n"), false},
		{"a sample outside", writing("../sample.yaml", "kind: Gadget\n"), false},
		{"a mode", func() { fixture.Must(t, os.Chmod(filepath.Join(dir, "hack/run.sh"), 0o755)) }, false},
		{"a variable", func() { t.Setenv("CGO_ENABLED", "0") }, false},
		{"go env -w", writing("../go.env", "GOAMD64=v2\n"), false},
		{"--no-alias", func() { options.NoAlias = true }, false},
		{"--convert-scheme-builder", func() { options.ConvertSchemeBuilder = true }, false},
		{"--extract", func() { options.Override = func(o *config.Options) { o.Extract = true } }, false},
		{"--backend", func() { options.Backend = NoBackend }, false},
		{"nothing again", func() {}, true},
		{"--no-reuse", func() { options.NoReuse = true }, false},
	} {
		if got := isReused(t, &options, passedOutcome(), c.change); got != c.reused {
			t.Errorf("after a change of %s: reused is %v", c.name, got)
		}
	}
}

func TestAnAssessIsNotKeptIfItsKeyMayMissACause(t *testing.T) {
	for name, prepare := range map[string]func(*testing.T, *MigrateOptions, *Outcome){
		"a failure":     func(_ *testing.T, _ *MigrateOptions, o *Outcome) { o.Report.Verdict = report.VerdictFailed },
		"unbuilt code":  func(_ *testing.T, _ *MigrateOptions, o *Outcome) { o.allBuilt = false },
		"envtest":       func(_ *testing.T, o *MigrateOptions, _ *Outcome) { o.Backend = apiserver.Envtest },
		"a tool's flag": func(t *testing.T, _ *MigrateOptions, _ *Outcome) { t.Setenv("GOFLAGS", "-toolexec=true") },
		"an absolute replace": func(t *testing.T, options *MigrateOptions, _ *Outcome) {
			fixture.Write(t, options.Dir, fixture.Files{"go.mod+": "replace example.com/lib => " + t.TempDir() + "\n"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("SCAFFOLD_SSA_CACHE", t.TempDir())
			options := MigrateOptions{Options: embedded(fixture.New(t))}
			outcome := passedOutcome()
			prepare(t, &options, outcome)
			if isReused(t, &options, outcome, func() {}) {
				t.Error("it was reused")
			}
		})
	}
}
