package checks

import (
	"fmt"
	"maps"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file has what the checks upgrade and rollback share.

// takeOverOutcomes grades a step in which one build has replaced another.
func takeOverOutcomes(step judge.Step) []judge.Outcome {
	if !step.IsTakeOver {
		return nil
	}
	outcomes := rollouts(step)
	return slices.Concat(outcomes, restartsBeside(step, outcomes), outcomesOf(step, installQuestions))
}

// rollouts has an outcome for each workload whose Pod template was changed. It goes by the requests,
// since a template that was changed and changed back has rolled the Pods out too.
func rollouts(step judge.Step) []judge.Outcome {
	var outcomes []judge.Outcome
	seen := map[run.ID]bool{}
	for _, request := range step.Requests {
		id := request.Object
		i := slices.IndexFunc(request.Changed, func(p run.Path) bool {
			return p.Within(run.PodTemplate) && !p.IsOrder()
		})
		if i < 0 {
			i = slices.IndexFunc(request.Changed, func(p run.Path) bool { return p.Within(run.PodTemplate) })
		}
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
	p := judge.Problem{
		Message:     fmt.Sprintf("%s rolls its Pods out %s, as %s changes", at.Object, c.When(), at.Path),
		Explanation: c.ExplainDifference(c.Step, c.Sample, judge.Difference{Location: c.Location, How: judge.Differs}),
	}
	if pods := turnovers(c.Step)[c.Object]; pods.restarted > 0 {
		p.Message += ", which restarts " + pods.String()
	}
	if c.ChangesOnCreation(c.Step, c.Sample, run.Location{Object: c.Object, Path: run.PodTemplate}) {
		p.IfMeant = report.Note
	}
	return p
}}

// restartsBeside has an outcome for each other workload whose Pods were replaced: the manager has deleted them, or the
// workload itself.
func restartsBeside(step judge.Step, rollouts []judge.Outcome) []judge.Outcome {
	var outcomes []judge.Outcome
	all := turnovers(step)
	for _, id := range slices.SortedFunc(maps.Keys(all), run.ID.Compare) {
		isRolledOut := slices.ContainsFunc(rollouts, func(o judge.Outcome) bool { return o.Object == id })
		if at := (run.Location{Object: id}); all[id].restarted > 0 && !isRolledOut {
			outcomes = append(outcomes, judge.Outcome{
				Question: restarts, Grade: judge.Wrong, Sample: step.Run.SampleOf[id], Location: at,
			})
		}
	}
	return outcomes
}

var restarts = &judge.Question{Name: "restarts", Describe: func(c judge.Answer) judge.Problem {
	pods := turnovers(c.Step)[c.Object]
	p := judge.Problem{Message: fmt.Sprintf("%s restarts %s %s", c.Shown().Object, pods, c.When())}
	p.Requests, p.Field = deletionsFor(c.Step, c.Object), run.UID
	p.Fix = "leave Pods alone that are as they should be; to replace a workload, delete it with the policy Orphan"
	if c.ChangesAnything(c.Step, c.Sample) {
		p.IfMeant = report.Warning
	}
	return p
}}

var notInstalled = judge.DefineRule(judge.RankNotInstalled, "not-installable",
	"`kubectl apply` cannot put one build's manifests in the place of the other's.")

var installQuestions = map[run.IncidentKind]*judge.Question{
	run.IsRefused: {
		Name: "is refused", Rule: notInstalled, IsAboutManager: true, Describe: describeRefusedManifest,
	},
	run.LeavesWebhook: {Name: "leaves one", Rule: notInstalled, IsAboutManager: true, Describe: describeDeadWebhook},
}

func describeRefusedManifest(c judge.Answer) judge.Problem {
	const format = "the server refuses the manifest of %s over the one that is installed, %s: %s"
	direction := "so the upgrade cannot be installed"
	if !c.Step.Builds.RunsNew() {
		direction = "so the upgrade cannot be rolled back"
	}
	p := judge.Problem{Message: fmt.Sprintf(format, c.Shown().Object, direction, c.Redact.Message(c.Detail, 300))}
	p.Fix = "leave the field as it was; or give the object a new name, and tell users to delete the old one"
	p.Key = "the manifest of " + c.Object.String()
	p.IsCertain, p.AlwaysFails = true, true
	return p
}

func describeDeadWebhook(c judge.Answer) judge.Problem {
	const format = "%s cannot be written %s: %s"
	p := judge.Problem{Message: fmt.Sprintf(format, c.Shown().Object, c.When(), c.Redact.Message(c.Detail, 300))}
	p.Cause = "kubectl apply leaves the last build's webhook configuration in place, and this build does not serve it"
	p.Fix = "ship that configuration with no webhooks in it, or tell users to delete it first"
	// In a rollback it is a warning, since every release that brings a first webhook has this.
	p.IsCertain, p.AlwaysFails, p.OnlyWarns = true, true, !c.Step.Builds.RunsNew()
	return p
}
