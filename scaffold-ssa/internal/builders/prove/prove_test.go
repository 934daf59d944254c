package prove

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite/rewritetest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster/clustertest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// sabotage is a fault that is put into correct builders. Its files are added after the builders are generated.
type sabotage struct {
	fixture.Want
	Replace *struct{ File, Old, New string }
}

// Each check must fail on builders that have the fault which it looks for.
func TestEveryCheckCanFail(t *testing.T) {
	cases := fixture.LoadBatch[sabotage](t, "testdata/sabotage")
	wrongFolder := fixture.Load[fixture.Want](t, "testdata/folder-is-not-the-version.txtar")
	sound := fixture.Case[sabotage]{Name: "sound"}
	api := fixture.Load[struct{}](t, "testdata/widget.txtar").Files
	dir := fixture.NewModule(t, wrongFolder.Files)
	for _, c := range append(cases, sound) {
		fixture.Write(t, dir, c.Overlay(api.Replacing("api/v1", "api/"+c.Name+"/v1")))
	}

	_, plan := planWithExtract(t, dir)
	rewritetest.Apply(t, dir, plan)
	for _, c := range cases {
		fixture.Write(t, dir, c.Files)
		if edit := c.Header.Replace; edit != nil {
			fixture.Replace(t, dir, edit.File, edit.Old, edit.New)
		}
	}
	fixture.Replace(t, dir, "api/applyconfiguration/stable/widget.go", "example.com/v1", "example.com/stable")

	proof, kinds := newProof(t, dir)
	got, err := withSpecimens(t, proof, clustertest.Start(t), kinds).Run(t.Context(), kinds)
	fixture.Must(t, err)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) { c.Header.Assert(t, got) })
	}
	t.Run(wrongFolder.Name, func(t *testing.T) { wrongFolder.Header.Assert(t, got) })
	t.Run(sound.Name, func(t *testing.T) { assertOnlyProven(t, got, sound.Group()) })

	isSabotaged := func(k *project.Kind) bool { return k.Package.Group != sound.Group() }
	kinds = slices.DeleteFunc(slices.Clone(kinds), isSabotaged)
	t.Run("a server that fails gives no result", func(t *testing.T) {
		isContest := func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "-contest") }
		server := clustertest.StartFailing(t, http.StatusServiceUnavailable, isContest)
		if _, err := withSpecimens(t, proof, server, kinds).Run(t.Context(), kinds); err == nil {
			t.Error("the proof has no error")
		}
	})
	t.Run("nor does a dead probe", func(t *testing.T) {
		proof.Probes.Close()
		if _, err := proof.Run(t.Context(), kinds); err == nil || !strings.Contains(err.Error(), "has stopped") {
			t.Errorf("the proof gives %v", err)
		}
	})
}

func planWithExtract(t *testing.T, dir string) (*project.Project, *rewrite.Rewrite) {
	t.Helper()
	s, err := snapshottest.Try(t.Context(), dir, func(o *config.Options) { o.Extract = true }, snapshot.Parts{})
	fixture.Must(t, err)
	plan, err := rewritetest.Plan(t.Context(), dir, s.Project)
	fixture.Must(t, err)
	return s.Project, plan
}

// newProof reads a project again, and prepares the proof of the builders that it has now.
func newProof(t *testing.T, dir string) (Proof, []*project.Kind) {
	t.Helper()
	p, plan := planWithExtract(t, dir)
	probes, err := StartProbes(t.Context(), workspace.InPlace(dir), p, plan.Recipe.Builders)
	fixture.Must(t, err)
	t.Cleanup(probes.Close)
	proof := Proof{Builders: plan.Recipe.Builders, Probes: probes, Explain: plan.Recipe.Explain, WantExtract: true}
	return proof, p.Kinds
}

func withSpecimens(t *testing.T, proof Proof, server *cluster.Cluster, kinds []*project.Kind) Proof {
	t.Helper()
	specimens, err := specimen.Collect(t.Context(), server, nil, kinds)
	fixture.Must(t, err)
	proof.Specimens = specimens
	return proof
}

// assertOnlyProven asserts that only this group is proven, that it passes every check, and that
// each check fails for some other group.
func assertOnlyProven(t *testing.T, got report.Part, group string) {
	for _, k := range got.Kinds {
		if k.Proven != (k.Group == group) {
			t.Errorf("%s: proven is %v", k.Subject(), k.Proven)
		}
	}
	for _, id := range []string{
		Identity, OnlySet, Setters, Create, ReadBack, Repeat,
		SecondManager, Conflict, Remove, TakeOver, Status, Empty, Extract,
	} {
		fixture.WantCheck{ID: id, Subject: group + "/v1 Widget", Status: report.Passed}.Assert(t, got.Checks)
		hasFailed := func(r report.Result) bool { return r.ID == id && r.Status == report.Failed }
		if !slices.ContainsFunc(got.Checks, hasFailed) {
			t.Errorf("no case makes %s fail", id)
		}
	}
	unwanted := []fixture.WantFinding{{Rule: "builder-identity", Says: []string{"api/sound"}}}
	fixture.Want{NoFindings: unwanted}.Assert(t, got)
}
