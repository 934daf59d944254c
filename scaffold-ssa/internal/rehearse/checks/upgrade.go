package checks

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(Check{
		Name:  "upgrade",
		Needs: []Script{Again},
		Actions: []Action{
			{In: []Script{Edits, Others, Again, Changed}, Phase: upgrading, Play: upgrade, IsBasic: true},
			{In: []Script{Again}, Phase: upgradingAgain, Play: upgradeAgain, IsBasic: true},
			{In: []Script{Edits, Changed}, Phase: upgrading, Play: tryLabels},
		},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(judge.RankUpgrade, "upgrade-changes",
				"The upgrade loses or re-creates something, rolls Pods out, or does not bring what a new sample gets."),
			NeedsOldBuild: true,
			Outcomes:      takeOverOutcomes,
			ComparesOrder: true,
			Exceptions: []judge.Exception{
				{
					Reason: "the upgrade only adds a field, such as the mark of a migration", Severity: report.Note,
					Holds: onlyAdds,
				},
			},
			Findings: func(j *judge.Judgement, step judge.Step) []judge.Finding {
				return j.FlawsOfBothBuilds(step, lostInRestart, "%s is lost or changed %s")
			},
			Passed: func(t judge.Tested) string {
				return "of " + t.Objects() + ", nothing is lost, made again or rolled out"
			},
		},
	})
}

// upgrade starts the new build on the old one's objects. A run of one build restarts that, for the comparison.
func upgrade(ctx context.Context, s *Scene) error {
	name := run.StepRestart
	if s.Script == Others {
		name += " among neighbours"
	}
	if err := s.BeginTakeOver(ctx, name, world.Upgrade); err != nil {
		return err
	}
	step := s.Run.LastStep()
	step.IsUndisturbed, step.MatchesCreation = s.Script == Edits, s.Script != Others
	if s.Script == Edits || s.Script == Again {
		if err := s.Manager.ResyncUntilSteady(ctx); err != nil {
			return err
		}
	}
	// The fullest samples have the most maps, but they are upgraded only if there is an old build.
	if s.Script == Again || (s.Script == Edits && !s.Plan.HasOld) {
		if err := s.Manager.ReconcileOften(ctx); err != nil {
			return err
		}
	}
	return s.End(ctx)
}

func upgradeAgain(ctx context.Context, s *Scene) error {
	if err := s.BeginTakeOver(ctx, "upgrade again", world.Upgrade); err != nil {
		return err
	}
	s.Run.LastStep().MatchesCreation = true
	return s.End(ctx)
}

// tryLabels shows a sample that the old build took, and that a new rule lets nobody edit any more.
func tryLabels(ctx context.Context, s *Scene) error {
	s.Begin("label")
	for _, sample := range s.Samples() {
		if err := s.User().TryLabel(ctx, sample, "when it is given a label after the upgrade"); err != nil {
			return err
		}
	}
	return s.End(ctx)
}

// onlyAdds holds for a label, an annotation or a status field that did not exist before the upgrade, unless it rolls
// Pods out. If new samples get it too, the check same-result has the error.
func onlyAdds(c judge.Comparison) bool {
	isMark := c.Path.Within(run.Status) || c.Path.Within(run.PathOf("metadata", "labels")) ||
		c.Path.Within(run.PathOf("metadata", "annotations"))
	return c.How == judge.Adds && isMark && !c.New.Before[c.Object].Has(c.Path)
}

// lostInRestart finds what a restart changes. It leaves out the status and times, which may rightly follow one.
func lostInRestart(step judge.Step) []judge.Difference {
	if !step.IsTakeOver {
		return nil
	}
	var found []judge.Difference
	for _, id := range step.Before.IDs() {
		if step.Before[id].IsDependent() {
			continue
		}
		if step.After[id].Leaf(run.UID) != step.Before[id].Leaf(run.UID) {
			found = append(found, judge.Difference{Location: run.Location{Object: id}, How: judge.Lacks})
			continue
		}
		for _, path := range run.Changed(step.Before[id], step.After[id]) {
			at := run.Location{Object: id, Path: path}
			mayChange := path.Within(run.Status) || path.IsOrder() || step.IsTime(step.Before, at)
			if step.Changes(at) && !mayChange && !step.KeepsChanging(at) {
				found = append(found, judge.Difference{Location: at, How: judge.Differs})
			}
		}
	}
	return found
}
