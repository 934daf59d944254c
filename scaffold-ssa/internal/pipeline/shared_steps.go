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
	// findings name the input that was not used, such as a sample that does not parse.
	findings []report.Finding
	watch    *compile.Watch
}

func (in staged) close() {
	in.watch.Stop()
	in.stage.Close()
}

// opener is [workspace.Open] or [workspace.OpenToWrite].
type opener func(ctx context.Context, dir string) (*workspace.Stage, error)

// stageWith copies the project, and lets read fill in the tree. It comes before every list of steps,
// so that bad input is refused before a server starts. The caller closes what it returns.
func stageWith(ctx context.Context, open opener, options Options, read func(*staged) error) (staged, error) {
	var in staged
	err := options.Progress.Track(ctx, "stage the project", func(ctx context.Context) (err error) {
		if in.stage, err = open(ctx, options.Dir); err != nil {
			return err
		}
		return read(&in)
	})
	switch {
	case err != nil && in.stage != nil:
		in.stage.Close()
	case err == nil && options.Notify != nil:
		in.watch = compile.WatchFirstBuild(ctx, in.stage.In(in.tree.Modules[0]), options.Notify)
	}
	return in, err
}

// stageProject is [stageWith] for the commands that need API packages and a generator.
func stageProject(ctx context.Context, open opener, options Options) (staged, error) {
	return stageWith(ctx, open, options, func(in *staged) (err error) {
		if in.tree, err = project.Scan(in.stage.Workspace, options.Override); err != nil {
			return err
		}
		// Refuse libraries that are too old for any generator now, before minutes go into compiling them.
		if _, err := generate.ToolFor(in.tree, in.tree.Options.Generator); err != nil {
			return err
		}
		idle, err := in.tree.UnusedSkips()
		if err != nil {
			return err
		}
		in.samples, in.findings, err = specimen.ReadSamples(in.stage.Original(), in.tree.Config, options.Samples)
		in.findings = append(in.findings, idle...)
		return err
	})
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

// runProof waits until valid objects have been found, and then proves the builders with them.
func runProof(
	ctx context.Context, proof prove.Proof, specimens pendingSpecimens, kinds []*project.Kind,
) (proven report.Part, err error) {
	if proof.Specimens, err = specimens(); err != nil {
		return report.Part{}, err
	}
	return proof.Run(ctx, kinds)
}

// compareCRDs is the check of changes to the CRDs. Rules judge them first, and a replay on the server confirms that.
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
		r := replay.Replay{Server: c.cluster, Samples: samples, Config: after.Project.Config}
		r.RuleFindings = judged.Findings
		replayed, err := r.Run(ctx, set.Changed)
		return report.Join(judged, replayed), err
	}
}
