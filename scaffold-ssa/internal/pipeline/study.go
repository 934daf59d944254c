package pipeline

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kubebuilder/study"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/manifests"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

type StudyOptions struct {
	Options
	Versions study.Versions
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
		schedule  study.Schedule
		trials    study.Results
		next      = study.NextStepsUntried(in.tree)
		noSource  report.Part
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
			schedule, err = study.Plan(before.Project, options.Versions)
			return err
		}),
		then("", func(ctx context.Context) (err error) {
			lab := study.Lab{Stage: in.stage, Before: before, Specimens: specimens, Progress: options.Progress}
			trials, err = lab.Run(ctx, schedule.Series)
			return err
		}),
		then("", func(ctx context.Context) (err error) {
			next, err = study.TryNextSteps(ctx, in.stage, before.Project, trials.Migration, options.Progress)
			return err
		}).onlyIf(options.NextSteps),
		then("", func(ctx context.Context) error {
			trials.Study.GroupNameUses, noSource = study.FindGroupNameUses(ctx, manifests.ControllerTools)
			return nil
		}),
		then("", func(context.Context) error { return server.stop() }),
	)
	if err != nil {
		return nil, err
	}

	trials.Study.NextSteps = next.Steps
	result := &report.Report{
		Command: report.CommandStudy,
		Project: in.tree.Name(),
		Server:  server.describe(),
		Tools:   append([]report.Tool{manifests.ControllerTools}, trials.Study.Generators()...),
		Kinds:   trials.Kinds,
		Study:   trials.Study,
	}
	if options.NextSteps {
		result.Tools = append(result.Tools, study.Kubebuilder)
	}
	input := report.Part{Findings: in.tree.Config.Apply(in.findings)}
	result.Finish(input, schedule.Skipped, noSource, report.PartOf(next.Result, study.Result(trials.Study)))
	return &Outcome{Report: result}, nil
}
