package checks

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(Check{
		Name:  "ownership",
		Needs: []Script{Edits, Again},
		Criteria: judge.Criteria{
			Rule: judge.DefineRule(judge.RankOwnership, "ownership-wrong",
				"The old field manager still holds what the new build applies, or an owner reference leads nowhere."),
			NeedsCollector: true,
			AlsoJudges:     func(step judge.Step) bool { return isUpgrade(step) || len(deadOwners(step)) > 0 },
			Outcomes: func(step judge.Step) []judge.Outcome {
				return append(heldFields(step), deadOwners(step)...)
			},
			Passed: func(t judge.Tested) string {
				return "of " + t.Objects() +
					", none has lost its owner, or has an applied field that the old build still holds"
			},
		},
	})
}

func isUpgrade(step judge.Step) bool { return step.IsTakeOver && step.MatchesCreation }

// heldFields has an outcome for each object in which an applier shares a field with a field manager of the build
// before. Nothing shows that today, but the release that leaves the field out will not get rid of it.
func heldFields(step judge.Step) []judge.Outcome {
	if !isUpgrade(step) {
		return nil
	}
	type writer struct {
		manager string
		applies bool
	}
	earlier := map[writer]bool{}
	for _, s := range step.Run.Steps[:step.Number] {
		for _, request := range s.Requests {
			earlier[writer{request.Manager, request.IsApply}] = true
		}
	}
	appliers := map[run.ID][]string{}
	for _, request := range step.Requests {
		// The helpers remove such a field with a patch.
		if request.IsApply && request.Succeeded() && !request.IsByHelpers {
			appliers[request.Object] = append(appliers[request.Object], request.Manager)
		}
	}

	var outcomes []judge.Outcome
	for _, id := range step.After.IDs() {
		if len(appliers[id]) == 0 {
			continue
		}
		isApplier := func(o run.Owner) bool { return o.Applies && slices.Contains(appliers[id], o.Manager) }
		owners := step.After[id].Owners("")
		for _, holder := range owners {
			shared := slices.DeleteFunc(slices.Clone(holder.Fields), func(p run.Path) bool {
				isApplied := slices.ContainsFunc(owners, func(o run.Owner) bool {
					return isApplier(o) && slices.Contains(o.Fields, p)
				})
				// No release can drop an immutable field, and none should drop the owner.
				return !isApplied || p.Within(run.OwnerReferences) ||
					judge.IsImmutable(run.Location{Object: id, Path: p})
			})
			if len(shared) > 0 && !isApplier(holder) && earlier[writer{holder.Manager, holder.Applies}] {
				outcomes = append(outcomes, judge.Outcome{
					Question: handsOver, Grade: judge.Wrong, Sample: step.Run.SampleOf[id],
					Location: run.Location{Object: id}, Detail: holder.Manager, Fields: shared,
				})
			}
		}
	}
	return outcomes
}

var handsOver = &judge.Question{Name: "hands over", Describe: func(c judge.Answer) judge.Problem {
	var names []string
	for _, path := range c.Fields {
		names = append(names, c.Redact.Location(run.Location{Object: c.Object, Path: path}).Path.String())
	}
	const format = "%s: %s, %q still holds what the new build applies, so no later release can take it out: %s"
	p := judge.Problem{Explanation: c.ExplainHolder(c.Detail), IsCertain: true}
	p.Message = fmt.Sprintf(format, c.Shown().Object, c.When(), c.Redact.FieldManager(c.Detail),
		report.ListFirst(names, 6))
	p.Cause = ""
	p.Requests = c.Step.Culprits(run.Location{Object: c.Object, Path: c.Fields[0]})
	return p
}}

// deadOwners has an outcome for each object that the garbage collector has deleted, though none of its owners was.
func deadOwners(step judge.Step) []judge.Outcome {
	wasDeleted := func(reference metav1.OwnerReference) bool {
		id, isOfRun := step.Run.UIDs[string(reference.UID)]
		owner := step.After[id]
		return isOfRun && (owner == nil || owner.GetUID() != reference.UID || owner.GetDeletionTimestamp() != nil)
	}
	var outcomes []judge.Outcome
	for _, c := range step.Collected {
		if len(c.Owners) > 0 && !slices.ContainsFunc(c.Owners, wasDeleted) && !step.Run.Inputs[c.Object] {
			at := run.Location{Object: c.Object, Path: run.OwnerReferences}
			outcomes = append(outcomes, judge.Outcome{
				Question: hasOwner, Grade: judge.Wrong, Sample: step.Run.SampleOf[c.Object], Location: at,
			})
		}
	}
	return outcomes
}

var hasOwner = &judge.Question{Name: "has an owner", Describe: func(c judge.Answer) judge.Problem {
	const format = "%s is collected too early %s: none of its owner references leads to an object in its namespace"
	p := judge.Problem{Message: fmt.Sprintf(format, c.Shown().Object, c.When())}
	p.Fix = "refer to an owner that exists, and is in the same namespace or in none"
	p.Requests = c.Step.Culprits(c.Location)
	p.FailsAlone, p.ExplainsStep = true, true // the manager may make it again without end
	return p
}}
