package rewrite_test

import (
	"context"
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite/rewritetest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func assertPlanRefused(t *testing.T, dir string, want fixture.Want) {
	t.Helper()
	p := snapshottest.Model(t, dir)
	want.AssertRefusal(t, dir, func() error {
		_, err := rewritetest.Plan(t.Context(), dir, p)
		return err
	})
}

func TestRefused(t *testing.T) {
	t.Parallel()
	for _, c := range fixture.LoadAll[fixture.Want](t, "testdata/refused") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			assertPlanRefused(t, fixture.New(t, c.Files), c.Header)
		})
	}
	t.Run("link out of the project", func(t *testing.T) {
		dir, outside := fixture.New(t), t.TempDir()
		empty := fixture.Tree(t, outside)
		fixture.Run(t, dir, "ln", "-s", outside, "api/applyconfiguration")
		assertPlanRefused(t, dir, fixture.Want{Error: []string{"api/applyconfiguration", "link"}})
		fixture.AssertTree(t, outside, empty)
	})
}

type planner func(context.Context, string, *project.Project) (*rewrite.Rewrite, error)

// generateInStage plans and runs a rewrite in a staged copy of a project.
func generateInStage(t *testing.T, dir string, planner planner) (*rewrite.Rewrite, rewrite.Outcome, error) {
	t.Helper()
	stage, err := workspace.Open(t.Context(), dir)
	fixture.Must(t, err)
	defer stage.Close()
	plan, err := planner(t.Context(), stage.Dir(), snapshottest.Model(t, stage.Dir()))
	fixture.Must(t, err)
	fixture.Must(t, stage.Apply(plan.Edits))
	outcome, err := plan.Generate(t.Context(), stage)
	return plan, outcome, err
}

func TestFileInTheWay(t *testing.T) {
	t.Parallel()
	c := fixture.Load[fixture.Want](t, "testdata/file-in-the-way.txtar")
	dir := fixture.New(t, c.Files)
	for _, planner := range []planner{rewritetest.Plan, rewritetest.PlanBare} {
		c.Header.AssertRefusal(t, dir, func() error {
			_, _, err := generateInStage(t, dir, planner)
			return err
		})
	}
}

func TestGeneratorThatFails(t *testing.T) {
	t.Parallel()
	c := fixture.Load[fixture.Want](t, "testdata/generator-fails.txtar")
	dir := fixture.NewModule(t, fixture.Shop().Replacing("api/v1/", "api/v1-next/"))
	before := fixture.Tree(t, dir)
	plan, outcome, err := generateInStage(t, dir, rewritetest.PlanBare)
	fixture.Must(t, err)
	if !outcome.Builders.Failed {
		t.Error("the builders count as generated")
	}
	c.Header.Assert(t, report.Join(outcome.Part, plan.Current(outcome)))
	fixture.AssertTree(t, dir, before)
}

func TestNoStackTraceReachesAReport(t *testing.T) {
	t.Parallel()
	c := fixture.Load[fixture.Want](t, "testdata/generator-panics.txtar")
	_, outcome, err := generateInStage(t, fixture.New(t, c.Files), rewritetest.PlanBare)
	fixture.Must(t, err)
	c.Header.Assert(t, outcome.Part)
	if reason := outcome.Part.Checks[0].Reason; strings.Contains(reason, "goroutine") {
		t.Error(reason)
	}
}

func TestEasyTypesGetTheBareGeneratorsBuilders(t *testing.T) {
	t.Parallel()
	dir := fixture.New(t, fixture.Load[struct{}](t, "testdata/easy.txtar").Files)
	rewritetest.MigrateBare(t, dir)
	output := path.Join(dir, "api/applyconfiguration")
	bare := fixture.Tree(t, output)
	plan, err := rewritetest.Plan(t.Context(), dir, snapshottest.Model(t, dir))
	fixture.Must(t, err)
	rewritetest.Apply(t, dir, plan)
	if rules := fixture.Read(t, dir, "Makefile"); strings.Contains(rules, "-keep-field") {
		t.Errorf("a field is kept:\n%s", rules)
	}
	fixture.AssertTree(t, output, bare)
}

func TestSchemaIsHeldToTheCRD(t *testing.T) {
	t.Parallel()
	c := fixture.Load[struct{ Wrong map[string]string }](t, "testdata/merging.txtar")
	withExtract := func(ctx context.Context, dir string, p *project.Project) (*rewrite.Rewrite, error) {
		p.Options.Extract = true
		return rewritetest.Plan(ctx, dir, p)
	}
	_, outcome, err := generateInStage(t, fixture.New(t, c.Files), withExtract)
	fixture.Must(t, err)
	for k := range outcome.Builders.Generated {
		got, want := outcome.WrongSchemas[k], c.Header.Wrong[k.Name]
		if (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", k.Name, got, want)
		}
	}
}

func TestCurrent(t *testing.T) {
	t.Parallel()
	c := fixture.Load[struct{ Fixes map[string]string }](t, "testdata/stale.txtar")
	dir := fixture.New(t)
	plan, err := rewritetest.Plan(t.Context(), dir, snapshottest.Model(t, dir))
	fixture.Must(t, err)
	for name, fix := range c.Header.Fixes {
		t.Run(name, func(t *testing.T) {
			var outcome rewrite.Outcome
			for file, text := range c.Files.Under(name + "/new") {
				old := c.Files[path.Join(name, "old", file)]
				outcome.Changes = append(outcome.Changes, change.File{Path: file, Old: []byte(old), New: []byte(text)})
			}
			want := fixture.Want{Checks: []fixture.WantCheck{{ID: "current", Status: report.Passed}}}
			if fix != "" {
				want.Checks = []fixture.WantCheck{{ID: "current", Status: report.Failed, Reason: []string{fix}}}
				want.Findings = []fixture.WantFinding{{Rule: "stale", Says: []string{outcome.Changes[0].Path, fix}}}
			}
			want.Assert(t, plan.Current(outcome))
		})
	}
}

// A committed schema may follow an option that is only in a comment of the Makefile, and so say more than the CRD.
func TestSchemaFromMisreadOptionsIsNotStale(t *testing.T) {
	t.Parallel()
	dir := fixture.New(t, fixture.Files{"Makefile": "# crd:generateEmbeddedObjectMeta=true\n"})
	s, err := snapshottest.Try(t.Context(), dir, func(o *config.Options) { o.Extract = true }, snapshot.Parts{})
	fixture.Must(t, err)
	plan, err := rewritetest.PlanBare(t.Context(), dir, s.Project)
	fixture.Must(t, err)
	var outcome rewrite.Outcome
	const schema = "api/applyconfiguration/openapi.json"
	outcome.Changes = change.Set{{Path: schema, Old: []byte("more"), New: []byte("less")}}
	fixture.WantCheck{ID: "current", Status: report.Limited}.Assert(t, plan.Current(outcome).Checks)
}

// The study plans many rewrites from one model, and steps that run side by side share it.
func TestPlanningLeavesTheModelAlone(t *testing.T) {
	t.Parallel()
	dir := fixture.New(t)
	p := snapshottest.Model(t, dir)
	describe := func() string { return fmt.Sprintf("%+v %+v %+v", *p, *p.Packages[0], *p.Kinds[0]) }
	before := describe()
	choices, err := rewrite.DefaultChoices(p)
	fixture.Must(t, err)
	for _, outputDir := range []string{"first", "second"} {
		choices.Generator.Options.OutputDir = outputDir
		plan, err := rewrite.Plan(t.Context(), workspace.InPlace(dir), p, choices)
		fixture.Must(t, err)
		if got := plan.Recipe.Builders.Of(p.Kinds[0]); got != fixture.Module+"/"+outputDir+"/v1" {
			t.Errorf("the builders are in %s", got)
		}
	}
	if describe() != before {
		t.Errorf("the model has changed from\n%s\nto\n%s", before, describe())
	}
}
