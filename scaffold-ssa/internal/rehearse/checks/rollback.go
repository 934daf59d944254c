package checks

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(Check{
		Name:  "rollback",
		Needs: []Script{Again},
		Actions: []Action{
			{In: []Script{Creations}, Phase: rollingBack, Play: rollBack},
			{In: []Script{Again}, Phase: rollingBack, Play: rollBack, IsBasic: true},
		},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(judge.RankRollback, "rollback-changes",
				"Going back to the old build loses a field or an object."),
			NeedsOldBuild: true,
			Outcomes:      takeOverOutcomes,
			Exceptions: []judge.Exception{
				{
					Reason: "the old build leaves in place what the new one has added", Severity: report.Note,
					Holds: staysBehind,
				},
			},
			OtherRun: "where the new build has never run",
			Passed: func(t judge.Tested) string {
				return "the old build settles on the new one's " + t.Objects() + ", and loses nothing"
			},
		},
	})
}

// rollBack starts the old build on the new one's objects.
func rollBack(ctx context.Context, s *Scene) error {
	if !s.Plan.HasOld {
		return nil
	}
	if err := s.BeginTakeOver(ctx, "roll back", world.RollBack); err != nil {
		return err
	}
	return s.End(ctx)
}

// staysBehind holds for what the new build has added, and the old one leaves in place. Nothing is lost by that.
func staysBehind(c judge.Comparison) bool { return c.How == judge.Adds }
