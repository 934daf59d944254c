// Package rewritetest plans and runs rewrites for tests, directly in a test's folder and without a stage.
package rewritetest

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Plan works out the rewrite that a project's options ask for.
func Plan(ctx context.Context, dir string, p *project.Project) (*rewrite.Rewrite, error) {
	choices, err := rewrite.DefaultChoices(p)
	if err != nil {
		return nil, err
	}
	return rewrite.Plan(ctx, workspace.InPlace(dir), p, choices)
}

// Apply applies a rewrite's edits to a folder, and runs the real generator there.
func Apply(t testing.TB, dir string, plan *rewrite.Rewrite) {
	t.Helper()
	ws := workspace.InPlace(dir)
	fixture.Must(t, ws.Apply(plan.Edits))
	failure, err := plan.Recipe.Run(t.Context(), ws)
	fixture.Must(t, err)
	if failure != nil {
		t.Fatal(failure)
	}
}

// MigrateBare migrates a folder to a Make target of the first format, which runs the generator directly.
func MigrateBare(t testing.TB, dir string) {
	t.Helper()
	p := snapshottest.Model(t, dir)
	plan, err := PlanBare(t.Context(), dir, p)
	fixture.Must(t, err)
	Apply(t, dir, plan)
}

// PlanBare works out a rewrite in which the generator reads the project's own source.
func PlanBare(ctx context.Context, dir string, p *project.Project) (*rewrite.Rewrite, error) {
	choices, err := rewrite.DefaultChoices(p)
	if err != nil {
		return nil, err
	}
	choices.Generator.Bare = true
	choices.Edits.ReadsCopy = false
	return rewrite.Plan(ctx, workspace.InPlace(dir), p, choices)
}

// Generator installs the generator for a project, and returns its path in scaffold-ssa's cache.
func Generator(t fixture.T, dir string) string {
	t.Helper()
	tree, err := project.Scan(workspace.InPlace(dir), nil)
	fixture.Must(t, err)
	tool, err := generate.ToolFor(tree, tree.Options.Generator)
	fixture.Must(t, err)
	generator, err := tool.Install(context.Background(), workspace.InPlace(dir))
	fixture.Must(t, err)
	return generator
}

// LinkGenerator links the [Generator] into a project's bin, so that make need not build it, and returns the link.
func LinkGenerator(t fixture.T, dir string) string {
	t.Helper()
	generator := Generator(t, dir)
	fixture.Run(t, dir, "mkdir", "-p", "bin")
	fixture.Run(t, dir, "ln", "-sf", generator, "bin/")
	return filepath.Join(dir, "bin", filepath.Base(generator))
}

// RunMake runs a migrated project's Make target.
func RunMake(t fixture.T, dir string) {
	t.Helper()
	LinkGenerator(t, dir)
	fixture.Run(t, dir, "env", "GOGC=off", fixture.Make(), makefile.Target, "APPLYCONFIGURATION_GEN_DIR=bin")
}

// AssertCurrent asserts that check would find nothing out of date.
func AssertCurrent(t testing.TB, dir string) {
	t.Helper()
	p := snapshottest.Model(t, dir)
	choices, err := rewrite.ChoicesAsMigrated(p)
	fixture.Must(t, err)
	plan, err := rewrite.Plan(t.Context(), workspace.InPlace(dir), p, choices)
	fixture.Must(t, err)
	before := fixture.Tree(t, dir)
	Apply(t, dir, plan)
	fixture.AssertTree(t, dir, before)
}

// AssertSettled asserts that a migrated project has nothing left to migrate: a
// second rewrite has no edit, and the generator, run by make, changes no file.
func AssertSettled(t fixture.T, dir string) {
	t.Helper()
	ctx := context.Background()
	s, err := snapshottest.Try(ctx, dir, nil, snapshot.Parts{})
	fixture.Must(t, err)
	again, err := Plan(ctx, dir, s.Project)
	fixture.Must(t, err)
	if len(again.Edits) > 0 {
		t.Errorf("a second migration has edits: %+v", again.Edits)
	}
	before := fixture.Tree(t, dir)
	RunMake(t, dir)
	fixture.AssertTree(t, dir, before)
}
