package checks

import (
	"context"
	"fmt"
	"maps"
	"slices"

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
	step := s.Begin("delete what the samples refer to")
	s.DescribeAll("after the objects that the samples refer to are deleted")
	var err error
	if step.Actions, err = (actor.Editor{World: s.World}).Delete(ctx, objects); err != nil {
		return err
	}
	if err := s.Manager.Resync(ctx); err != nil {
		return err
	}
	if err := s.End(ctx); err != nil {
		return err
	}

	s.Begin("put back what the samples refer to")
	s.DescribeAll("after the objects that the samples refer to are deleted and made again")
	for _, o := range objects {
		if err := s.User().PutBack(ctx, o, step.Before[o.ID]); err != nil {
			return err
		}
	}
	if err := s.Manager.Resync(ctx); err != nil {
		return err
	}
	return s.End(ctx)
}

func editReferences(ctx context.Context, s *Scene) error {
	objects := s.Objects(func(o *world.Object) bool { return len(referrersOf(s, o)) > 0 })
	editor := actor.Editor{World: s.World}
	edits, err := editor.Edit(ctx, objects, actor.Content)
	if err != nil || len(edits) == 0 {
		return err
	}
	step := s.Begin("edit what the samples refer to")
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
	if err := s.Manager.Settle(ctx); err != nil {
		return err
	}
	step.Woken = s.Manager.Reconciled()
	if step.BeforeResync, err = s.Cluster.State(ctx); err != nil {
		return err
	}
	if err := s.Manager.Resync(ctx); err != nil {
		return err
	}
	if err := s.End(ctx); err != nil {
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

// followings says for each sample whether the edit of an object that it names has set off a reconcile.
// What the reconcile then makes of it is left to the comparison of the objects.
func followings(step judge.Step) []judge.Outcome {
	var outcomes []judge.Outcome
	for _, sample := range slices.Sorted(maps.Keys(step.Descriptions)) {
		if step.Woken != nil && !step.Woken[sample] {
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
