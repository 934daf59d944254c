package checks

import (
	"context"
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/actor"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(Check{
		Name: "scaling",
		Actions: []Action{
			{In: []Script{Others}, Phase: editing, Play: scale},
			{In: []Script{Creations}, Phase: onVariation, Play: scale},
		},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(judge.RankScaling, "scaling-undone",
				"The replicas that an autoscaler has set are put back, or no longer are."),
			Outcomes:      scalings,
			NothingToTest: "it has no child with replicas",
			Passed: func(t judge.Tested) string {
				return "after " + report.Count(len(t.Outcomes), "change") + " of replicas by an autoscaler, " +
					t.NothingWrong()
			},
		},
	})
}

// scale is played for every variation, since any field of a spec may be the one that hands the replicas to an
// autoscaler.
func scale(ctx context.Context, s *Scene) error {
	children := slices.DeleteFunc(s.User().LeftOf(s.Samples()), func(o *world.Object) bool { return o.IsSample })
	edits, err := actor.Autoscaler{World: s.World}.Scale(ctx, children)
	if err != nil || len(edits) == 0 {
		return err
	}
	step := s.Begin("scale")
	for _, edit := range edits {
		step.Actions = append(step.Actions, edit.Action)
		s.Describe(edit.Sample, run.Description{When: "after an autoscaler has set the replicas"})
	}
	if err := s.Manager.Resync(ctx); err != nil { // the manager may not watch the child
		return err
	}
	return s.End(ctx)
}

func scalings(step judge.Step) []judge.Outcome {
	var outcomes []judge.Outcome
	for _, action := range step.Actions {
		o := judge.Outcome{Question: keepsScale, Sample: action.Sample, Location: action.Location, Action: action}
		o.Covers = action.Location
		if step.After.Leaf(action.Location) != action.Value {
			o.Grade = judge.Wrong
		}
		if step.After != nil {
			outcomes = append(outcomes, o)
		}
	}
	return outcomes
}

var keepsScale = &judge.Question{
	Name: "keeps the scale", HasRightOutcomes: true, DecidesStep: true, Describe: describeReset,
	Special: noLongerResets,
}

func describeReset(c judge.Answer) judge.Problem {
	const format = "%s: spec.replicas is put back to %s %s"
	_, is := c.Redact.Values(nil, c.Step.After, c.Location)
	p := judge.Problem{Message: fmt.Sprintf(format, c.Shown().Object, is, c.When())}
	p.Fix = "leave spec.replicas out of the write, at least while an autoscaler is in charge of it"
	p.Requests = c.Step.Culprits(c.Location)
	p.IsUsual = !isAutoscaled(c) // most operators decide the replicas, and are right to put them back
	return p
}

// isAutoscaled reports whether the cluster has an autoscaler that is aimed at the object.
func isAutoscaled(c judge.Answer) bool {
	return slices.ContainsFunc(c.Step.After.IDs(), func(id run.ID) bool {
		target := jsonobj.Get(c.Step.After[id].Object, "spec", "scaleTargetRef", "name")
		return id.Namespace == c.Object.Namespace && target == c.Object.Name && id.Kind != c.Object.Kind
	})
}

// noLongerResets is for replicas that the old build put back, and the new one leaves alone.
func noLongerResets(c judge.Answer) (judge.Finding, bool) {
	if c.Grade != judge.Right || !c.OldWasAlwaysWrong() {
		return judge.Finding{}, false
	}
	message := fmt.Sprintf("%s: spec.replicas is left alone %s; the old build put it back", c.Shown().Object, c.When())
	why := judge.Explanation{Fix: "write it in every reconcile, if the operator is to decide it"}
	why.Requests = c.Step.Culprits(c.Location)
	rule := c.Checks[c.Step.Check].Rule
	switch {
	case isAutoscaled(c):
		rule, why.Cause, why.Fix = judge.BehaviourChanges, "an autoscaler is aimed at it", judge.TellUsers
	case c.Action.WasDefault:
		rule, why.Cause = judge.BehaviourChanges, "the field has its default, and no apply sets it"
	}
	f := c.NewFinding(c.Step, c.Sample, rule, c.Location, message, why)
	if f.Severity == report.Error {
		f.IfMeant = report.Warning // to make room for an autoscaler of the user's own is a usual change
	}
	return f, true
}
