package checks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// This file has the part of the check removal in which an object that a spec refers to is edited, or deleted.

// referrersOf lists the samples that name a Secret or a ConfigMap which is not the manager's.
func referrersOf(s *Scene, o *world.Object) []*world.Sample {
	isInput := s.Run.Inputs[o.ID] && (o.ID.IsSecret() || o.ID.Kind == "ConfigMap")
	return slices.DeleteFunc(s.Samples(), func(sample *world.Sample) bool {
		return !isInput || !actor.Refers(sample, o.ID.Name)
	})
}

// deleteReferences also takes a Node away, which concerns every sample. It then puts all of them back.
func deleteReferences(ctx context.Context, s *Scene) error {
	objects := s.Objects(func(o *world.Object) bool { return len(referrersOf(s, o)) > 0 || actor.IsLastNode(o.ID) })
	if len(objects) == 0 {
		return nil
	}
	var kinds []string
	for _, o := range objects {
		kinds = append(kinds, "a "+o.ID.Kind)
	}
	slices.Sort(kinds)
	deleted := "after " + strings.Join(slices.Compact(kinds), " or ") + " is deleted"
	s.Manager.AwaitNextSecond(ctx) // or a patch from a stale copy would be empty, and put nothing back
	step := s.Begin("delete what the samples refer to")
	s.DescribeAll(deleted)
	var err error
	if step.Actions, err = (actor.Editor{World: s.World}).Delete(ctx, objects); err != nil {
		return err
	}
	if err := settleThenResync(ctx, s); err != nil {
		return err
	}

	s.Begin("put back what the samples refer to")
	s.DescribeAll(deleted + " and made again")
	for _, o := range objects {
		if err := s.User().PutBack(ctx, o, step.Before[o.ID]); err != nil {
			return err
		}
	}
	return settleThenResync(ctx, s)
}

// settleThenResync ends a step. It first records what the manager's own watches lead to, since the resync hides that.
func settleThenResync(ctx context.Context, s *Scene) (err error) {
	if err := s.Manager.Settle(ctx); err != nil {
		return err
	}
	step := s.Run.LastStep()
	step.Woken = s.Manager.Reconciled()
	if step.BeforeResync, err = s.Cluster.State(ctx); err != nil {
		return err
	}
	if err := s.Manager.Resync(ctx); err != nil {
		return err
	}
	return s.End(ctx)
}

const stepEditReferences = "edit what the samples refer to"

func editReferences(ctx context.Context, s *Scene) error {
	objects := s.Objects(func(o *world.Object) bool { return len(referrersOf(s, o)) > 0 })
	editor := actor.Editor{World: s.World}
	edits, err := editor.Edit(ctx, objects, actor.Content)
	if err != nil || len(edits) == 0 {
		return err
	}
	step := s.Begin(stepEditReferences)
	for _, edit := range edits {
		step.Actions = append(step.Actions, edit.Action)
	}
	for _, o := range objects {
		for _, sample := range referrersOf(s, o) {
			s.Describe(sample.Object.Sample, run.Description{
				When: "after the " + o.ID.Kind + " that it names is edited",
			})
		}
	}
	if err := settleThenResync(ctx, s); err != nil {
		return err
	}

	s.Begin("take back what the samples refer to").SkipsComparison = true
	if err := editor.Undo(ctx, edits); err != nil {
		return err
	}
	if err := s.Manager.Resync(ctx); err != nil {
		return err
	}
	return s.End(ctx)
}

func followings(step judge.Step) []judge.Outcome {
	switch {
	case step.BeforeResync == nil || step.After == nil:
		return nil
	case strings.HasSuffix(step.Name, stepEditReferences):
		return wakings(step)
	}
	return delays(step)
}

// wakings says for each sample whether the edit of an object that it names has set off a reconcile.
// What the reconcile then makes of it is left to the comparison of the objects.
func wakings(step judge.Step) []judge.Outcome {
	var outcomes []judge.Outcome
	for _, sample := range slices.Sorted(maps.Keys(step.Descriptions)) {
		if !step.Woken[sample] {
			at := run.Location{Object: step.Run.Samples[sample]}
			outcomes = append(outcomes, judge.Outcome{
				Question: follows, Grade: judge.Wrong, Sample: sample, Location: at,
			})
		}
	}
	return outcomes
}

var follows = &judge.Question{Name: "follows", IsAboutManager: true, Describe: func(c judge.Answer) judge.Problem {
	p := judge.Problem{Message: fmt.Sprintf("%s is not reconciled %s", c.Shown().Object, c.When()), IsUsual: true}
	p.Fix = "have the controller watch that Kind, and map each object to the resources that name it"
	return p
}}

// delays says for each part of an object that has come or gone whether it took the resync for that. A field that only
// gets another value is left out, since a time may do so in any reconcile.
func delays(step judge.Step) []judge.Outcome {
	var outcomes []judge.Outcome
	for _, id := range step.After.IDs() {
		before, early, after := step.Before[id], step.BeforeResync[id], step.After[id]
		grades := map[run.Path]judge.Grade{}
		for _, leaf := range run.Changed(before, after) {
			isThere, grade := after.Leaf(leaf) != "", judge.Right
			if isThere != (early.Leaf(leaf) != "") {
				grade = judge.Wrong
			}
			for _, o := range []*run.Object{before, after} {
				if o.Leaf(leaf) == "" {
					part := o.TopmostMissing(leaf)
					grades[part] = max(grades[part], grade)
				}
			}
		}
		for _, part := range slices.Sorted(maps.Keys(grades)) {
			outcomes = append(outcomes, judge.Outcome{
				Question: followsAtOnce, Grade: grades[part], Sample: step.Run.SampleOf[id],
				Location: run.Location{Object: id, Path: part},
			})
		}
	}
	return outcomes
}

var followsAtOnce = &judge.Question{
	Name: "follows at once", HasRightOutcomes: true,
	Describe: func(c judge.Answer) judge.Problem {
		at := c.Shown()
		p := judge.Problem{IsUsual: true, Message: fmt.Sprintf(
			"%s: %s, %s follows only when something else sets off a reconcile", at.Object, c.When(), at.Path)}
		p.Key = "follows late"
		p.Fix = "have a controller watch that Kind, and write the field when one of its objects comes or goes"
		return p
	},
}
