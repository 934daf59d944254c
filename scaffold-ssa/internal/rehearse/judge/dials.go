package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file is for a manager that calls its Pods once they are ready. No Pod answers, so from then on it may fail, wait
// or loop through no fault of its own. All scripts are therefore played once more with Pods that stay pending. Those
// runs are judged by themselves, so that nothing is lost that a rehearsal without Pods would have found.

// WithoutReadyPods returns the judgement of those runs, or j itself if all runs have treated Pods alike.
func (j *Judgement) WithoutReadyPods() *Judgement { return cmp.Or(j.pending, j) }

// Judgements has one for each way in which Pods were treated.
func (j *Judgement) Judgements() []*Judgement {
	return slices.Compact([]*Judgement{j, j.WithoutReadyPods()})
}

func (j *Judgement) addRunsWithoutReadyPods(evidence Evidence) {
	j.pending = judgeAlike(evidence)
	found := slices.Clone(j.pending.findings)
	for i := range found {
		found[i].Message += ", with Pods that stay pending"
	}
	j.findings = worstOfEach(append(j.findings, found...))
	j.Doubts = append(j.Doubts, j.pending.Doubts...)
}

// isAfterDial reports whether a finding may only be due to a Pod that has not answered. A difference still counts if
// both builds have called one.
func (j *Judgement) isAfterDial(f Finding) bool {
	olds := j.FinishedByOld(f.step.Name)
	oldDials := report.CountIf(olds, func(old Step) bool { return old.HasDialled(f.sample) })
	switch {
	case f.HoldsAfterDial || f.step.IsTrial: // the check of a trial knows what it compares
		return false
	case !f.step.HasDialled(f.sample):
		return oldDials > 0
	}
	return oldDials == 0 || oldDials < len(olds) || f.Severity == report.Warning || f.reference.Step != nil
}

// dialOf says where the manager has first called a Pod of a sample in some steps, or returns "".
func dialOf(sample run.Subject, steps []Step) string {
	for _, step := range steps {
		if step.HasDialled(sample) {
			where := strings.TrimSuffix(" at "+step.Dials[sample].String(), " at ")
			return "it calls its Pods" + where + ", and no Pod answers in a rehearsal"
		}
	}
	return ""
}

// dialsOfOneBuild has a sentence for each sample whose Pods only one of the builds calls in some step.
func (j *Judgement) dialsOfOneBuild() []string {
	var texts []string
	for _, s := range j.Samples {
		sample := s.Subject()
		for _, step := range StepsOf(j.Runs...) {
			olds := j.FinishedByOld(step.Name)
			isCompared := len(olds) > 0 && step.After != nil && step.Builds.RunsNew() && !step.SkipsComparison
			agrees := func(old Step) bool { return old.HasDialled(sample) == step.HasDialled(sample) }
			if isCompared && !slices.ContainsFunc(olds, agrees) {
				dial := dialOf(sample, append(olds, step))
				texts = append(texts, fmt.Sprintf("%s: with only one of the builds, %s", sample, dial))
				break
			}
		}
	}
	return texts
}

// Dials lists the lines at which the new build has called a Pod.
func (j *Judgement) Dials() []string {
	var lines []string
	for _, step := range StepsOf(j.Runs...) {
		for _, at := range step.Dials {
			if step.Builds == run.NewAlone && at.File != "" {
				lines = append(lines, at.String())
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}
