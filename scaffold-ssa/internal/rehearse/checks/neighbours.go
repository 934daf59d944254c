package checks

import (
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
		Name:    "neighbours",
		Actions: []Action{{In: []Script{Others}, Phase: upgrading, Play: upgradeAmongNeighbours}},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(6, "neighbour-loses",
				"What another manager has added is removed, or taken over."),
			Outcomes: additions,
			Passed: func(t judge.Tested) string {
				return "after " + report.Count(t.Locations(), "addition") + " by others, " + t.NothingWrong()
			},
		},
	})
}

const stepNeighboursLeave = "neighbours leave"

// upgradeAmongNeighbours has them come both before the upgrade, where a hand-over finds their fields, and after it.
func upgradeAmongNeighbours(ctx context.Context, w *world.World) error {
	if err := neighboursCome(ctx, w, "neighbours come", 1); err != nil {
		return err
	}
	step, err := w.BeginTakeOver(ctx, "restart among neighbours")
	if err != nil {
		return err
	}
	step.SkipsComparison = true // only the additions count here, or every fault of the upgrade would be reported twice
	if err := w.End(ctx); err != nil {
		return err
	}
	if err := neighboursCome(ctx, w, "more neighbours come", 2); err != nil {
		return err
	}

	w.Begin(stepNeighboursLeave)
	w.DescribeAll("after others have taken their additions back")
	if err := (actor.Neighbour{World: w}).Leave(ctx); err != nil {
		return err
	}
	return w.SettleAndEnd(ctx)
}

func neighboursCome(ctx context.Context, w *world.World, name string, visit int) (err error) {
	step := w.Begin(name)
	w.DescribeAll("after others have added to it")
	if step.Actions, err = (actor.Neighbour{World: w}).Add(ctx, visit); err != nil {
		return err
	}
	// The manager may not watch what they have changed, and would then come across it only in a later step.
	if err := w.Manager.Resync(ctx); err != nil {
		return err
	}
	return w.End(ctx)
}

// additions grades those of this step, and those of earlier steps that have survived so far.
func additions(step judge.Step) []judge.Outcome {
	if step.After == nil || step.Name == stepNeighboursLeave {
		return nil
	}
	var added []run.Action
	for _, s := range step.SoFar() {
		if s.Check == step.Check {
			added = slices.DeleteFunc(added, func(a run.Action) bool { return fateOf(a, s.Before) != judge.Right })
			added = append(added, s.Actions...)
		}
	}
	var outcomes []judge.Outcome
	for _, a := range added {
		outcomes = append(outcomes, judge.Outcome{
			Question: survival, Grade: fateOf(a, step.After), Sample: a.Sample, Location: a.Location, Detail: a.Actor,
		})
	}
	return outcomes
}

// fateOf is wrong for an addition that is gone, and partly right for one that an apply has come to own too.
func fateOf(addition run.Action, objects run.State) judge.Grade {
	object := objects[addition.Object]
	switch {
	case !object.Has(addition.Path):
		return judge.Wrong
	case slices.ContainsFunc(object.Owners(addition.Path), func(o run.Owner) bool { return o.Applies && o.Directly }):
		return judge.Partly
	}
	return judge.Right
}

var survival = &judge.Question{Name: "survives", HasRightOutcomes: true, Describe: describeLoss, Note: noteSurvivor}

func describeLoss(c judge.Answer) judge.Problem {
	at := c.Shown()
	why := judge.Explanation{Requests: c.Step.Culprits(c.Location)}
	handOver, isHandedOver := c.Step.HandOver(c.Object)
	applies := judge.AnyApply(why.Requests)
	fate := "is removed"
	switch {
	case c.Grade == judge.Partly:
		fate = "becomes the operator's too, so that its owner can no longer take it back"
		why.Cause = "an apply sends back what it has read from the server"
		why.Fix = "build the apply from nothing, with the operator's own fields alone"
	case applies && isHandedOver && c.Detail != actor.Stranger:
		why.Cause = fmt.Sprintf("the hand-over takes all that was written as %q, "+
			"which is also the name of other operators, and the apply then removes it", c.Redact.FieldManager(c.Detail))
		why.Fix = "hand over only the fields that this operator writes"
		why.Requests = append([]run.Request{handOver}, why.Requests...)
	case applies:
		why.Cause = "the apply replaces the whole list, which is atomic, or a hand-over has taken the field"
		why.Fix = "give the list +listType=map and +listMapKey, and hand over only what this operator writes"
	default:
		why.Cause = "the write replaces the whole list or map"
		why.Fix = "change only the operator's own entries, or apply them"
	}
	neighbour := c.Redact.Message(c.Detail, 400)
	message := fmt.Sprintf("%s: %s, which the field manager %q has added, %s", at.Object, at.Path, neighbour, fate)
	return judge.Problem{Message: message, Explanation: why}
}

// noteSurvivor is for an addition that the old build removed, and the new one leaves alone.
func noteSurvivor(c judge.Answer) (judge.Finding, bool) {
	if c.Grade == judge.Wrong || c.OldGrade != judge.Wrong {
		return judge.Finding{}, false
	}
	at := c.Shown()
	message := fmt.Sprintf("%s: %s, which another manager has added, stays; the old build removed it",
		at.Object, at.Path)
	why := judge.Explanation{
		Cause: "an apply removes only what its own manager has set",
		Fix:   "tell users, if they rely on the operator to undo such additions",
	}
	f := c.NewFinding(c.Step, c.Sample, judge.BehaviourChanges, c.Location, message, why)
	f.Fact = report.Digest(f.Rule, why.Cause)
	f.Key = run.NeighbourMark.ReplaceAllString(f.Key, "") // one note serves for all neighbours and both visits
	return f, true
}
