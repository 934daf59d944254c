package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// coverage says how far a check was tested for a sample. Nothing passes without evidence:
// skip is why nothing was tested, and gap what keeps the check from passing in full.
type coverage struct{ evidence, skip, gap string }

// Tested is what a check has tested of one sample.
type Tested struct {
	*Judgement
	Sample run.Subject
	// Steps has each finished step once. It is never empty.
	Steps []Step
	// Outcomes are the check's own, in those steps.
	Outcomes []Outcome
}

// Objects counts the sample and its children after the first step, as in "3 objects".
func (t Tested) Objects() string {
	return report.Count(len(objectsOf(t.Sample, t.Steps[0])), "object")
}

// Locations counts those at which there was an outcome.
func (t Tested) Locations() int {
	seen := map[run.Location]bool{}
	for _, outcome := range t.Outcomes {
		seen[outcome.Location] = true
	}
	return len(seen)
}

// Requests counts those that the manager sent for the sample.
func (t Tested) Requests() (count int) {
	for _, step := range t.Steps {
		count += step.countRequests(t.Sample)
	}
	return count
}

// NothingWrong ends the evidence of a check that passes.
func (t Tested) NothingWrong() string {
	if t.HasOld {
		return "nothing goes wrong that the old build did right"
	}
	return "nothing goes wrong"
}

// testedBy collects the steps that have tested a check for a sample, and that the old build has finished too.
func (j *Judgement) testedBy(check string, sample run.Subject) Tested {
	t := Tested{Judgement: j, Sample: sample}
	isSeen := map[string]bool{}
	for _, step := range StepsOf(j.Runs...) {
		isOfCheck := step.Check == check || (j.judges(check, step) && step.Builds.RunsNew())
		_, isDone := step.Descriptions[sample]
		canCompare := !j.HasOld || step.IsTrial || len(j.FinishedByOld(step.Name)) > 0
		isJudged := step.Builds != run.OldAlone && (step.After != nil || step.IsTrial) && canCompare
		key := step.Name + string(step.Builds)
		if !isOfCheck || !isDone || !isJudged || isSeen[key] {
			continue
		}
		isSeen[key] = true
		t.Steps = append(t.Steps, step)
		for _, outcome := range j.outcomes[step.Step] {
			if outcome.check == check && outcome.Sample == sample {
				t.Outcomes = append(t.Outcomes, outcome)
			}
		}
	}
	return t
}

// coverageOf says what was tried with Pods that stay pending, if the manager has called those that were ready.
func (j *Judgement) coverageOf(check string, sample run.Subject) coverage {
	cover := j.coverageOfAlike(check, sample)
	dial := dialOf(sample, StepsOf(j.Runs...))
	if dial == "" {
		return cover
	}
	if cover.skip != "" {
		cover = j.WithoutReadyPods().coverageOfAlike(check, sample)
	}
	cover.gap = dial
	return cover
}

func (j *Judgement) coverageOfAlike(check string, sample run.Subject) coverage {
	criteria := j.Checks[check]
	tested := j.testedBy(check, sample)
	halted := j.halted()
	fullRefusal := j.refusalOf(sample)
	refusal := j.Redact.Message(fullRefusal, 400)
	switch {
	case slices.Contains(j.LeftOut, check):
		return coverage{skip: "--only leaves it out"}
	case strings.Contains(fullRefusal, "failed calling webhook"):
		const advice = "; with rehearse.webhooks: false, admission webhooks are left out"
		return coverage{skip: "the server cannot take the sample: " + refusal + advice}
	case refusal != "":
		return coverage{skip: "the server refuses the sample: " + refusal}
	case len(tested.Steps) == 0 && halted != "":
		return coverage{skip: halted}
	case !j.hasWritten(sample, false) && !j.hasWritten(sample, true):
		if !j.isReconciled(sample) {
			return coverage{skip: "no controller reconciles it"}
		}
		return coverage{skip: "it has made the manager write nothing"}
	case !j.hasWritten(sample, true):
		return coverage{skip: "it has made the new build write nothing"}
	case !j.HasOld && (criteria.NeedsOldBuild || (criteria.Outcomes == nil && criteria.Findings == nil)):
		return coverage{skip: "it compares two builds; name the old one with --against"}
	case criteria.NeedsPods && (j.Runs[0].LacksKubernetes || j.Runs[0].HasNoReadyPods):
		return coverage{skip: "no Pod starts in this rehearsal"}
	case len(tested.Steps) == 0, criteria.IsTested != nil && !criteria.IsTested(tested):
		return coverage{skip: cmp.Or(criteria.NothingToTest, "no run has got to it")}
	}
	cover := coverage{evidence: criteria.Passed(tested), gap: j.gapInSteps(tested)}
	if cover.gap == "" && !criteria.JudgesEveryStep {
		cover.gap = j.gapInComparison(sample, tested.Steps[0].Run)
	}
	if halted != "" {
		cover.gap = halted
	}
	for _, r := range j.Runs {
		cover.gap = cmp.Or(cover.gap, r.Uncontrolled)
	}
	if criteria.NeedsCollector && j.Runs[0].LacksKubernetes {
		cover.gap = cmp.Or(cover.gap, "there was no garbage collector")
	}
	return cover
}

// refusalOf returns the reason why the server refused a sample under the first build, or "".
func (j *Judgement) refusalOf(sample run.Subject) string {
	if first := j.firstInstall(!j.HasOld); first.Run != nil {
		return first.Run.Refused[sample]
	}
	return ""
}

// halted says why a run ended early, or returns "".
func (j *Judgement) halted() string {
	for _, r := range j.Runs {
		if r.Halted != "" && !r.LastStep().IsTrial {
			build := "old"
			if r.LastStep().Builds.RunsNew() {
				build = "new"
			}
			why := j.Redact.Message(r.Halted, 300)
			return fmt.Sprintf("a run of the %s build ended early: %s", build, why)
		}
	}
	return ""
}

func (j *Judgement) isReconciled(sample run.Subject) bool {
	return slices.ContainsFunc(StepsOf(j.Runs...), func(step Step) bool {
		_, isReconciled := step.Rests[sample]
		return isReconciled
	})
}

func (j *Judgement) hasWritten(sample run.Subject, byNew bool) bool {
	return slices.ContainsFunc(StepsOf(j.Runs...), func(step Step) bool {
		return step.Builds.RunsNew() == byNew && step.countRequests(sample) > 0
	})
}

// gapInSteps names the first thing that kept a check's steps from being played in full, or returns "".
func (j *Judgement) gapInSteps(t Tested) string {
	failsUndisturbed := slices.ContainsFunc(StepsOf(j.Runs...), func(step Step) bool {
		return step.IsUndisturbed && step.ReconcileFails(t.Sample)
	})
	for _, step := range t.Steps {
		for _, incident := range slices.Concat(step.Incidents, step.Run.Steps[0].Incidents) {
			switch {
			case incident.Sample != t.Sample:
			case incident.Kind == run.Waits:
				return "its reconciles wait without end, and what follows in them did not run"
			case incident.Kind == run.Errs && failsUndisturbed:
				return "its reconciles end in an error, and what follows in them did not run"
			}
		}
	}
	return ""
}

// gapInComparison names the first thing that kept a sample's objects from being compared in full, or returns "".
func (j *Judgement) gapInComparison(sample run.Subject, r *run.Run) string {
	for _, old := range j.oldSteps[run.StepInstall] {
		if refusal, isRefused := old.LastRefusal(sample); isRefused && refusal.Forbidden {
			lacking := PermissionOf(refusal)
			return fmt.Sprintf("the old build may not %s %s, and so has done less", lacking.Verb, lacking.Resource)
		}
	}
	var uncompared []string
	for _, at := range slices.SortedFunc(maps.Keys(j.noise.presence), run.Location.Compare) {
		if j.sampleOf(at.Object) == sample && !j.IsIgnored(at) {
			uncompared = append(uncompared, j.Redact.field(at))
		}
	}
	if len(uncompared) > 0 {
		names := report.ListFirst(slices.Compact(uncompared), 3)
		return "some of it comes and goes by itself, and was not compared: " + names
	}
	for _, foreign := range slices.SortedFunc(maps.Keys(r.Foreign), run.ID.Compare) {
		if r.Foreign[foreign] == sample && !j.IsIgnored(run.Location{Object: foreign}) {
			return fmt.Sprintf("writes to the %s were not compared, since no run makes that anew", j.Redact.ID(foreign))
		}
	}
	return ""
}
