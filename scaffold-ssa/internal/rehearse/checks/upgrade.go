package checks

import (
	"context"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

func init() {
	register(Check{
		Name:    "upgrade",
		Actions: []Action{{In: []Script{Edits, Restart}, Phase: upgrading, Play: upgrade}},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(4, "upgrade-changes",
				"The upgrade loses or re-creates something, or rolls Pods out."),
			NeedsOldBuild: true,
			Outcomes:      rollouts,
			IsHarmless:    onlyAdds,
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
func upgrade(ctx context.Context, w *world.World) error {
	if w.Run.Builds == run.NewThenOld {
		return nil
	}
	return restart(ctx, w)
}

// onlyAdds holds for a field or an object that did not exist before the upgrade.
func onlyAdds(c judge.Comparison) bool {
	return c.How == judge.Adds && !c.New.Before[c.Object].Has(c.Path)
}

// lostInRestart finds what a restart changes. It leaves out the status and times, which may rightly follow one.
func lostInRestart(step judge.Step) []judge.Difference {
	var found []judge.Difference
	for _, id := range step.Before.IDs() {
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
