package checks

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/vary"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(Check{
		Name:              "same-result",
		IsAboutVariations: true,
		Actions: []Action{
			{
				In: []Script{Creations, Edits, Others, Again, Changed, OldCRDs}, Phase: installing, Play: install,
				IsBasic: true,
			},
			{In: []Script{Creations}, Phase: upgrading, Play: createVariations, IsBasic: true},
		},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(judge.RankResult, "result-differs",
				"On an empty cluster, the builds leave different objects."),
			ComparesOrder: true,
			Passed: func(t judge.Tested) string {
				creations := report.CountIf(t.Steps, func(s judge.Step) bool {
					return s.Descriptions[t.Sample].IsCreation
				})
				return "both builds leave the same " + t.Objects() + ", and agree in " +
					report.Count(creations, "creation")
			},
		},
	})
}

// install gives the samples to the first build on an empty cluster.
func install(ctx context.Context, s *Scene) error {
	step := s.Begin(run.StepInstall)
	step.IsUndisturbed = len(s.starts) == 0
	for sample, v := range s.starts {
		s.Setting[sample] = v.With
	}
	err := s.User().Install(ctx, func(sample run.Sample) jsonobj.Object {
		if v, ok := s.starts[sample.Subject()]; ok {
			return v.Content
		}
		return sample.Object.Object
	})
	// Each script need not sleep for that. In Edits it also lets a second pass before the upgrade.
	if err == nil && (s.Script == Creations || s.Script == Edits) {
		err = s.Manager.ResyncUntilSteady(ctx)
	}
	if err == nil {
		err = s.End(ctx)
	}
	if err == nil {
		s.Plan.Variations.share(s.World)
	}
	return err
}

// createVariations creates the nth variation of every sample at a time, lets the other checks try it, and deletes it.
// A sample that has no more is created as the project has it, and stays, since others may refer to it.
func createVariations(ctx context.Context, s *Scene) error {
	if !s.Plan.needsVariations() {
		return nil
	}
	defer func() { s.Prefix, s.varied, s.known = "", nil, nil }()
	for n := 0; ; n++ {
		s.Prefix = fmt.Sprintf("variation %d: ", n+1)
		variations := s.variationsAt(n)
		varied := slices.DeleteFunc(slices.Clone(s.Cluster.Samples), func(sample *world.Sample) bool {
			return variations[sample].Content == nil
		})
		s.known = maps.Clone(s.Run.SampleOf)
		if err := createOnce(ctx, s, "create", varied, variations); err != nil || len(varied) == 0 {
			return err
		}
		created := s.Run.LastStep()
		for _, sample := range varied {
			refusal, err := s.User().TryEdit(ctx, sample, sample.Given.Object.Object)
			if err != nil {
				return err
			}
			s.Plan.Variations.report(s.Run, created, sample.Object.Sample, n, refusal == nil)
		}
		// A second creation shows which values of new children are random.
		hasNew := slices.DeleteFunc(slices.Clone(varied), func(sample *world.Sample) bool {
			return !slices.ContainsFunc(s.Children(), func(o *world.Object) bool {
				return o.Sample == sample.Object.Sample
			})
		})
		if len(hasNew) > 0 {
			if err := createOnce(ctx, s, "create again", hasNew, variations); err != nil {
				return err
			}
		}

		s.varied = variations
		for _, sample := range varied {
			s.Setting[sample.Object.Sample] = variations[sample].With
		}
		err := s.play(ctx, onVariation)
		if err == nil {
			err = s.play(ctx, deletingVariation)
		}
		clear(s.Setting)
		if err == nil {
			err = s.clearAway(ctx, "clear away", varied)
		}
		if err != nil {
			return err
		}
	}
}

// createOnce plays a step that creates these samples anew, and any that is missing and has no variation.
func createOnce(
	ctx context.Context, s *Scene, name string, varied []*world.Sample, variations map[*world.Sample]vary.Variation,
) error {
	if err := s.clearAway(ctx, "make room to "+name, varied); err != nil {
		return err
	}
	samples := slices.DeleteFunc(slices.Clone(s.Cluster.Samples), func(sample *world.Sample) bool {
		return variations[sample].Content != nil && !slices.Contains(varied, sample)
	})
	s.Begin(name).MayBeRefused = true
	err := s.createEach(ctx, samples, func(sample *world.Sample) vary.Variation {
		if v, ok := variations[sample]; ok {
			return v
		}
		return asGiven(sample)
	})
	if err != nil {
		return err
	}
	return s.End(ctx)
}
