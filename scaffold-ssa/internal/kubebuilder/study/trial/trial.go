package trial

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/compat"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Lab is where trials run. Each leaves the stage as it found it.
type Lab struct {
	Stage *workspace.Stage
	// Before is the stage as it is, with all of controller-gen's output.
	Before *snapshot.Snapshot
	// Specimens waits for valid objects of the project's Kinds. Without a server they are nil.
	Specimens func() (*specimen.Collection, error)
	Progress  report.Progress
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

// experiment runs trials one after another, in a stage of its own.
type experiment struct {
	Lab
	project *project.Project
	proofs  *proofs
}

// observation is what one trial has shown.
type observation struct {
	row     report.Trial
	kinds   []report.Kind
	changes change.Set
}

// planned is a trial that is to run, and the number of its row.
type planned struct {
	*rewrite.Rewrite
	leftOut report.Edit
	row     int
}

// maxLanes bounds the copies of the project.
const maxLanes = 4

// Run runs the trials, and gives their rows in the order of the schedule.
func (lab Lab) Run(ctx context.Context, schedule []Series) (Results, error) {
	first, err := lab.experimentIn(lab.Stage, &proofs{known: map[fingerprint]proofResult{}})
	if err != nil {
		return Results{}, err
	}
	rows, trials, err := first.plan(ctx, schedule)
	if err != nil {
		return Results{}, err
	}
	// By itself, or with a cold build cache each lane would compile the same dependencies.
	seen, err := first.tracked(ctx, trials[0])
	if err != nil {
		return Results{}, err
	}
	rows[0] = seen.row

	lanes := []*experiment{first}
	for len(lanes) < min(runtime.GOMAXPROCS(0), maxLanes) {
		twin, err := lab.Stage.Twin(ctx, len(lanes))
		if err != nil {
			return Results{}, err
		}
		lane, err := lab.experimentIn(twin, first.proofs)
		if err != nil {
			return Results{}, err
		}
		lanes = append(lanes, lane)
	}
	diff := seen.changes.Without(trials[0].IsGenerated).Diff()
	results := Results{Rows: rows, Kinds: seen.kinds, Migration: seen.changes, Diff: diff}
	return results, runInLanes(ctx, lanes, trials[1:], rows)
}

func (lab Lab) experimentIn(stage *workspace.Stage, shared *proofs) (*experiment, error) {
	lab.Stage = stage
	e := &experiment{Lab: lab, project: lab.Before.Project, proofs: shared}
	return e, writeImporters(stage.Workspace, e.project)
}

// plan has a row for every trial, and lists those in which leaving out the edit changes anything.
func (e *experiment) plan(ctx context.Context, schedule []Series) (rows []report.Trial, trials []planned, err error) {
	for _, series := range schedule {
		var control *rewrite.Rewrite
		for _, leftOut := range series.LeftOut {
			choices := choicesWithout(leftOut, series.Tool, e.project)
			plan, err := rewrite.Plan(ctx, e.Stage.Workspace, e.project, choices)
			if err != nil {
				return nil, nil, err
			}
			row := untried(series.Tool, leftOut)
			if control != nil && plan.SameAs(control) {
				row.Inapplicable = whyInapplicable(leftOut, series.Tool, e.project)
			} else {
				trials = append(trials, planned{Rewrite: plan, leftOut: leftOut, row: len(rows)})
			}
			control = cmp.Or(control, plan)
			rows = append(rows, row)
		}
	}
	return rows, trials, nil
}

// runInLanes gives a trial the same lane in every run, since Go's build cache knows packages by their folders.
func runInLanes(ctx context.Context, lanes []*experiment, trials []planned, rows []report.Trial) error {
	group, ctx := errgroup.WithContext(ctx)
	for number, lane := range lanes {
		group.Go(func() error {
			for i := number; i < len(trials); i += len(lanes) {
				seen, err := lane.tracked(ctx, trials[i])
				if err != nil {
					return err
				}
				rows[trials[i].row] = seen.row
			}
			return nil
		})
	}
	return group.Wait()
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

func (e *experiment) tracked(ctx context.Context, t planned) (seen observation, err error) {
	title := fmt.Sprintf("%s, leaving out %s", report.Tool(t.Recipe.Tool), t.leftOut)
	err = e.Progress.Track(ctx, title, func(ctx context.Context) (err error) {
		seen, err = e.try(ctx, t.Rewrite, t.leftOut, t.row == 0)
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
