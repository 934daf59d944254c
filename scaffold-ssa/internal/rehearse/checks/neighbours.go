package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(Check{
		Name: "neighbours",
		// They come both before the upgrade, where a hand-over finds their fields, and after it.
		Actions: []Action{
			{In: []Script{Others}, Phase: beforeUpgrade, Play: func(ctx context.Context, s *Scene) error {
				return neighboursCome(ctx, s, 1)
			}},
			{In: []Script{Others}, Phase: afterUpgrade, Play: neighboursComeAndLeave},
			{In: []Script{Creations}, Phase: onVariation, Play: neighboursComeAndLeave},
		},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(judge.RankNeighbours, "neighbour-loses",
				"What another manager has added is removed, or taken over."),
			AlsoJudges:    func(step judge.Step) bool { return step.IsTakeOver },
			Outcomes:      additions,
			IsTested:      func(t judge.Tested) bool { return len(t.Outcomes) > 0 },
			NothingToTest: "the server has refused all that others would add",
			Passed: func(t judge.Tested) string {
				return "after " + report.Count(t.Locations(), "addition") + " by others, " + t.NothingWrong()
			},
		},
	})
}

const stepNeighboursLeave = "neighbours leave"

// hosts lists the samples and their children.
func hosts(s *Scene) []*world.Object {
	return s.Objects(func(o *world.Object) bool { return o.IsSample || (o.IsChild() && o.Sample != "") })
}

func neighboursComeAndLeave(ctx context.Context, s *Scene) error {
	if len(hosts(s)) == 0 {
		return nil
	}
	if err := neighboursCome(ctx, s, 2); err != nil {
		return err
	}
	s.Begin(stepNeighboursLeave)
	for _, o := range hosts(s) {
		s.Describe(o.Sample, run.Description{When: "after others have taken their additions back"})
	}
	if err := (actor.Neighbour{World: s.World}).Leave(ctx, hosts(s)); err != nil {
		return err
	}
	return s.SettleAndEnd(ctx)
}

func neighboursCome(ctx context.Context, s *Scene, visit int) (err error) {
	step := s.Begin(fmt.Sprint("neighbours come, visit ", visit))
	if step.Actions, err = (actor.Neighbour{World: s.World}).Add(ctx, hosts(s), visit); err != nil {
		return err
	}
	for _, action := range step.Actions {
		s.Describe(action.Sample, run.Description{When: "after others have added to it"})
	}
	// The manager may not watch what they have changed, and would then come across it only in a later step.
	if err := s.Manager.Resync(ctx); err != nil {
		return err
	}
	return s.End(ctx)
}

// additions grades those of this step, and those of the steps before it that have survived so far.
func additions(step judge.Step) []judge.Outcome {
	if step.After == nil || strings.HasSuffix(step.Name, stepNeighboursLeave) {
		return nil
	}
	var added []run.Action
	for _, s := range step.Run.Steps[:step.Number+1] {
		added = slices.DeleteFunc(added, func(a run.Action) bool { return fateOf(a, s.Before) != judge.Right })
		switch {
		case strings.HasSuffix(s.Name, stepNeighboursLeave):
			added = nil
		case s.Check == "neighbours":
			added = append(added, s.Actions...)
		}
	}
	var outcomes []judge.Outcome
	for _, a := range added {
		outcomes = append(outcomes, judge.Outcome{
			Question: survival, Grade: fateOf(a, step.After), Sample: a.Sample, Location: a.Location, Detail: a.Actor,
			Covers: a.Location,
		})
	}
	return outcomes
}

// fateOf is wrong for an addition that is gone, and partly right for one that an apply has come to own too.
func fateOf(addition run.Action, objects run.State) judge.Grade {
	object := objects[addition.Object]
	isApplier := func(o run.Owner) bool { return o.Applies && o.OwnsDirectly(addition.Path) }
	switch {
	case !object.Has(addition.Path):
		return judge.Wrong
	case slices.ContainsFunc(object.Owners(addition.Path), isApplier):
		return judge.Partly
	}
	return judge.Right
}

var survival = &judge.Question{Name: "survives", HasRightOutcomes: true, Describe: describeLoss, Special: noteSurvivor}

func describeLoss(c judge.Answer) judge.Problem {
	at := c.Shown()
	why := judge.Explanation{
		Requests: c.Step.Culprits(c.Location), Fix: "change only the operator's own entries, or apply them",
	}
	handOver, isHandedOver := c.Step.HandOver(c.Object)
	applies := judge.AnyApply(why.Requests)
	if len(why.Requests) > 0 {
		why.Key = fmt.Sprint("removes additions", why.Requests[0].Line())
	}
	fate := "is removed"
	switch {
	case c.Grade == judge.Partly:
		fate = "becomes the operator's too, so that its owner can no longer take it back"
		why.Cause = "an apply sends back what it has read from the server"
		why.Fix = "build the apply from nothing, with the operator's own fields alone"
	case applies && isHandedOver && actor.IsNamesake(c.Detail):
		why.Cause = fmt.Sprintf("the hand-over takes all that was written as %q, "+
			"which is also the name of other operators, and the apply then removes it", c.Redact.FieldManager(c.Detail))
		why.Fix, why.Key = "hand over only the fields that this operator writes", "hands over too much"
		why.Requests = append([]run.Request{handOver}, why.Requests...)
	case applies &&
		slices.ContainsFunc(c.Step.After[c.Object].Owners(c.Path), func(o run.Owner) bool { return o.Applies }):
		why.Cause = "the list is atomic, so the apply replaces all of it"
		why.Fix = "give the list +listType=map and +listMapKey; or read it, and apply it with the items of others"
	}
	neighbour := c.Redact.Message(c.Detail, 400)
	message := fmt.Sprintf("%s: %s, which the field manager %q has added, %s", at.Object, at.Path, neighbour, fate)
	return judge.Problem{Message: message, Explanation: why}
}

// noteSurvivor is for an addition that the old build removed, and the new one leaves alone.
func noteSurvivor(c judge.Answer) (judge.Finding, bool) {
	if c.Grade == judge.Wrong || !c.OldWasAlwaysWrong() {
		return judge.Finding{}, false
	}
	at := c.Shown()
	message := fmt.Sprintf("%s: %s, which another manager has added, stays; the old build removed it",
		at.Object, at.Path)
	why := judge.Explanation{
		Key: "leaves additions", Fix: "tell users, if they rely on the operator to undo such additions",
	}
	return c.NewFinding(c.Step, c.Sample, judge.BehaviourChanges, c.Location, message, why), true
}
