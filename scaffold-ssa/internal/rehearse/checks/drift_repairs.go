package checks

import (
	"cmp"
	"fmt"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// This file grades what has become of the edits and deletions of the check drift.

// isRepaired reports whether an edited field has another value again, or a deleted object exists again.
func isRepaired(action run.Action, objects run.State) bool {
	object := objects[action.Object]
	return object != nil && object.Leaf(cmp.Or(action.Path, run.UID)) != action.Value
}

func repairs(step judge.Step) []judge.Outcome {
	if step.After == nil {
		return nil
	}
	var outcomes []judge.Outcome
	for _, action := range step.Actions {
		o := judge.Outcome{Question: repair, Sample: action.Sample, Location: action.Location, Action: action}
		switch {
		case !isRepaired(action, step.After):
			o.Grade, o.Covers = judge.Wrong, action.Location
		case !isRepaired(action, step.BeforeResync) && !step.Run.IsSample(action.Object):
			o.Grade = judge.Partly // but not for a sample: many controllers rightly ignore changes to their own status
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

var repair = &judge.Question{
	Name: "repairs", HasRightOutcomes: true, Describe: describeDrift, Special: repairsOtherwise,
}

func describeDrift(c judge.Answer) judge.Problem {
	refusal, isRefused := c.Step.LastRefusal(c.Sample)
	mayBeSetOnce := c.Varies(c.Location) || (c.Path.Within(run.Status) && !isRefused)
	p := judge.Problem{Message: afterDrift(c) + " not repaired"}
	if c.Grade == judge.Partly {
		p.Message = afterDrift(c) + " repaired only when something else sets off a reconcile"
	}
	p.IsUsual = c.Grade == judge.Partly || c.Action.WasDefault || mayBeSetOnce || isZero(c.Step.Before.Leaf(c.Location))
	p.Requests = c.Step.Culprits(c.Location)
	p.Fix = "write it in every reconcile, or accept that others may change it"
	p.Key = "not repaired: " + c.Object.Kind
	if c.Path == "" {
		p.OtherKey = notMadeAgain(c.Step, c.Object)
	}
	switch {
	case isRefused:
		p.Explanation = judge.ExplainRefusal(refusal)
	case c.Grade == judge.Partly && !c.Step.Woken[c.Sample]:
		p.Cause, p.Key = "the change to the child has set off no reconcile of the sample", "no watch of "+c.Object.Kind
		p.Fix = "set the owner reference, and have the controller watch the Kind with Owns"
	case len(p.Requests) == 0 && c.Step.Rests[c.Sample].IsDone:
		p.Cause = "the build sends no request for the object"
	}
	return p
}

// notMadeAgain is the cause that a child which stays deleted has in common with one that a crash leaves missing.
func notMadeAgain(step judge.Step, id run.ID) string { return "not made again: " + step.Run.Role(id) }

// afterDrift starts a sentence that says what has become of an edit or a deletion.
func afterDrift(c judge.Answer) string {
	at := c.Shown()
	if at.Path == "" {
		return fmt.Sprintf("after someone has deleted %s, it is", at.Object)
	}
	return fmt.Sprintf("%s: after someone has edited %s, it is", at.Object, at.Path)
}

func isZero(leaf string) bool { return leaf == "false" || leaf == "0" || leaf == `""` }

// repairsOtherwise is for the answers in which the build that repairs more need not be the better one.
func repairsOtherwise(c judge.Answer) (judge.Finding, bool) {
	rule := judge.BehaviourChanges
	message := afterDrift(c) + " put back; the old build left it alone"
	why := judge.Explanation{Fix: judge.TellUsers, Key: "repairs more"}
	switch repairsMore := c.Grade != judge.Wrong && c.OldWasAlwaysWrong(); {
	case repairsMore && isZero(c.Step.After.Leaf(c.Location)):
		rule = c.Checks[c.Step.Check].Rule
		why = judge.Explanation{Requests: c.Step.Culprits(c.Location), Key: "forces zeros"}
		why.Cause = "the build writes a zero over what another field manager has set"
		why.Fix = "leave out what the operator does not decide; " +
			"a Go struct sends a zero for each field without omitempty"
	case repairsMore && c.Path == "":
		message = afterDrift(c) + " made again; the old build left it missing"
	case repairsMore:
	case c.Action.WasDefault && c.IsWorse() && c.Grade == judge.Wrong:
		message = afterDrift(c) + " left alone; the old build put it back"
		why = judge.Explanation{Cause: "the field has its default, and no apply sets it"}
		why.Fix = "set it in the apply, if the operator is to decide it"
	default:
		return judge.Finding{}, false
	}
	return c.NewFinding(c.Step, c.Sample, rule, c.Location, message, why), true
}
