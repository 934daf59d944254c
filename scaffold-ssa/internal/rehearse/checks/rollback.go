package checks

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

func init() {
	register(Check{
		Name:    "rollback",
		Actions: []Action{{In: []Script{Restart}, Phase: upgrading, Play: rollBack}},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(10, "rollback-changes",
				"Going back to the old build loses a field or an object."),
			NeedsOldBuild: true,
			Outcomes:      rollouts,
			IsIrrelevant:  staysBehind,
			OtherRun:      "where the new build has never run",
			Passed: func(t judge.Tested) string {
				return "the old build settles on the new one's " + t.Objects() + ", and loses nothing"
			},
		},
	})
}

// rollBack starts the old build on the new one's objects.
func rollBack(ctx context.Context, w *world.World) error {
	if w.Run.Builds != run.NewThenOld {
		return nil
	}
	return restart(ctx, w)
}

// staysBehind holds for what the new build has added, and the old one leaves in place. Nothing is lost by that.
func staysBehind(c judge.Comparison) bool { return c.How == judge.Adds }
