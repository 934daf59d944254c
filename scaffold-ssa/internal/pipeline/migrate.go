package pipeline

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/compat"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/prove"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/calls"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/writes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/compile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/lint"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// MigrateOptions are those of the commands that migrate.
type MigrateOptions struct {
	Options
	NoAlias, ConvertSchemeBuilder bool
	// NoReuse runs the checks even if an assess has run them on the same inputs.
	NoReuse bool
}

// Assess migrates a copy of a project and checks the result.
func Assess(ctx context.Context, options MigrateOptions) (*Outcome, error) {
	in, err := stageProject(ctx, workspace.Open, options.Options)
	if err != nil {
		return nil, err
	}
	defer in.close()
	key, hasKey := migrationKey(in, options)
	outcome, err := migrateCopy(ctx, in, options, report.CommandAssess)
	if err == nil && hasKey {
		keepAssessment(in, key, outcome)
	}
	return outcome, err
}

// Migrate does the same, and then writes the change unless a check has failed.
func Migrate(ctx context.Context, options MigrateOptions) (*Outcome, error) {
	return migrateThen(ctx, workspace.OpenToWrite, options, func(stage *workspace.Stage, outcome *Outcome) error {
		if err := stage.Write(outcome.Changes); err != nil {
			return err
		}
		markWritten(outcome)
		return nil
	})
}

// DryRun is Migrate for a caller that makes the change itself.
func DryRun(ctx context.Context, options MigrateOptions) (*Outcome, error) {
	return migrateThen(ctx, workspace.Open, options, func(stage *workspace.Stage, outcome *Outcome) error {
		return stage.Verify(outcome.Changes)
	})
}

// migrateThen migrates a copy and, unless that fails, calls finish while the project is still locked.
func migrateThen(
	ctx context.Context, open opener, options MigrateOptions, finish func(*workspace.Stage, *Outcome) error,
) (*Outcome, error) {
	in, err := stageProject(ctx, open, options.Options)
	if err != nil {
		return nil, err
	}
	defer in.close()
	outcome, err := reuseOrMigrateCopy(ctx, in, options)
	if err != nil || !outcome.Report.OK(options.Strict) {
		return outcome, err
	}
	if err := finish(in.stage, outcome); err != nil {
		return nil, err
	}
	return outcome, nil
}

func reuseOrMigrateCopy(ctx context.Context, in staged, options MigrateOptions) (*Outcome, error) {
	outcome := keptAssessment(in, options)
	if outcome == nil {
		return migrateCopy(ctx, in, options, report.CommandMigrate)
	}
	outcome.Report.Command = report.CommandMigrate
	outcome.Report.Reused = true
	outcome.Report.Strict = options.Strict
	outcome.Report.Directory = in.stage.DirInRepository(ctx)
	return outcome, ctx.Err()
}

// migrateCopy takes a snapshot, carries out a rewrite, takes another, and checks the pair.
// The command's name only goes into the report.
func migrateCopy(ctx context.Context, in staged, options MigrateOptions, name report.Command) (*Outcome, error) {
	ctx, server := startServer(ctx, options.Options)
	defer server.close()
	var (
		ws = in.stage.Workspace

		before, after            *snapshot.Snapshot
		specimens                pendingSpecimens
		plan                     *rewrite.Rewrite
		done                     rewrite.Outcome
		proof                    prove.Proof
		inventory                *calls.Inventory
		complaints               compile.Vetted
		compared, proven, vetted report.Part
	)
	defer func() { proof.Probes.Close() }()
	err := runSteps(ctx, options.Progress,
		then("load the API packages", func(ctx context.Context) (err error) {
			before, err = snapshot.Take(ctx, ws, in.tree, snapshot.Parts{Manifests: true, Code: true})
			return err
		}),
		then("", func(context.Context) error {
			specimens = server.findSpecimens(in.samples, project.Wanted(before.Project.Kinds))
			return nil
		}),
		then("edit the source", func(ctx context.Context) (err error) {
			plan, err = editSource(ctx, ws, before.Project, options.choices)
			return err
		}),
		then("generate the builders", func(ctx context.Context) (err error) {
			done, err = plan.Generate(ctx, in.stage)
			return err
		}),
		then("type-check the project", func(ctx context.Context) (err error) {
			after, err = before.Retake(ctx, ws, done.Rewritten, snapshot.Parts{Code: true})
			return err
		}),
		then("compile the builders", func(ctx context.Context) (err error) {
			proof, err = newProof(ctx, ws, after, plan.Recipe, done)
			return err
		}),
		then("prove the builders", func(ctx context.Context) (err error) {
			proven, err = runProof(ctx, proof, specimens, after.Project.Kinds)
			return err
		}),
		meanwhile("compare and lint", func(ctx context.Context) error {
			remade, err := after.WithManifests(ctx, ws)
			if err != nil {
				return err
			}
			inventory = calls.Of(ctx, after)
			compared, err = check.Run(ctx, before, remade,
				compile.Builders(plan.Recipe.Blame),
				compat.SameManifests,
				compareCRDs(server, in.samples),
				compat.GoAPI(compat.Requested{Names: plan.Breaks, NewBuilders: true, Corrects: plan.Corrects()}),
				lint.Rules(inventory, lint.Options{ConvertsSchemeBuilder: options.ConvertSchemeBuilder}),
			)
			return err
		}),
		meanwhile("vet the project", func(ctx context.Context) (err error) {
			complaints, err = compile.Vet(ctx, ws, after, done.Changes)
			return err
		}),
		// To tell which of vet's complaints are new, the project must be vetted as it was.
		then("", func(context.Context) error { return ws.Undo(done.Changes) }),
		then("compare vet's complaints", func(ctx context.Context) (err error) {
			vetted, err = complaints.Compare(ctx, ws)
			return err
		}),
		// The server stops before any write, so that a failure of it leaves the project as it was.
		then("", func(context.Context) error { return server.stop() }),
	)
	if err != nil {
		return nil, err
	}

	result := newReport(ctx, in, options.Options, name)
	addRewrite(result, plan, done.Changes)
	result.Server = server.describe()
	// The totals of the writes are given only if every call was seen, since partial ones would mislead.
	if after.Code.IsWhole() && inventory.Failure == "" {
		result.Writes = &report.Writes{Totals: writes.Judge(inventory).Totals()}
	}
	found := report.Join(done.Part, compared, proven, vetted)
	found.Findings = append(found.Findings, plan.Workarounds(found.Checks)...)
	result.Finish(withConfig(in, plan, found, false))
	if result.Verdict != report.VerdictFailed {
		result.Snippet = rewrite.UsageSnippet(after.Project, after.Builders, result.Kinds)
	}
	allBuilt := after.Code.IsWhole() && complaints.AllBuilt()
	return &Outcome{Report: result, Changes: done.Changes, allBuilt: allBuilt}, nil
}
