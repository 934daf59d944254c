package pipeline

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/check"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/compat"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/compile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/lint"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snippet"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/writes"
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

// migrateThen calls finish only for a migration that may be made, while the project is still locked.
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
	outcome.Report.Directory = in.stage.InRepository(ctx)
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
		proof                    *earlyProof
		complaints               compile.Vetted
		compared, proven, vetted report.Part
	)
	defer func() { proof.close() }()
	err := runSteps(ctx, options.Progress, []step{
		{"load the API packages", func(ctx context.Context) (err error) {
			before, err = snapshot.Take(ctx, ws, in.tree, snapshot.Parts{Manifests: true, Code: true})
			return err
		}},
		{"", func(context.Context) error {
			specimens = server.findSpecimens(in.samples, project.Wanted(before.Project.Kinds))
			return nil
		}},
		{"edit the source", func(ctx context.Context) (err error) {
			plan, err = editSource(ctx, ws, before.Project, options.choices)
			return err
		}},
		{"generate the builders", func(ctx context.Context) (err error) {
			done, err = plan.Generate(ctx, in.stage)
			return err
		}},
		{"compile the builders", func(ctx context.Context) error {
			proof = compileProof(ctx, ws, before.Project, done.Builders, plan.Recipe, done, nil)
			return nil
		}},
		sideBySide(options.Progress, []step{
			{"prove the builders", func(ctx context.Context) error { return proof.run(ctx, specimens) }},
			inOrder(options.Progress, []step{
				{"type-check the project", func(ctx context.Context) (err error) {
					after, err = before.Retake(ctx, ws, done.Rewritten, snapshot.Parts{Code: true})
					return err
				}},
				sideBySide(options.Progress, []step{
					{"compare and lint", func(ctx context.Context) error {
						remade, err := after.WithManifests(ctx, ws)
						if err != nil {
							return err
						}
						compared, err = check.Run(ctx, before, remade, options.comparisons(plan, server, in.samples)...)
						return err
					}},
					{"vet the project", func(ctx context.Context) (err error) {
						complaints, err = compile.Vet(ctx, ws, after, done.Changes)
						return err
					}},
				}),
			}),
		}),
		{"", func(ctx context.Context) (err error) {
			proven, err = proof.resultFor(ctx, after)
			return err
		}},
		// Whether a complaint is new, only the project as it was can say.
		{"", func(context.Context) error { return ws.Undo(done.Changes) }},
		{"compare vet's complaints", func(ctx context.Context) (err error) {
			vetted, err = complaints.Compare(ctx, ws)
			return err
		}},
		// Before any write, so that an error here leaves the project as it was.
		{"", func(context.Context) error { return server.stop() }},
	})
	if err != nil {
		return nil, err
	}

	result := newReport(ctx, in, options.Options, plan, done.Changes)
	result.Command = name
	result.Server = server.describe()
	// Totals that leave calls out would mislead.
	if after.Code.IsWhole() && after.Calls(ctx).Failure == "" {
		result.Writes = &report.Writes{Totals: writes.Judge(after.Calls(ctx)).Totals()}
	}
	found := report.Join(done.Part, compared, proven, vetted)
	found.Findings = append(found.Findings, plan.WaysOn(found.Checks)...)
	result.Finish(withConfig(in, plan, found, false))
	if result.Verdict != report.VerdictFailed {
		result.Snippet = snippet.For(after.Project, after.Builders, result.Kinds)
	}
	allBuilt := after.Code.IsWhole() && complaints.AllBuilt()
	return &Outcome{Report: result, Changes: done.Changes, allBuilt: allBuilt}, nil
}

// comparisons are the checks of a migration that look at the project before and after it.
func (options MigrateOptions) comparisons(
	plan *rewrite.Rewrite, server *server, samples specimen.Samples,
) []check.Check {
	return []check.Check{
		compile.Builders(plan.Recipe.Blame),
		compat.SameManifests,
		compareCRDs(server, samples),
		compat.GoAPI(compat.Requested{Names: plan.Breaks, NewBuilders: true, Corrects: plan.Corrects()}),
		lint.Rules(lint.Options{ConvertsSchemeBuilder: options.ConvertSchemeBuilder}),
	}
}
