package checks

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(Check{
		Name: "drift",
		Actions: []Action{
			{In: []Script{Others}, Phase: editing, Play: editChildren},
			{In: []Script{Others}, Phase: editing, Play: editStatuses},
			{In: []Script{Others}, Phase: editing, Play: deleteChildren},
		},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(8, "drift-stays",
				"An edited status, or an edited or deleted child, is not repaired."),
			Outcomes: repairs,
			// A status that stays as it was edited proves nothing, since many operators set a field only once.
			IsTested: func(t judge.Tested) bool {
				return slices.ContainsFunc(t.Outcomes, func(o judge.Outcome) bool {
					return o.Grade == judge.Right || !o.Path.Within(run.Status)
				})
			},
			NothingToTest: "it has no children, and no status that the manager puts right",
			Passed: func(t judge.Tested) string {
				changes := report.Count(t.Locations(), "change")
				return "after " + changes + " to its children or its status, " + t.NothingWrong()
			},
		},
	})
}

// eachChildKind gives each Kind of child steps of its own. With all at once, the watch of one Kind would cover
// for the others, and an operator that gives up at one Kind would never get to the rest.
func eachChildKind(w *world.World, play func(kind string, children []*world.Object) error) error {
	var kinds []string
	for _, child := range w.Cluster.Children() {
		kinds = append(kinds, child.ID.Kind)
	}
	for _, kind := range slices.Compact(kinds) {
		children := slices.DeleteFunc(w.Cluster.Children(), func(o *world.Object) bool { return o.ID.Kind != kind })
		if err := play(kind, children); err != nil {
			return err
		}
	}
	return nil
}

func editChildren(ctx context.Context, w *world.World) error {
	for _, target := range []actor.Target{actor.Content, actor.Replicas, actor.Label} {
		err := eachChildKind(w, func(kind string, children []*world.Object) error {
			return editEach(ctx, w, children, kind, target)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// editStatuses shows a status apply that is not forced.
func editStatuses(ctx context.Context, w *world.World) error {
	samples := w.Cluster.Objects(func(o *world.Object) bool { return o.IsSample })
	return editEach(ctx, w, samples, "sample", actor.Status)
}

// editEach plays no step if there is nothing to edit. kind says in messages what the objects are.
func editEach(ctx context.Context, w *world.World, objects []*world.Object, kind string, target actor.Target) error {
	editor := actor.Editor{World: w}
	edits, err := editor.Edit(ctx, objects, target)
	if err != nil || len(edits) == 0 {
		return err
	}
	var actions []run.Action
	for _, edit := range edits {
		actions = append(actions, edit.Action)
	}
	step := w.Begin("edit the " + target.Name + " of each " + kind)
	if err := awaitRepairs(ctx, w, actions, "after someone has edited the "+kind); err != nil {
		return err
	}

	// An edit that the operator leaves in place might keep it from the next repair.
	left := slices.DeleteFunc(edits, func(edit actor.Edit) bool { return isRepaired(edit.Action, step.After) })
	if err := editor.Undo(ctx, left); err != nil || len(left) == 0 {
		return err
	}
	step = w.Begin("take back the " + target.Name + " of each " + kind)
	step.SkipsComparison = true // the other build may not get here
	if err := w.Manager.Settle(ctx); err != nil {
		return err
	}
	return w.End(ctx)
}

func deleteChildren(ctx context.Context, w *world.World) error {
	return eachChildKind(w, func(kind string, children []*world.Object) error {
		w.Begin("delete each " + kind)
		deletions, err := actor.Editor{World: w}.Delete(ctx, children)
		if err != nil {
			return err
		}
		return awaitRepairs(ctx, w, deletions, "after someone has deleted the "+kind)
	})
}

// awaitRepairs ends a step. If the manager's own watches do not lead to every repair, it also forces a resync.
func awaitRepairs(ctx context.Context, w *world.World, actions []run.Action, when string) error {
	step := w.Run.LastStep()
	step.Actions = actions
	for _, action := range actions {
		w.Describe(action.Sample, run.Description{When: when})
	}
	if err := w.Manager.Settle(ctx); err != nil {
		return err
	}
	objects, err := w.Cluster.State(ctx)
	step.BeforeResync = objects
	if err == nil && slices.ContainsFunc(actions, func(a run.Action) bool { return !isRepaired(a, objects) }) {
		err = w.Manager.Resync(ctx)
	}
	if err != nil {
		return err
	}
	return w.End(ctx)
}

// isRepaired reports whether an edited field has another value again, or a deleted object exists again.
func isRepaired(action run.Action, objects run.State) bool {
	object := objects[action.Object]
	return object != nil && object.Leaf(cmp.Or(action.Path, run.UID)) != action.Value
}

func repairs(step judge.Step) []judge.Outcome {
	if step.After == nil {
		return nil
	}
	var outcomes []judge.Outcome
	for _, action := range step.Actions {
		o := judge.Outcome{Question: repair, Sample: action.Sample, Location: action.Location}
		o.WasDefault = action.WasDefault
		switch {
		case !isRepaired(action, step.After):
			o.Grade, o.Covers = judge.Wrong, action.Location
		case !isRepaired(action, step.BeforeResync) && !step.Run.IsSample(action.Object):
			o.Grade = judge.Partly // but not for a sample: many controllers rightly ignore changes to their own status
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

var repair = &judge.Question{Name: "repairs", HasRightOutcomes: true, Describe: describeDrift, Note: noteEditedDefault}

func describeDrift(c judge.Answer) judge.Problem {
	refusal, isRefused := c.Step.LastRefusal(c.Sample)
	mayBeSetOnce := c.Varies(c.Location) || (c.Path.Within(run.Status) && !isRefused)
	p := judge.Problem{Message: afterDrift(c) + " not repaired"}
	p.IsUsual = c.Grade == judge.Partly || c.WasDefault || mayBeSetOnce
	p.Requests = c.Step.Culprits(c.Location)
	p.Fix = "write it in every reconcile, or accept that others may change it"
	switch {
	case c.Grade == judge.Partly:
		p.Message = afterDrift(c) + lateRepair
		p.Cause = "no watch leads from the child to the sample"
		p.Fix = "set the owner reference, and have the controller watch the Kind with Owns"
	case len(p.Requests) == 0:
		p.Cause = "the build sends no request for the object"
	default:
		p.Cause = "the build's requests leave it as it is"
	}
	if isRefused {
		p.Explanation = judge.ExplainRefusal(refusal)
	}
	return p
}

const lateRepair = " repaired only when something else sets off a reconcile"

// afterDrift starts a sentence that says what has become of an edit or a deletion.
func afterDrift(c judge.Answer) string {
	at := c.Shown()
	if at.Path == "" {
		return fmt.Sprintf("after someone has deleted %s, it is", at.Object)
	}
	return fmt.Sprintf("%s: after someone has edited %s, it is", at.Object, at.Path)
}

// noteEditedDefault is for a field that no build sets. An update puts its default back, and an apply does not.
func noteEditedDefault(c judge.Answer) (judge.Finding, bool) {
	if !c.WasDefault || !c.IsWorse() {
		return judge.Finding{}, false
	}
	message := afterDrift(c)
	if c.Grade == judge.Partly {
		message += lateRepair
	}
	message += " left alone; the old build put it back"
	why := judge.Explanation{
		Cause: "the field has its default, and no apply sets it",
		Fix:   "set it in the apply, if the operator is to decide it",
	}
	return c.NewFinding(c.Step, c.Sample, judge.BehaviourChanges, c.Location, message, why), true
}
