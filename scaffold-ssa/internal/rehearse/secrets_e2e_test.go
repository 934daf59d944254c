//go:build e2e

package rehearse

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret/secrettest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/checks"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
)

var canaries = flag.Uint64("canaries", 2, "how many seeds to try for a Secret's value and its encodings")

func (env *setup) leaking(t *testing.T, seeds string, seed uint64, manifests ...string) *world.Build {
	variables := map[string]string{"SEED": seeds, "ENCODINGS": fmt.Sprint(seed)}
	build := operatorIn(t, env.seeded.ws, config.Rehearse{Env: variables, Manifests: manifests}).Build
	build.Program = env.seeded.Program
	return build
}

func assertNoCanary(t *testing.T, seed uint64, text string) {
	t.Helper()
	if part, found := secrettest.Leaked(text, secrettest.Forms(secrettest.Canary(seed), seed, 12)); found {
		t.Fatalf("seed %d: %s is in\n%s", seed, part, text)
	}
}

// With an odd seed the manager refuses the control run's values, so that this run proves next to nothing.
func testCanaryInReport(t *testing.T, env *setup) {
	for seed := range *canaries {
		isPicky := seed%2 == 1
		build := env.leaking(t, map[bool]string{false: "leaks", true: "leaks picky"}[isPicky], seed, moreRights...)
		r := env.rehearsal(env.classic.Build, build, "site-sample-v1")
		r.Input.KeepsLogs = true
		r.Input.Others = []*unstructured.Unstructured{{Object: jsonobj.Object{
			"apiVersion": "v1", "kind": "Secret", "metadata": jsonobj.Object{"name": "login"},
			"stringData": jsonobj.Object{"password": secrettest.Canary(seed), "word": "Site"},
		}}}
		playUntil(t, r, checks.Creations, run.StepInstall)
		r.filter = r.newFilter(t.Context())
		judgement := r.playControls(t.Context())

		kept := t.TempDir()
		fixture.Must(t, r.Keep(kept, judgement))
		files := fixture.Tree(t, kept)
		assertNoCanary(t, seed, fmt.Sprint(files))
		const folder = "run-02-creations-new-then-old/"
		step, log := files[folder+"0001-install.txt"], files[folder+"manager-1-new.log"]
		isWhole := fixture.HasAll(step, "request: apply of ConfigMap default/site-sample-v1", `data.word: "<secret>"`)
		if (!isPicky && !isWhole) || !strings.Contains(log, "cannot connect") {
			t.Errorf("the runs are kept as %q:\n%s\n%s", slices.Sorted(maps.Keys(files)), step, log)
		}

		got := resultsOf(judgement)
		assertFailures(t, got, []failure{
			{"same-result", []string{`data.word is "<secret>"`}},
			{"same-result", []string{"data.<secret> is"}},
			{"same-result", []string{"ConfigMap default/of-<secret> is there"}},
			{"settles", []string{site + ": each reconcile fails", "cannot connect with "}},
		})
		if !isPicky {
			assertFailures(t, got, fails("same-result", `is "Site says 42"`))
			assertFailures(t, got, fails("same-result", `data.value3 is "`, "<secret>"))
		}
		whole := &report.Report{Command: report.CommandRehearse}
		whole.Finish(got)
		for _, format := range render.Formats {
			text, err := render.Reports(format, render.Screen{}, whole)
			fixture.Must(t, err)
			assertNoCanary(t, seed, string(text))
		}
	}
}

// Here kustomize makes the Secret from a file, and the manager gets it as a variable.
func testCanaryInLog(t *testing.T, env *setup) {
	for seed := range *canaries / 2 {
		fixture.Write(t, env.seeded.ws.Dir(), fixture.Files{"config/login/password": secrettest.Canary(seed)})
		_, err := env.rehearsal(nil, env.leaking(t, "logs", seed, "config/login"), "site-sample-v1").Run(t.Context())
		if err == nil || !fixture.HasAll(err.Error(), "the manager cannot connect with ", "env: {SITE_IMAGE: VALUE}") {
			t.Fatalf("got %v", err)
		}
		assertNoCanary(t, seed, err.Error())
	}
}
