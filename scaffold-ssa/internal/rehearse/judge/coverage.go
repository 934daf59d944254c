package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// coverage says how far a check was put to the test. Nothing passes without evidence.
type coverage struct{ evidence, skip, gap string }

func (j *Judgement) coverageOf(id recording.Check, sample recording.Subject) coverage {
	needsOld := id == recording.SameResult || id == recording.Upgrade || id == recording.Rollback
	steps := j.playedSteps(id, sample)
	halted := j.halted()
	fullRefusal := j.refusalOf(sample)
	refusal := j.shown.message(fullRefusal, 400)
	switch {
	case strings.Contains(fullRefusal, "failed calling webhook"):
		const advice = "; with rehearse.webhooks: false, admission webhooks are left out"
		return coverage{skip: "the server cannot take the sample: " + refusal + advice}
	case refusal != "":
		return coverage{skip: "the server refuses the sample: " + refusal}
	case len(steps) == 0 && halted != "":
		return coverage{skip: halted}
	case !j.hasWritten(sample, false) && !j.hasWritten(sample, true):
		return coverage{skip: "it has made the manager write nothing; no controller may be for its Kind"}
	case !j.hasWritten(sample, true):
		return coverage{skip: "it has made the new build write nothing"}
	case needsOld && !j.HasOld:
		return coverage{skip: "it compares two builds; name the old one with --against"}
	case len(steps) == 0, id == recording.Drift && !showsDrift(steps, sample):
		return coverage{skip: cmp.Or(nothingToTry[id], "no run has got to it")}
	}
	cover := coverage{evidence: j.evidenceOf(id, sample, steps), gap: j.gapOf(id, sample, steps)}
	if halted != "" && id != recording.SameResult {
		cover.gap = halted
	}
	for _, run := range j.Recordings {
		cover.gap = cmp.Or(cover.gap, run.Unheld)
	}
	return cover
}

var nothingToTry = map[recording.Check]string{
	recording.Removal:  "it has no field that the server lets a user drop or change",
	recording.Drift:    "it has no children, and no status that the manager puts right",
	recording.Deletion: "the server refuses to delete it",
}

// showsDrift is false if all that was tried is a status that stays as it was edited, which proves nothing.
func showsDrift(steps []moment, sample recording.Subject) bool {
	return slices.ContainsFunc(steps, func(step moment) bool {
		return slices.ContainsFunc(step.Trials, func(t recording.Trial) bool {
			isTelling := t.Grade == recording.Right || !t.Path.Within(status)
			return t.Sample == sample && t.Question == recording.Repairs && isTelling
		})
	})
}

// refusalOf is empty unless the first build has never taken the sample.
func (j *Judgement) refusalOf(sample recording.Subject) string {
	if first := j.firstInstall(!j.HasOld); first.run != nil {
		return first.run.Refused[sample]
	}
	return ""
}

func (j *Judgement) halted() string {
	for _, run := range j.Recordings {
		if run.Halted != "" {
			build := "old"
			if run.Steps[len(run.Steps)-1].Cast.RunsNew() {
				build = "new"
			}
			why := j.shown.message(run.Halted, 300)
			return fmt.Sprintf("a run of the %s build ended early: %s", build, why)
		}
	}
	return ""
}

func (j *Judgement) hasWritten(sample recording.Subject, byNew bool) bool {
	for _, run := range j.Recordings {
		for _, step := range run.Steps {
			isFor := func(r recording.Request) bool { return r.Sample == sample }
			if step.Cast.RunsNew() == byNew && slices.ContainsFunc(step.Requests, isFor) {
				return true
			}
		}
	}
	return false
}

// isOfEveryStep is true for the checks that have no steps of their own.
func isOfEveryStep(id recording.Check) bool {
	return id == recording.Settles || id == recording.Permissions
}

// playedSteps lists, once each, those that have put a check to the test, with the old build's to compare.
func (j *Judgement) playedSteps(id recording.Check, sample recording.Subject) []moment {
	var steps []moment
	for _, run := range j.Recordings {
		for _, step := range run.Steps {
			isOfCheck := step.Check == id || (isOfEveryStep(id) && step.Cast.RunsNew())
			_, isDone := step.Did[sample]
			isJudged := step.Cast != recording.Old && step.After != nil && (!j.HasOld || len(j.finished(step.Name)) > 0)
			isRepeat := slices.ContainsFunc(steps, func(m moment) bool {
				return m.Name == step.Name && m.Cast == step.Cast
			})
			if isOfCheck && isDone && isJudged && !isRepeat && step.Name != recording.StepInstallSmall {
				steps = append(steps, moment{step, run})
			}
		}
	}
	return steps
}

// gapOf names the first thing that a check's steps have not shown.
func (j *Judgement) gapOf(id recording.Check, sample recording.Subject, steps []moment) string {
	for _, step := range steps {
		for _, trial := range slices.Concat(step.Trials, step.run.Steps[0].Trials) {
			switch {
			case trial.Sample != sample:
			case trial.Question == recording.Waits:
				return "its reconciles wait without end, and what follows in them did not run"
			case trial.Question == recording.Errs && j.errsUndisturbed(sample):
				return "its reconciles end in an error, and what follows in them did not run"
			}
		}
		if gap := step.Did[sample].Gap; gap != "" {
			return gap
		}
	}
	if isOfEveryStep(id) {
		return ""
	}
	for _, old := range j.olds[recording.StepInstall] {
		if refusal, isRefused := lastRefusal(old.Requests, sample); isRefused && refusal.Forbidden {
			lacking := permissionOf(refusal)
			return fmt.Sprintf("the old build may not %s %s, and so has done less", lacking.Verb, lacking.Resource)
		}
	}
	var uncompared []string
	for _, at := range slices.SortedFunc(maps.Keys(j.noise.presence), state.Spot.Compare) {
		if j.ownerOf(at.Object) == sample && !j.isIgnored(at) && !recording.NeighbourMark.MatchString(string(at.Path)) {
			uncompared = append(uncompared, j.shown.field(at))
		}
	}
	if len(uncompared) > 0 {
		names := report.Some(slices.Compact(uncompared), 3)
		return "some of it comes and goes by itself, and was not compared: " + names
	}
	for _, foreign := range slices.SortedFunc(maps.Keys(steps[0].run.Foreign), state.ID.Compare) {
		if steps[0].run.Foreign[foreign] == sample && !j.isIgnored(state.Spot{Object: foreign}) {
			return fmt.Sprintf("writes to the %s were not compared, since no run makes that anew", j.shown.id(foreign))
		}
	}
	return ""
}

// errsUndisturbed reports whether a sample's reconciles fail even when nothing has been done to it.
func (j *Judgement) errsUndisturbed(sample recording.Subject) bool {
	return slices.ContainsFunc(j.Recordings, func(run *recording.Recording) bool {
		return slices.ContainsFunc(run.Steps, func(step *recording.Step) bool {
			return isUndisturbed(step) && moment{step, run}.errs(sample)
		})
	})
}
