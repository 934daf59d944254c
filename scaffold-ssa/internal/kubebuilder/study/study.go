// Package study finds out which edits of the migration are necessary, by leaving out each in turn.
//
// A trial migrates a staged copy of the project with one generator and one edit left out. It then compiles
// the result, compares controller-gen's output with the original, applies the builders to an API server, and
// restores the copy. A conclusion comes from comparing a trial with its control: the trial of the same
// generator that makes every edit.
//
// The package must not know how a study is shown: package render words the answers and the recommendation.
package study

import (
	"context"
	"fmt"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/compat"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/generate"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Lab holds what the trials need. Each trial leaves the stage as it found it.
type Lab struct {
	Stage *workspace.Stage
	// Before is a snapshot of the unchanged stage, with all of controller-gen's output.
	Before *snapshot.Snapshot
	// Specimens waits for valid objects of the project's Kinds. It returns nil if there is no server.
	Specimens func() (*specimen.Collection, error)
	Progress  report.Progress

	// proofs holds the result for each set of builders that was proven, by their source text.
	proofs map[string]proofResult
}

type Results struct {
	// Study has no NextSteps and no GroupNameUses yet.
	Study *report.Study
	// Kinds and Migration come from the first trial, which makes every edit.
	Kinds     []report.Kind
	Migration change.Set
}

// Run runs the trials in order, and draws the conclusions.
func (lab Lab) Run(ctx context.Context, schedule []Series) (Results, error) {
	p, ws := lab.Before.Project, lab.Stage.Workspace
	lab.proofs = map[string]proofResult{}
	if err := writeImporters(ws, p); err != nil {
		return Results{}, err
	}
	s := &report.Study{}
	results := Results{Study: s}
	for _, series := range schedule {
		var control *rewrite.Rewrite
		for _, leftOut := range series.LeftOut {
			plan, err := rewrite.Plan(ctx, ws, p, choicesWithout(leftOut, series.Tool, p))
			if err != nil {
				return Results{}, err
			}
			row := untried(series.Tool, leftOut)
			if control == nil {
				control = plan
			} else if plan.SameAs(control) {
				row.Inapplicable = whyInapplicable(leftOut, series.Tool, p)
				s.Rows = append(s.Rows, row)
				continue
			}

			title := fmt.Sprintf("%s, leaving out %s", row.Generator, leftOut)
			err = lab.Progress.Track(ctx, title, func(ctx context.Context) error {
				return lab.try(ctx, plan, &row, &results)
			})
			if err != nil {
				return Results{}, err
			}
			s.Rows = append(s.Rows, row)
		}
	}
	s.Conclusions = conclude(s)
	return results, nil
}

// untried returns a row in which no question has an answer yet.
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

// try migrates the stage, fills in row, and restores the stage. The first trial also adds its migration to results.
func (lab Lab) try(ctx context.Context, plan *rewrite.Rewrite, row *report.Trial, results *Results) error {
	ws := lab.Stage.Workspace
	isFirst := len(results.Study.Rows) == 0
	if err := ws.Apply(plan.Edits); err != nil {
		return err
	}
	failure, err := plan.Recipe.Run(ctx, ws)
	if err != nil {
		return err
	}
	builders := plan.Recipe.Builders
	if failure != nil {
		builders.Failed = true
		row.Exit = failure.Exit
		row.Problems[report.AskExit] = "the generator fails: " + firstLine(ws.Relative(failure.Stderr))
	}

	// The first trial's changes are shown as the migration, so its go.mod must be what migrate would write.
	if !builders.Failed && (isFirst || !lab.compileUpdatesGoMod()) {
		if _, err := plan.Recipe.UpdateModules(ctx, ws); err != nil {
			return err
		}
	}
	if err := lab.compile(ctx, builders, row); err != nil {
		return err
	}
	after, err := lab.Before.Retake(ctx, ws, snapshot.Rewritten{Builders: builders}, snapshot.Parts{Manifests: true})
	if err != nil {
		return err
	}
	compareOutputs(lab.Before, after, row)

	var proven proofResult
	if !builders.Failed {
		proven, err = lab.proveOnce(ctx, plan, row.Compiles == report.Yes)
		if err != nil {
			return err
		}
		proven.record(row)
	}
	changes, err := lab.Stage.Changes()
	if err != nil {
		return err
	}
	if isFirst {
		results.Kinds, results.Migration = proven.kinds, changes
		results.Study.Diff = changes.Without(plan.IsGenerated).Diff()
	}
	return ws.Undo(changes)
}

// compareOutputs records in row which of controller-gen's outputs are unchanged.
func compareOutputs(before, after *snapshot.Snapshot, row *report.Trial) {
	for _, output := range report.Outputs {
		result, applies := compat.SameOutput(output, before, after)
		switch {
		case !applies:
			delete(row.Same, output)
		case result.Status == report.Passed:
			row.Same[output] = report.Yes
		case result.Status == report.Failed:
			row.Same[output] = report.No
			row.Problems[report.AskUnchanged] = result.Reason
		}
	}
}

// firstLine returns the first message in the output of a compiler or generator.
func firstLine(output string) string {
	return strings.TrimSpace(strings.Join(gotool.FirstLines(output, 1), ""))
}
