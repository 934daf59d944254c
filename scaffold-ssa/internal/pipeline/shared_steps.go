package pipeline

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/compat"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/replay"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/revision"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/prove"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/compile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// This file has the steps that several commands share.

// staged is a private copy of the project, and what can be read from it without a build.
type staged struct {
	stage   *workspace.Stage
	tree    *project.Tree
	samples specimen.Samples
	// findings are about the input that was not used.
	findings []report.Finding
	watch    *compile.Watch
}

func (in staged) close() {
	in.watch.Stop()
	in.stage.Close()
}

// watchFirstBuild must be stopped before the stage is closed.
func (options Options) watchFirstBuild(ctx context.Context, stage *workspace.Stage, tree *project.Tree) *compile.Watch {
	if options.Notify == nil {
		return nil
	}
	return compile.WatchFirstBuild(ctx, stage.In(tree.Modules[0]), options.Notify)
}

// opener is [workspace.Open] or [workspace.OpenToWrite].
type opener func(ctx context.Context, dir string) (*workspace.Stage, error)

// stageProject comes before every list, so that bad input is refused before a
// server starts. The caller closes what it returns.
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
		idle, err := in.tree.IdleSkips()
		if err != nil {
			return err
		}
		in.samples, in.findings, err = specimen.ReadSamples(in.stage.Original(), in.tree.Config, options.Samples)
		in.findings = append(in.findings, idle...)
		return err
	})
	if err == nil {
		in.watch = options.watchFirstBuild(ctx, in.stage, in.tree)
	} else if in.stage != nil {
		in.stage.Close()
	}
	return in, err
}

// chooser says how a project is to be rewritten.
type chooser func(*project.Project) (rewrite.Choices, error)

// choices are those of a migration with these options.
func (options MigrateOptions) choices(p *project.Project) (rewrite.Choices, error) {
	choices, err := rewrite.DefaultChoices(p)
	choices.Edits.Alias = !options.NoAlias
	choices.Edits.SchemeBuilder = options.ConvertSchemeBuilder
	return choices, err
}

func planRewrite(
	ctx context.Context, ws *workspace.Workspace, p *project.Project, choose chooser,
) (*rewrite.Rewrite, error) {
	choices, err := choose(p)
	if err != nil {
		return nil, err
	}
	return rewrite.Plan(ctx, ws, p, choices)
}

// editSource plans the rewrite, and makes its edits in the workspace.
func editSource(
	ctx context.Context, ws *workspace.Workspace, p *project.Project, choose chooser,
) (*rewrite.Rewrite, error) {
	plan, err := planRewrite(ctx, ws, p, choose)
	if err != nil {
		return nil, err
	}
	return plan, ws.Apply(plan.Edits)
}

// newProof prepares the proof of a snapshot's builders, and starts the probes that call them. The caller closes
// those. Builders that do not compile get no probe, and the proof then skips every check.
func newProof(
	ctx context.Context, ws *workspace.Workspace, s *snapshot.Snapshot, recipe *generate.Recipe, done rewrite.Outcome,
) (prove.Proof, error) {
	proof := prove.Proof{
		Builders:     s.Builders,
		Explain:      recipe.Explain,
		WantExtract:  recipe.Options.Extract,
		NoExtract:    recipe.NoExtract,
		WrongSchemas: done.WrongSchemas,
	}
	var err error
	if s.Compiles() {
		proof.Probes, err = prove.StartProbes(ctx, ws, s.Project, s.Builders)
	}
	return proof, err
}

// runProof first waits for the search for valid objects.
func runProof(
	ctx context.Context, proof prove.Proof, specimens pendingSpecimens, kinds []*project.Kind,
) (proven report.Part, err error) {
	if proof.Specimens, err = specimens(); err != nil {
		return report.Part{}, err
	}
	return proof.Run(ctx, kinds)
}

// compareCRDs is the check of what has become of the CRDs: by the rules, and then on the server.
func compareCRDs(server *server, samples specimen.Samples) check.Check {
	return func(ctx context.Context, before, after *snapshot.Snapshot) (report.Part, error) {
		set := revision.Of(before, after)
		judged, err := compat.CRDs(set)(ctx, before, after)
		if err != nil {
			return report.Part{}, err
		}
		c, err := server.await()
		if err != nil {
			return report.Part{}, err
		}
		r := replay.Replay{Server: c.cluster, Samples: samples, Foreseen: judged.Findings, Config: after.Project.Config}
		replayed, err := r.Run(ctx, set.Changed)
		return report.Join(judged, replayed), err
	}
}
