package judge

import (
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// Unseen has a sentence for each thing that keeps a rehearsal from passing, although nothing has failed.
// hasChanged is false if the builds have the same code and manifests, so that there was nothing to compare.
func (j *Judgement) Unseen(hasChanged bool) []string {
	var unseen []string
	add := func(text string) {
		if text != "" && !slices.Contains(unseen, text) {
			unseen = append(unseen, text)
		}
	}
	if len(j.LeftOut) > 0 {
		add("--only leaves out " + strings.Join(j.LeftOut, ", "))
	}
	for _, s := range j.Samples {
		getsThrough := j.everGetsThrough(s.Kind.CRD) || j.WithoutReadyPods().everGetsThrough(s.Kind.CRD)
		if j.isReconciled(s.Subject()) && !getsThrough {
			add("every reconcile of a " + s.Kind.CRD.Spec.Names.Kind + " has waited or failed")
		}
	}
	for _, alike := range j.Judgements() {
		add(alike.halted())
	}
	if !hasChanged {
		return unseen
	}
	for _, alike := range j.Judgements() {
		for _, r := range alike.Runs {
			add(r.Uncontrolled)
		}
		for _, s := range j.Samples {
			if gap := alike.gapInComparison(s.Subject(), alike.Runs[0]); gap != "" && j.HasOld {
				add(string(s.Subject()) + ": " + gap)
			}
		}
	}
	for _, text := range j.dialsOfOneBuild() {
		add(text)
	}
	if slices.ContainsFunc(j.findings, func(f Finding) bool { return f.isUnsettled }) {
		add("the builds have differed in a few runs, too few to tell whether that is chance")
	}
	return unseen
}

// everGetsThrough reports whether the new build has brought any new sample of a Kind to a reconcile that ends well.
func (j *Judgement) everGetsThrough(crd *crdschema.CRD) bool {
	return slices.ContainsFunc(StepsOf(j.Runs...), func(step Step) bool {
		return step.Builds.RunsNew() && slices.ContainsFunc(j.Samples, func(s run.Sample) bool {
			// A variation may pause the sample, and so end each reconcile before it gets to where it would fail.
			isAtWork := step.IsUndisturbed || step.hasChildren(s.Subject())
			return s.Kind.CRD == crd && step.Rests[s.Subject()].IsDone &&
				step.Descriptions[s.Subject()].IsCreation && isAtWork
		})
	})
}
