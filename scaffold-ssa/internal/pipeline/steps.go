package pipeline

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/check"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/probe"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/prove"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/replay"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

// This file has the steps that several commands share.

// staged is a private copy of the project, and what can be read from it without a build.
type staged struct {
	stage   *workspace.Stage
	tree    *project.Tree
	samples specimen.Samples
}

// opener is [workspace.Open] or [workspace.OpenToWrite].
type opener func(ctx context.Context, dir string) (*workspace.Stage, error)

// stageProject comes before every list, so that bad input is refused before a
// server starts. The caller closes the stage.
func stageProject(ctx context.Context, open opener, options Options) (staged, error) {
	var in staged
	err := options.Progress.Track(ctx, "stage the project", func(ctx context.Context) (err error) {
		in.stage, err = open(ctx, options.Dir)
		if err != nil {
			return err
		}
		in.tree, err = project.Scan(in.stage.Workspace, options.Override)
		if err != nil {
			return err
		}
		// Libraries that are too old for any generator would otherwise be compiled first.
		if _, err := generate.ToolFor(in.tree, in.tree.Options.Generator); err != nil {
			return err
		}
		in.samples, err = specimen.ReadSamples(in.stage.Workspace, in.tree.Config, options.Samples)
		return err
	})
	if err != nil && in.stage != nil {
		in.stage.Close()
	}
	return in, err
}

// editSource plans the rewrite, and makes its edits in the workspace.
func editSource(
	ctx context.Context, ws *workspace.Workspace, p *project.Project, options MigrateOptions,
) (*rewrite.Rewrite, error) {
	choices, err := rewrite.DefaultChoices(p)
	if err != nil {
		return nil, err
	}
	choices.Edits.Alias = !options.NoAlias
	choices.Edits.SchemeBuilder = options.ConvertSchemeBuilder
	plan, err := rewrite.Plan(ctx, ws, p, choices)
	if err != nil {
		return nil, err
	}
	return plan, ws.Apply(plan.Edits)
}

// replayAndProve is the check of all that needs the server. The two take turns, as
// the replay starts from the old CRDs and the proof needs the new ones.
func replayAndProve(ws *workspace.Workspace, recipe *generate.Recipe, pending pendingSpecimens) check.Check {
	return func(ctx context.Context, before, after *snapshot.Snapshot) (report.Part, error) {
		proof := prove.Proof{
			Builders:    after.Builders,
			Explain:     recipe.Explain,
			WantExtract: recipe.Options.Extract,
			NoExtract:   recipe.NoExtract,
		}
		// First, so that the probes compile while the search for specimens ends.
		if after.Compiles() {
			probes, err := probe.Start(ctx, ws, after.Project, after.Builders)
			if err != nil {
				return report.Part{}, err
			}
			defer probes.Close()
			proof.Probes = probes
		}
		specimens, err := pending()
		if err != nil {
			return report.Part{}, err
		}
		replayed, err := replay.Run(ctx, specimens, before, after)
		if err != nil {
			return report.Part{}, err
		}
		if specimens != nil {
			proof.Specimens, err = specimens.With(ctx, after.Builders.Present(after.Project))
			if err != nil {
				return report.Part{}, err
			}
		}
		proven, err := proof.Run(ctx, after.Project.Kinds)
		return report.Join(replayed, proven), err
	}
}
