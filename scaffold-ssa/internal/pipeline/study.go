package pipeline

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kubebuilder/study"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kubebuilder/study/trial"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/manifests"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// StudyOptions are those of [Study].
type StudyOptions struct {
	Options
	Versions trial.Versions
	// NextSteps also runs the Kubebuilder CLI and the project's Makefile, in the stage.
	NextSteps bool
}

// Study migrates a copy of a project with each edit left out in turn.
func Study(ctx context.Context, options StudyOptions) (*Outcome, error) {
	in, err := stageProject(ctx, workspace.Open, options.Options)
	if err != nil {
		return nil, err
	}
	defer in.close()
	ctx, server := startServer(ctx, options.Options)
	defer server.close()
	var (
		before    *snapshot.Snapshot
		specimens pendingSpecimens
		schedule  trial.Schedule
		trials    trial.Results
		next      = trial.NextStepsUntried(in.tree)
		uses      study.GroupNameUses
	)
	err = runSteps(ctx, options.Progress,
		then("load the API packages", func(ctx context.Context) (err error) {
			before, err = snapshot.Take(ctx, in.stage.Workspace, in.tree, snapshot.Parts{Manifests: true})
			return err
		}),
		then("", func(context.Context) error {
			specimens = server.findSpecimens(in.samples, project.Wanted(before.Project.Kinds))
			return nil
		}),
		then("", func(context.Context) (err error) {
			schedule, err = trial.Plan(before.Project, options.Versions)
			return err
		}),
		then("", func(ctx context.Context) (err error) {
			lab := trial.Lab{Stage: in.stage, Before: before, Specimens: specimens, Progress: options.Progress}
			trials, err = lab.Run(ctx, schedule.Series)
			return err
		}),
		then("", func(ctx context.Context) (err error) {
			next, err = trial.TryNextSteps(ctx, in.stage, before.Project, trials.Migration, options.Progress)
			return err
		}).onlyIf(options.NextSteps),
		then("", func(ctx context.Context) error {
			uses = study.FindGroupNameUses(ctx, manifests.ControllerTools)
			return nil
		}),
		then("", func(context.Context) error { return server.stop() }),
	)
	if err != nil {
		return nil, err
	}

	results := study.Study{Study: &report.Study{
		Rows:          trials.Rows,
		Conclusions:   study.Conclude(trials.Rows),
		NextSteps:     next.Steps,
		GroupNameUses: uses.Links,
		Diff:          trials.Diff,
	}}
	result := &report.Report{
		Command: report.CommandStudy,
		Project: in.tree.Name(),
		Server:  server.describe(),
		Tools:   append([]report.Tool{manifests.ControllerTools}, results.Generators()...),
		Kinds:   trials.Kinds,
		Study:   results.Study,
	}
	if options.NextSteps {
		result.Tools = append(result.Tools, trial.Kubebuilder)
	}
	input := report.Part{Findings: in.tree.Config.Apply(in.findings)}
	result.Finish(input, schedule.Skipped, uses.Skipped, report.PartOf(next.Result, results.Result()))
	return &Outcome{Report: result}, nil
}
