package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/lint"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// base is the project at a git ref.
type base struct {
	*snapshot.Snapshot
	samples specimen.Samples
	// findings are the ref's, as far as they can be found without running the generator.
	findings []report.Finding
	// recipe is nil if the ref cannot be migrated.
	recipe *generate.Recipe
}

// loadBase reads the checkout of a git ref.
func loadBase(ctx context.Context, ws *workspace.Workspace, today *project.Tree, ref string) (base, error) {
	b, err := readBase(ctx, ws, today)
	if errors.Is(err, project.ErrNoAPI) {
		return base{Snapshot: snapshot.Empty()}, nil
	}
	if err != nil {
		return base{}, fmt.Errorf("at %s: %w", ref, err)
	}
	return b, nil
}

func readBase(ctx context.Context, ws *workspace.Workspace, today *project.Tree) (base, error) {
	// The work tree's config holds for the ref too. The ref's own may be broken, and the change under test may fix it.
	for _, name := range config.Files {
		_ = ws.Remove(name) // it is optional
	}
	// Both sides skip the same packages. No Kind is skipped: one without a builder still has stored objects to protect.
	tree, err := project.Scan(ws, func(recorded *config.Options) {
		recorded.SkipPackages = today.Options.SkipPackages
		recorded.SkipKinds = nil
	})
	if err != nil {
		return base{}, err
	}
	tree.Config = today.Config
	model, err := snapshot.Take(ctx, ws, tree, snapshot.Parts{Shipped: true})
	if err != nil {
		return base{}, err
	}

	var b base
	builders := model.Builders
	// If the ref cannot be planned, that is no error: the findings of today's plan then all count as new.
	if plan, err := planRewrite(ctx, ws, model.Project, rewrite.ChoicesAsMigrated); err == nil {
		b.recipe = plan.Recipe
		b.findings = plan.Findings
		builders.Generated = plan.Recipe.Builders.Generated
	}
	found := snapshot.Rewritten{Builders: builders.AsFoundIn(ws, model.Project)}
	b.Snapshot, err = model.Retake(ctx, ws, found, snapshot.Parts{Code: true})
	if err != nil {
		return base{}, err
	}
	linted, err := lint.Rules(calls.Of(ctx, b.Snapshot), lint.Options{})(ctx, nil, b.Snapshot)
	if err != nil {
		return base{}, err
	}
	samples, unread, err := specimen.ReadSamples(ws, config.Config{}, nil)
	b.samples = samples
	b.findings = slices.Concat(b.findings, linted.Findings, unread)
	return b, err
}

// explain says which limit of the generator lay behind a fault in the ref's builder of a Kind, if it had one.
func (b base) explain(today *project.Kind, f generate.Fault, at crdschema.Path) (generate.Limit, bool) {
	for _, k := range b.Builders.Present(b.Project) {
		if b.recipe != nil && k.Subject() == today.Subject() {
			return b.recipe.Explain(k, f, at)
		}
	}
	return generate.Limit{}, false
}
