package checks

import (
	"context"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/vary"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// Scene is the world as an action finds it, with the objects that the action is for.
type Scene struct {
	*world.World
	Plan   Plan
	Script Script

	starts map[run.Subject]vary.Variation
	story  story
	// varied has the samples that were just created as variations, and known the objects that there were before.
	// Both are nil outside the phases of a variation.
	varied map[*world.Sample]vary.Variation
	known  map[run.ID]run.Subject
}

// play marks each step with the check whose action has played it.
func (s *Scene) play(ctx context.Context, phase Phase) error {
	defer func(check string) { s.Check = check }(s.Check)
	for _, name := range Names() {
		for _, action := range all[name].Actions {
			isWanted := action.IsBasic || !slices.Contains(s.Plan.LeftOut, name)
			if action.Phase != phase || !slices.Contains(action.In, s.Script) || !isWanted {
				continue
			}
			s.Check = name
			if err := action.Play(ctx, s); err != nil {
				return err
			}
		}
	}
	return nil
}

// Samples lists the samples that an action is for.
func (s *Scene) Samples() []*world.Sample {
	return slices.DeleteFunc(s.Cluster.LiveSamples(), func(sample *world.Sample) bool {
		return s.known != nil && s.varied[sample].Content == nil
	})
}

// Objects lists the objects that an action is for. For a variation, those are the ones that it is the first to bring
// about, since the others have been tried.
func (s *Scene) Objects(keep func(*world.Object) bool) []*world.Object {
	return s.Cluster.Objects(func(o *world.Object) bool {
		_, isKnown := s.known[o.ID]
		return !isKnown && keep(o)
	})
}

// Children lists those of the [Scene.Objects] that the manager has created for a sample.
func (s *Scene) Children() []*world.Object {
	return s.Objects(func(o *world.Object) bool { return o.IsChild() && o.Sample != "" })
}

func (s *Scene) User() actor.User { return actor.User{World: s.World} }

// editEach plays a step in which the user applies a content to each sample for which edit returns one.
func (s *Scene) editEach(
	ctx context.Context, name string, edit func(*world.Sample) (content jsonobj.Object, when string),
) error {
	step := s.Begin(name)
	step.MatchesCreation, step.MayBeRefused = true, true
	err := world.WriteEach(ctx, s.World, s.Samples(), func(_ int, sample *world.Sample) error {
		if content, when := edit(sample); content != nil {
			return s.User().Edit(ctx, sample, content, when)
		}
		return nil
	})
	if err == nil && len(step.Descriptions) > 0 {
		err = s.User().Settle(ctx)
	}
	if err != nil {
		return err
	}
	return s.End(ctx)
}

// clearAway removes what is left of samples, in a step that tests nothing.
func (s *Scene) clearAway(ctx context.Context, name string, samples []*world.Sample) error {
	if len(s.User().TracesOf(samples)) == 0 {
		return nil
	}
	s.Begin(name).SkipsComparison = true
	if err := s.User().ClearAway(ctx, samples); err != nil {
		return err
	}
	return s.End(ctx)
}

// createEach adds to the current step the creation of samples that do not exist, and settles.
func (s *Scene) createEach(
	ctx context.Context, samples []*world.Sample, with func(*world.Sample) vary.Variation,
) error {
	for _, sample := range samples { // in turn, as a webhook may judge one by the others
		v := with(sample)
		if sample.Object.Last != nil {
			continue // a webhook protects it
		}
		if err := s.User().Create(ctx, sample, v.Content, "in a new sample "+v.With); err != nil {
			return err
		}
	}
	if len(s.Run.LastStep().Descriptions) == 0 {
		return nil
	}
	return s.User().Settle(ctx)
}

func asGiven(sample *world.Sample) vary.Variation {
	return vary.Variation{Content: sample.Given.Object.Object, With: "as the project has it"}
}

// recreate plays the steps that put new samples, as the project has them, in the place of these.
func (s *Scene) recreate(ctx context.Context, name string, samples []*world.Sample) error {
	if len(samples) == 0 {
		return nil
	}
	if err := s.clearAway(ctx, name+": clear away", samples); err != nil {
		return err
	}
	s.Begin(name).SkipsComparison = true // the other build may not get here
	if err := s.createEach(ctx, samples, asGiven); err != nil {
		return err
	}
	return s.End(ctx)
}
