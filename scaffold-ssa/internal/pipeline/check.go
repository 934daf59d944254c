package pipeline

import (
	"context"
	"errors"
	"fmt"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/check"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/compat"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/compile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/lint"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/replay"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

// CheckOptions are those of [Check].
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
	defer in.stage.Close()
	ctx, server := startServer(ctx, options.Options)
	defer server.close()
	var (
		ws     = in.stage.Workspace
		hasRef = options.Against != ""

		atRef                    = snapshot.Empty()
		model, today             *snapshot.Snapshot
		specimens                pendingSpecimens
		plan                     *rewrite.Rewrite
		done                     rewrite.Outcome
		linted, compared, proven report.Part
	)
	err = runSteps(ctx, options.Progress, []step{
		{"load the API packages", func(ctx context.Context) (err error) {
			model, err = snapshot.Take(ctx, ws, in.tree, snapshot.Parts{})
			return err
		}},
		onlyIf(hasRef, step{"load the project at " + options.Against, func(ctx context.Context) (err error) {
			atRef, err = snapshotRef(ctx, in, options.Against)
			return err
		}}),
		{"", func(context.Context) error {
			// The server has one revision of a CRD at a time, and the replay comes before the proof.
			kinds := project.Wanted(model.Project.Kinds)
			if hasRef {
				kinds = replay.Kinds(atRef.Project)
			}
			specimens = server.findSpecimens(in.samples, kinds)
			return nil
		}},
		{"edit the source", func(ctx context.Context) (err error) {
			plan, err = editSource(ctx, ws, model.Project, MigrateOptions{})
			return err
		}},
		{"generate the builders", func(ctx context.Context) (err error) {
			done, err = plan.Generate(ctx, in.stage)
			return err
		}},
		// What is proven is the code as it is in the work tree.
		{"", func(context.Context) error { return ws.Undo(done.Changes) }},
		{"compile the builders", func(ctx context.Context) (err error) {
			found := snapshot.Rewritten{Builders: plan.Recipe.Builders.AsFoundIn(ws, model.Project)}
			today, err = model.Retake(ctx, ws, found, snapshot.Parts{Code: true})
			return err
		}},
		sideBySide(options.Progress, []step{
			{"lint", func(ctx context.Context) (err error) {
				linted, err = check.Run(ctx, atRef, today,
					compile.Builders(plan.Recipe.Hazards()),
					lint.Rules(lint.Options{}),
				)
				return err
			}},
			onlyIf(hasRef, step{"compare with " + options.Against, func(ctx context.Context) (err error) {
				compared, err = check.Run(ctx, atRef, today,
					compat.CRDs,
					compat.GoAPI(compat.Requested{}),
					compat.BrokenAt(options.Against),
				)
				return err
			}}),
			{"prove the builders", func(ctx context.Context) (err error) {
				proven, err = check.Run(ctx, atRef, today, replayAndProve(ws, plan.Recipe, specimens))
				return err
			}},
		}),
		{"", func(context.Context) error { return server.stop() }},
	})
	if err != nil {
		return nil, err
	}

	head := report.Report{Command: report.CommandCheck, Against: options.Against, Server: server.describe()}
	found := report.Join(done.Part, plan.Current(done), linted, compared, proven)
	stale := done.StaleFiles()
	return &Outcome{Report: newReport(head, model.Project, plan, stale, found), Changes: stale}, nil
}

// snapshotRef takes the snapshot of the project at a git ref.
func snapshotRef(ctx context.Context, in staged, ref string) (*snapshot.Snapshot, error) {
	ws, err := in.stage.Checkout(ctx, ref)
	if err != nil {
		return nil, err
	}
	// Both sides leave out the same packages. A Kind that had no builder then still had its objects.
	tree, err := project.Scan(ws, func(recorded *config.Options) {
		recorded.SkipPackages = in.tree.Options.SkipPackages
		recorded.SkipKinds = nil
	})
	var atRef *snapshot.Snapshot
	if err == nil {
		atRef, err = snapshot.Take(ctx, ws, tree, snapshot.Parts{Code: true})
	}
	if errors.Is(err, project.ErrNoAPI) {
		return snapshot.Empty(), nil
	}
	if err != nil {
		return nil, fmt.Errorf("at %s: %w", ref, err)
	}
	return atRef, nil
}
