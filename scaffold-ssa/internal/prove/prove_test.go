package prove

import (
	"bytes"
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/cluster/clustertest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/probe"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rewrite/rewritetest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

// sabotage is a fault that is put into sound builders. Its files are added after they are generated.
type sabotage struct {
	fixture.Want
	Replace *struct{ File, Old, New string }
	// ReplaceInSchema changes the input of the generator.
	ReplaceInSchema *struct{ Old, New string }
}

// Each check is shown builders with a fault of its own kind, and must fail.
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
	for _, c := range cases {
		if edit := c.Header.ReplaceInSchema; edit != nil {
			for name, schema := range plan.Recipe.Schemas {
				plan.Recipe.Schemas[name] = bytes.Replace(schema, []byte(edit.Old), []byte(edit.New), 1)
			}
		}
	}
	rewritetest.CarryOut(t, dir, plan)
	for _, c := range cases {
		fixture.Write(t, dir, c.Files)
		if edit := c.Header.Replace; edit != nil {
			fixture.Replace(t, dir, edit.File, edit.Old, edit.New)
		}
	}

	got := proveAsItIs(t, dir)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) { c.Header.Assert(t, got) })
	}
	t.Run(wrongFolder.Name, func(t *testing.T) { wrongFolder.Header.Assert(t, got) })
	t.Run(sound.Name, func(t *testing.T) { assertOnlyProven(t, got, sound.Group()) })
}

func planWithExtract(t *testing.T, dir string) (*project.Project, *rewrite.Rewrite) {
	t.Helper()
	s, err := snapshottest.Try(t.Context(), dir, func(o *config.Options) { o.Extract = true }, snapshot.Parts{})
	fixture.Must(t, err)
	plan, err := rewritetest.Plan(t.Context(), dir, s.Project)
	fixture.Must(t, err)
	return s.Project, plan
}

// proveAsItIs reads a project anew, and proves the builders that it has.
func proveAsItIs(t *testing.T, dir string) report.Part {
	t.Helper()
	p, plan := planWithExtract(t, dir)
	probes, err := probe.Start(t.Context(), workspace.InPlace(dir), p, plan.Recipe.Builders)
	fixture.Must(t, err)
	defer probes.Close()
	specimens, err := specimen.Collect(t.Context(), clustertest.Start(t), nil, p.Kinds)
	fixture.Must(t, err)
	proof := Proof{
		Builders:    plan.Recipe.Builders,
		Probes:      probes,
		Specimens:   specimens,
		Explain:     plan.Recipe.Explain,
		WantExtract: true,
	}
	got, err := proof.Run(t.Context(), p.Kinds)
	fixture.Must(t, err)
	return got
}

// assertOnlyProven also asserts that the group has passed every check there is, and that each has failed for another.
func assertOnlyProven(t *testing.T, got report.Part, group string) {
	for _, k := range got.Kinds {
		if k.Proven != (k.Group == group) {
			t.Errorf("%s: proven is %v", k.Subject(), k.Proven)
		}
	}
	for _, id := range []string{
		Identity, OnlySet, Setters, Create, ReadBack, Repeat,
		SecondManager, Conflict, Remove, TakeOver, Status, Extract,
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
