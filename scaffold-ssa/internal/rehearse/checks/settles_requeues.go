package checks

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file compares what the builds ask for once a sample is at rest. A rehearsal waits for no timer, so no object
// would show that a build has stopped polling, or polls at another rate.

var requeueDiffers = judge.DefineRule(judge.RankDrift, "requeue-differs",
	"A sample at rest is no longer reconciled again after a while, or after another time.")

func findOtherRequeues(j *judge.Judgement, step judge.Step) []judge.Finding {
	olds := j.FinishedByOld(step.Name)
	if len(olds) == 0 || step.SkipsComparison || !step.Builds.RunsNew() {
		return nil
	}
	var findings []judge.Finding
	for _, sample := range slices.Sorted(maps.Keys(step.Descriptions)) {
		was, is := olds[0].Rests[sample], step.Rests[sample]
		areFixed := run.IsFixedDelay(was.RequeueAfter) && run.IsFixedDelay(is.RequeueAfter)
		isRandom := slices.ContainsFunc(olds, func(old judge.Step) bool { return old.Rests[sample] != was })
		switch {
		case !was.IsDone || !is.IsDone || j.HaveParted(olds[0], step, sample):
		case was.Requeues == is.Requeues && (was == is || isRandom || !areFixed):
		case slices.ContainsFunc(olds, func(old judge.Step) bool { return old.Rests[sample] == is }):
		default:
			id := step.Run.Samples[sample]
			const format = "%s: a reconcile ends with %s %s; it is %s with the old build"
			message := fmt.Sprintf(format, j.Redact.ID(id), requeueOf(is), step.When(sample), requeueOf(was))
			why := judge.Explanation{
				Fix: "return the same ctrl.Result as the old build, or accept the difference if it is meant",
			}
			why.Key = fmt.Sprint("requeues ", id.Kind)
			f := j.NewFinding(step, sample, requeueDiffers, run.Location{Object: run.ID{Kind: id.Kind}}, message, why)
			f.Observed.Old, f.Observed.New = requeueOf(was), requeueOf(is)
			f.IfMeant = report.Note
			findings = append(findings, f)
		}
	}
	return findings
}

func requeueOf(rest run.Rest) string {
	switch {
	case !rest.Requeues:
		return "no requeue"
	case rest.RequeueAfter == 0:
		return "a requeue"
	}
	return "a requeue after " + rest.RequeueAfter.Round(time.Millisecond).String()
}
