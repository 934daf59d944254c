package pipeline

import (
	"context"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/compat"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/prove"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/compile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/lint"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

type CheckOptions struct {
	Options
	// Against is the git ref to compare with, or empty.
	Against string
}

// Check says what migrating a migrated project again would change, and proves its
// builders as they are. The outcome's changes are the files that are out of date.
func Check(ctx context.Context, options CheckOptions) (*Outcome, error) {
	in, err := stageProject(ctx, workspace.Open, options.Options)
	if err != nil {
		return nil, err
	}
	defer in.close()
	// Like other bad input, a wrong ref is refused before a server starts.
	var checkout *workspace.Workspace
	if options.Against != "" {
		checkout, err = in.stage.Checkout(ctx, options.Against)
		if err != nil {
			return nil, err
		}
	}
	ctx, server := startServer(ctx, options.Options)
	defer server.close()
	var (
		ws     = in.stage.Workspace
		hasRef = options.Against != ""

		atRef                    = base{Snapshot: snapshot.Empty()}
		model, today             *snapshot.Snapshot
		specimens                pendingSpecimens
		plan                     *rewrite.Rewrite
		done                     rewrite.Outcome
		proof                    prove.Proof
		linted, compared, proven report.Part
	)
	defer func() { proof.Probes.Close() }()
	err = runSteps(ctx, options.Progress,
		then("load the API packages", func(ctx context.Context) (err error) {
			model, err = snapshot.Take(ctx, ws, in.tree, snapshot.Parts{Shipped: hasRef})
			return err
		}),
		then("", func(context.Context) error {
			specimens = server.findSpecimens(in.samples, project.Wanted(model.Project.Kinds))
			return nil
		}),
		then("edit the source", func(ctx context.Context) (err error) {
			plan, err = editSource(ctx, ws, model.Project, rewrite.ChoicesAsMigrated)
			return err
		}),
		then("generate the builders", func(ctx context.Context) (err error) {
			done, err = plan.Generate(ctx, in.stage)
			return err
		}),
		meanwhile("load the project at "+options.Against, func(ctx context.Context) (err error) {
			atRef, err = loadBase(ctx, checkout, in.tree, options.Against)
			return err
		}).onlyIf(hasRef),
		// The generator ran only to show what is out of date. What is proven is the code in the work tree.
		then("", func(context.Context) error { return ws.Undo(done.Changes) }),
		then("type-check the project", func(ctx context.Context) (err error) {
			found := snapshot.Rewritten{Builders: plan.Recipe.Builders.AsFoundIn(ws, model.Project)}
			today, err = model.Retake(ctx, ws, found, snapshot.Parts{Code: true})
			return err
		}),
		then("compile the builders", func(ctx context.Context) (err error) {
			proof, err = newProof(ctx, ws, today, plan.Recipe, done)
			if hasRef {
				proof.AtRef = &prove.Ref{Kinds: atRef.Project.Kinds, Explain: atRef.explain}
			}
			return err
		}),
		then("prove the builders", func(ctx context.Context) (err error) {
			proven, err = runProof(ctx, proof, specimens, today.Project.Kinds)
			return err
		}),
		meanwhile("lint", func(ctx context.Context) (err error) {
			linted, err = check.Run(ctx, atRef.Snapshot, today,
				compile.Builders(plan.Recipe.Blame),
				lint.Rules(calls.Of(ctx, today), lint.Options{}),
			)
			return err
		}),
		meanwhile("compare with "+options.Against, func(ctx context.Context) (err error) {
			compared, err = check.Run(ctx, atRef.Snapshot, today,
				compareCRDs(server, slices.Concat(atRef.samples, in.samples)),
				compat.GoAPI(compat.Requested{}),
				compat.BrokenAt(options.Against),
			)
			return err
		}).onlyIf(hasRef),
		then("", func(context.Context) error { return server.stop() }),
	)
	if err != nil {
		return nil, err
	}

	stale := plan.StaleFiles(done)
	result := newReport(ctx, in, options.Options, report.CommandCheck)
	addRewrite(result, plan, stale)
	result.Against = options.Against
	result.Server = server.describe()
	result.Finish(withConfig(in, plan, report.Join(done.Part, plan.Current(done), linted, compared, proven), hasRef))
	if hasRef {
		markNew(result, atRef, today)
	}
	return &Outcome{Report: result, Changes: stale}, nil
}
