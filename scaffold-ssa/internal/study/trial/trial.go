package trial

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/compat"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/progress"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

// Lab is where trials run. Each leaves the stage as it found it.
type Lab struct {
	Stage *workspace.Stage
	// Before is the stage as it is, with all of controller-gen's output.
	Before *snapshot.Snapshot
	// Specimens waits for valid objects of the project's Kinds. Without a server they are nil.
	Specimens func() (*specimen.Collection, error)
	Progress  progress.Reporter
}

// Results are those of all trials.
type Results struct {
	Rows []report.Trial
	// The rest is of the first trial, which has every edit: how its Kinds fared, its
	// change, and the part of that which a person would review.
	Kinds     []report.Kind
	Migration change.Set
	Diff      string
}

// experiment is the state that lasts from one trial to the next.
type experiment struct {
	Lab
	project *project.Project
	// proofs holds what is known of each set of builders, as many trials give the same bytes.
	proofs map[fingerprint]proofResult
}

// observation is what one trial has shown.
type observation struct {
	row     report.Trial
	kinds   []report.Kind
	changes change.Set
}

// Run runs the trials in order.
func (lab Lab) Run(ctx context.Context, schedule []Series) (Results, error) {
	e := &experiment{Lab: lab, project: lab.Before.Project, proofs: map[fingerprint]proofResult{}}
	if err := writeImporters(lab.Stage.Workspace, e.project); err != nil {
		return Results{}, err
	}
	var results Results
	for _, series := range schedule {
		var control *rewrite.Rewrite
		for _, leftOut := range series.LeftOut {
			choices := choicesWithout(leftOut, series.Tool, e.project)
			plan, err := rewrite.Plan(ctx, lab.Stage.Workspace, e.project, choices)
			if err != nil {
				return Results{}, err
			}
			if control == nil {
				control = plan
			} else if plan.SameAs(control) {
				row := untried(series.Tool, leftOut)
				row.Inapplicable = whyInapplicable(leftOut, series.Tool, e.project)
				results.Rows = append(results.Rows, row)
				continue
			}

			isFirst := len(results.Rows) == 0
			seen, err := e.tracked(ctx, plan, leftOut, isFirst)
			if err != nil {
				return Results{}, err
			}
			results.Rows = append(results.Rows, seen.row)
			if isFirst {
				results.Kinds = seen.kinds
				results.Migration = seen.changes
				results.Diff = seen.changes.Without(plan.IsGenerated).Diff()
			}
		}
	}
	return results, nil
}

// untried is a row in which no question has an answer yet.
func untried(tool generate.Tool, leftOut report.Edit) report.Trial {
	row := report.Trial{
		Generator:   report.Tool(tool),
		LeftOut:     leftOut,
		Builders:    report.Untried,
		Compiles:    report.Untried,
		APIVersions: []string{},
		APIVersion:  report.Untried,
		Scope:       report.Untried,
		OnlySet:     report.Untried,
		Accepted:    report.Untried,
		Same:        map[report.Output]report.Answer{},
		Importer:    report.Untried,
		Problems:    map[report.Question]string{},
	}
	for _, output := range report.Outputs {
		row.Same[output] = report.Untried
	}
	return row
}

func (e *experiment) tracked(
	ctx context.Context, plan *rewrite.Rewrite, leftOut report.Edit, isFirst bool,
) (seen observation, err error) {
	title := fmt.Sprintf("%s, leaving out %s", report.Tool(plan.Recipe.Tool), leftOut)
	err = e.Progress.Track(ctx, title, func(ctx context.Context) (err error) {
		seen, err = e.try(ctx, plan, leftOut, isFirst)
		return err
	})
	return seen, err
}

// try carries out a rewrite, records what holds, and takes it all back.
func (e *experiment) try(
	ctx context.Context, plan *rewrite.Rewrite, leftOut report.Edit, isFirst bool,
) (observation, error) {
	ws := e.Stage.Workspace
	if err := ws.Apply(plan.Edits); err != nil {
		return observation{}, err
	}
	failure, err := plan.Recipe.Run(ctx, ws)
	if err != nil {
		return observation{}, err
	}
	row := untried(plan.Recipe.Tool, leftOut)
	builders := plan.Recipe.Builders
	if failure != nil {
		builders.Failed = true
		row.Exit = failure.Exit
		row.Problems[report.AskExit] = "the generator fails: " + firstLine(ws.Relative(failure.Stderr))
	}

	var after *snapshot.Snapshot
	var built buildResult
	var proven proofResult
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		now := snapshot.Rewritten{Builders: builders}
		after, err = e.Before.Retake(groupCtx, ws, now, snapshot.Parts{Manifests: true})
		return err
	})
	group.Go(func() (err error) {
		built, err = e.build(groupCtx, plan, builders, isFirst)
		if err == nil && !builders.Failed {
			proven, err = e.proveOnce(groupCtx, plan, !built.outputFails)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return observation{}, err
	}
	recordManifests(&row, e.Before, after)
	built.record(&row)
	if !builders.Failed {
		proven.record(&row)
	}

	changes, err := e.Stage.Changes()
	if err != nil {
		return observation{}, err
	}
	return observation{row: row, kinds: proven.kinds, changes: changes}, ws.Undo(changes)
}

func recordManifests(row *report.Trial, before, after *snapshot.Snapshot) {
	for _, output := range report.Outputs {
		result, applies := compat.SameOutput(output, before, after)
		if !applies {
			delete(row.Same, output)
			continue
		}
		switch result.Status {
		case report.Passed:
			row.Same[output] = report.Yes
		case report.Failed:
			row.Same[output] = report.No
			row.Problems[report.AskUnchanged] = result.Reason
		}
	}
}

// firstLine is the first thing that a compiler or generator has said.
func firstLine(output string) string {
	return strings.TrimSpace(strings.Join(gotool.FirstLines(output, 1), ""))
}
