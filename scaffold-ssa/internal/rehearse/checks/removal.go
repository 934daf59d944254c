package checks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(Check{
		Name:              "removal",
		IsAboutVariations: true,
		Actions: []Action{
			{In: []Script{Edits}, Phase: editing, Play: varySamples},
			{In: []Script{Others}, Phase: editing, Play: editReferences},
			{In: []Script{Others}, Phase: editing, Play: deleteReferences},
			{In: []Script{Creations}, Phase: onVariation, Play: editReferences},
			{In: []Script{Again}, Phase: editing, Play: emptySamples("drop", "after the optional fields are dropped")},
			{In: []Script{Again}, Phase: editingRolledBack, Play: fillSamples("set again"), IsBasic: true},
			{
				In: []Script{Again}, Phase: editingAgain,
				Play: emptySamples("drop again", "after fields are dropped that were set during a rollback"),
			},
			{In: []Script{Again}, Phase: editingAgain, Play: restoreAndEmpty},
		},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(judge.RankEdit, "edit-not-followed",
				"The children do not follow when a field is dropped or changed, or an object that it names."),
			ComparesOrder: true,
			Outcomes:      followings,
			Exceptions: []judge.Exception{{
				Reason:   "the object has lost its managedFields, which is rare, and then no apply removes what it had",
				Severity: report.Warning,
				Holds:    followsRestore,
			}},
			NothingToTest: "it has no field that the server lets a user drop or change",
			Passed: func(t judge.Tested) string {
				return "after " + report.Count(len(t.Steps), "edit") + " of the sample, " + t.NothingWrong()
			},
		},
	})
}

// varySamples edits each sample into one variation at a time, and takes that back.
func varySamples(ctx context.Context, s *Scene) error {
	upgraded := s.Run.LastStep()
	for n := 0; ; n++ {
		variations := s.variationsAt(n)
		if len(variations) == 0 {
			return nil
		}
		name := fmt.Sprint("edit ", n+1)
		err := s.editEach(ctx, name, func(sample *world.Sample) (jsonobj.Object, string) {
			return variations[sample].Content, variations[sample].When
		})
		if err != nil {
			return err
		}
		for sample := range variations { // this counts only if the run that creates them has halted
			s.Plan.Variations.report(s.Run, s.Run.LastStep(), sample.Object.Sample, n, true)
		}
		err = s.editEach(ctx, name+" is taken back", func(sample *world.Sample) (jsonobj.Object, string) {
			return sample.Given.Object.Object, variations[sample].Back
		})
		if err != nil {
			return err
		}

		// A sample that cannot go back, or whose reconciles now fail, would hide what all later edits do.
		back := s.Run.LastStep()
		stuck := slices.DeleteFunc(s.Samples(), func(sample *world.Sample) bool {
			subject := sample.Object.Sample
			_, isRefused := back.Refusals[subject]
			return !isRefused && (back.Rests[subject].IsDone || !upgraded.Rests[subject].IsDone)
		})
		if err := s.recreate(ctx, name+" cannot be taken back", stuck); err != nil {
			return err
		}
	}
}

// emptySamples drops as many fields as will work.
func emptySamples(name, when string) func(context.Context, *Scene) error {
	return func(ctx context.Context, s *Scene) error {
		return s.editEach(ctx, name, func(sample *world.Sample) (jsonobj.Object, string) {
			return s.emptiest(sample), when
		})
	}
}

// fillSamples gives the samples the content that they were installed with.
func fillSamples(name string) func(context.Context, *Scene) error {
	return func(ctx context.Context, s *Scene) error {
		return s.editEach(ctx, name, func(sample *world.Sample) (jsonobj.Object, string) {
			v, ok := s.starts[sample.Object.Sample]
			if !ok {
				v = asGiven(sample)
			}
			return v.Content, "after the optional fields are set again"
		})
	}
}

const stepDropRestored = "drop from restored objects"

// restoreAndEmpty drops fields from objects that have no managedFields, as after a restore from some backups.
func restoreAndEmpty(ctx context.Context, s *Scene) error {
	if err := fillSamples("set once more")(ctx, s); err != nil {
		return err
	}
	s.Begin("restore").SkipsComparison = true
	for _, o := range s.User().LeftOf(s.Samples()) {
		if err := s.User().Restore(ctx, o); err != nil {
			return err
		}
	}
	if err := s.Manager.Settle(ctx); err != nil {
		return err
	}
	if err := s.End(ctx); err != nil {
		return err
	}
	return emptySamples(stepDropRestored,
		"after fields are dropped from objects that were restored without managedFields")(ctx, s)
}

// followsRestore does not hold for a build with the helpers, which promise to deal with such objects.
func followsRestore(c judge.Comparison) bool {
	usesHelpers := slices.ContainsFunc(c.New.Run.Steps, func(step *run.Step) bool {
		return slices.ContainsFunc(step.Requests, func(r run.Request) bool { return r.IsByHelpers })
	})
	return strings.HasSuffix(c.New.Name, stepDropRestored) && c.How == judge.Adds && !usesHelpers
}
