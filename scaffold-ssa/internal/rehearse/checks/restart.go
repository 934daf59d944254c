package checks

import (
	"context"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// This file has the step that the checks upgrade and rollback share.

// restart puts the second build in the place of the first, and does nothing else.
func restart(ctx context.Context, w *world.World) error {
	if _, err := w.BeginTakeOver(ctx, run.StepRestart); err != nil {
		return err
	}
	if err := w.Manager.ResyncUntilSteady(ctx); err != nil {
		return err
	}
	return w.End(ctx)
}

// rollouts has an outcome for each workload whose Pod template was changed. It goes by the requests,
// since a template that was changed and changed back has rolled the Pods out too.
func rollouts(step judge.Step) []judge.Outcome {
	var outcomes []judge.Outcome
	seen := map[run.ID]bool{}
	for _, request := range step.Requests {
		id := request.Object
		i := slices.IndexFunc(request.Changed, func(p run.Path) bool { return p.Within(run.PodTemplate) })
		if step.After == nil || id.Group != "apps" || step.Before[id] == nil || i < 0 || seen[id] {
			continue
		}
		seen[id] = true
		outcomes = append(outcomes, judge.Outcome{
			Question: rollsOut,
			Grade:    judge.Wrong,
			Sample:   step.Run.SampleOf[id],
			Location: run.Location{Object: id, Path: request.Changed[i]},
		})
	}
	return outcomes
}

var rollsOut = &judge.Question{Name: "rolls out", Describe: func(c judge.Answer) judge.Problem {
	at := c.Shown()
	return judge.Problem{
		Message:     fmt.Sprintf("%s rolls its Pods out %s, as %s changes", at.Object, c.When(), at.Path),
		Explanation: c.ExplainDifference(c.Step, c.Sample, judge.Difference{Location: c.Location, How: judge.Differs}),
	}
}}
