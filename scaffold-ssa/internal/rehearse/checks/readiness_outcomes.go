package checks

import (
	"fmt"
	"maps"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file grades the steps for the check readiness.

// lateFollowings has an outcome for each leaf that it has taken a resync to bring up to date with the Pods.
func lateFollowings(step judge.Step) []judge.Outcome {
	if !isOfReadiness(step) || step.BeforeResync == nil {
		return nil
	}
	var outcomes []judge.Outcome
	for _, id := range step.After.IDs() {
		for _, path := range run.Changed(step.BeforeResync[id], step.After[id]) {
			at := run.Location{Object: id, Path: path}
			if step.BeforeResync[id] == nil {
				at.Path = ""
			}
			if !step.IsTime(step.After, at) && !step.KeepsChanging(at) && !step.After[id].IsDependent() {
				outcomes = append(outcomes, judge.Outcome{
					Question: followsPods, Grade: judge.Wrong, Sample: step.Run.SampleOf[id], Location: at,
				})
			}
		}
	}
	return outcomes
}

var followsPods = &judge.Question{Name: "follows its Pods", Describe: func(c judge.Answer) judge.Problem {
	at := c.Shown()
	what := at.Object.String() + " is made"
	if at.Path != "" {
		what = fmt.Sprintf("%s: %s follows", at.Object, at.Path)
	}
	p := judge.Problem{Message: fmt.Sprintf("%s only when something else sets off a reconcile, %s", what, c.When())}
	p.Key, p.Requests = "follows its Pods late", c.Step.Culprits(c.Location)
	p.Fix = "watch the workload with Owns, without a predicate that drops the changes of its status, " +
		"such as GenerationChangedPredicate; or return RequeueAfter while it is not ready"
	// A manager that has been woken may only take one step in each reconcile.
	if p.IsUsual = c.Step.Woken[c.Sample]; !p.IsUsual {
		p.Cause = "the change of its Pods has set off no reconcile of the sample"
	}
	return p
}}

// starts says for each workload that a step has touched whether its Pods have all that they need.
func starts(step judge.Step) []judge.Outcome {
	var outcomes []judge.Outcome
	for _, id := range step.After.IDs() {
		sample := step.Run.SampleOf[id]
		_, isDescribed := step.Descriptions[sample]
		if !isDescribed || !id.IsWorkload() || step.After[id].IsDependent() {
			continue
		}
		o := judge.Outcome{Question: podsStart, Sample: sample, Location: run.Location{Object: id}}
		if slices.ContainsFunc(step.Stuck, func(s run.Stuck) bool { return s.Workload == id }) {
			o.Grade = judge.Wrong
		}
		outcomes = append(outcomes, o)
	}
	return outcomes
}

var podsStart = &judge.Question{Name: "starts", HasRightOutcomes: true, Describe: func(c judge.Answer) judge.Problem {
	stuck := c.Step.Stuck[slices.IndexFunc(c.Step.Stuck, func(s run.Stuck) bool { return s.Workload == c.Object })]
	lacking := c.Redact.ID(stuck.Lacks).String() + " is missing"
	if stuck.Key != "" {
		lacking = fmt.Sprintf("%s has no key %s", c.Redact.ID(stuck.Lacks), c.Redact.Message(stuck.Key, 253))
	}
	p := judge.Problem{Message: fmt.Sprintf("the Pods of %s cannot start %s: %s", c.Shown().Object, c.When(), lacking)}
	p.Key, p.Requests = "Pods lack "+c.Step.Run.Role(stuck.Lacks), c.Step.Culprits(c.Location)
	p.Fix = "make it, or name the one that is made; if something else makes it, list it under rehearse.objects"
	p.IsUsual = true // its user or another controller may be meant to make it
	hasMadeIt := func(r *run.Run) bool { return r.SampleOf[stuck.Lacks] != "" && !r.Inputs[stuck.Lacks] }
	if !slices.ContainsFunc(c.Runs, hasMadeIt) {
		p.IfMeant = report.Warning
	}
	return p
}}

// turnover counts a workload's running Pods before and after a step, and those that were replaced in it.
type turnover struct{ before, after, restarted int }

// turnovers has one for each workload that had a running Pod.
func turnovers(step judge.Step) map[run.ID]turnover {
	isRunning := func(pod *run.Object) bool {
		return pod.IsDependent() && pod.Field("status", "phase") == "Running"
	}
	all, stayed := map[run.ID]turnover{}, map[run.ID]int{}
	for id, workload := range step.Run.WorkloadOf {
		before, after, counts := step.Before[id], step.After[id], all[workload]
		if isRunning(before) {
			counts.before++
		}
		if after.IsDependent() && id.Kind == "Pod" {
			counts.after++
		}
		if isRunning(before) && after != nil && before.GetUID() == after.GetUID() {
			stayed[workload]++
		}
		counts.restarted = min(counts.before, counts.after) - stayed[workload]
		all[workload] = counts
	}
	maps.DeleteFunc(all, func(_ run.ID, counts turnover) bool { return counts.before == 0 || step.After == nil })
	return all
}

func (t turnover) String() string {
	if t.restarted == 0 {
		return "no Pod"
	}
	return fmt.Sprintf("%d of %s", t.restarted, report.Count(t.before, "Pod"))
}

func changesTemplate(step judge.Step, workload run.ID) bool {
	return slices.ContainsFunc(run.Changed(step.Before[workload], step.After[workload]), func(p run.Path) bool {
		return p.Within(run.PodTemplate) || p == run.UID
	})
}

// findOtherRestarts is for a manager that deletes Pods itself, or a workload together with its Pods. No object that is
// left would show that the builds differ in that.
func findOtherRestarts(j *judge.Judgement, step judge.Step) []judge.Finding {
	olds := j.FinishedByOld(step.Name)
	if len(olds) == 0 || step.IsTakeOver || step.SkipsComparison {
		return nil
	}
	var findings []judge.Finding
	all := turnovers(step)
	for _, id := range slices.SortedFunc(maps.Keys(all), run.ID.Compare) {
		is, sample := all[id], step.Run.SampleOf[id]
		isExplained := func(old judge.Step) bool {
			was := turnovers(old)[id]
			return was.restarted == is.restarted || was.before != is.before || was.after != is.after ||
				changesTemplate(old, id) != changesTemplate(step, id) || j.HaveParted(old, step, sample)
		}
		if slices.ContainsFunc(olds, isExplained) {
			continue
		}
		was := turnovers(olds[0])[id]
		const format = "%s restarts %s %s; it restarts %s with the old build"
		message := fmt.Sprintf(format, j.Redact.ID(id), is, step.When(sample), was)
		why := judge.Explanation{Key: "restarts " + id.Kind, Requests: deletionsFor(step, id)}
		why.Fix = "delete the same Pods as the old build does, or accept the difference if it is meant"
		f := j.NewFinding(step, sample, j.Checks[readiness].Rule, run.Location{Object: id}, message, why)
		f.Key += "restarts"
		f.Observed.Old, f.Observed.New, f.IfMeant = was.String(), is.String(), report.Warning
		findings = append(findings, f)
	}
	return findings
}

// deletionsFor returns the first request of a step that has deleted a workload, or evicted or deleted one of its Pods.
func deletionsFor(step judge.Step, workload run.ID) []run.Request {
	for _, request := range step.Requests {
		isOfIt := request.Object == workload || step.Run.WorkloadOf[request.Object] == workload
		if isOfIt && request.Deletes() {
			return []run.Request{request}
		}
	}
	return nil
}
