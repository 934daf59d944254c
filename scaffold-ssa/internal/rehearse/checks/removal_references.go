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

// This file has the part of the check removal in which an object is edited that a spec refers to.

func editReferences(ctx context.Context, s *Scene) error {
	samples := s.Samples()
	referrersOf := func(o *world.Object) []*world.Sample {
		return slices.DeleteFunc(slices.Clone(samples), func(sample *world.Sample) bool { return !actor.Refers(sample, o.ID.Name) })
	}
	objects := s.Objects(func(o *world.Object) bool {
		return s.Run.Inputs[o.ID] && (o.ID.IsSecret() || o.ID.Kind == "ConfigMap") && len(referrersOf(o)) > 0
	})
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
		for _, sample := range referrersOf(o) {
			s.Describe(sample.Object.Sample, run.Description{When: "after the " + o.ID.Kind + " that it names is edited"})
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
			outcomes = append(outcomes, judge.Outcome{Question: follows, Grade: judge.Wrong, Sample: sample, Location: at})
		}
	}
	return outcomes
}

var follows = &judge.Question{Name: "follows", IsAboutManager: true, Describe: func(c judge.Answer) judge.Problem {
	p := judge.Problem{Message: fmt.Sprintf("%s is not reconciled %s", c.Shown().Object, c.When()), IsUsual: true}
	p.Fix = "have the controller watch that Kind, and map each object to the resources that name it"
	return p
}}
