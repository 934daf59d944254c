package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/check"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// theManager is the subject of what belongs to no sample.
const theManager = "the manager"

// Results has each check of each sample, with the findings.
func (j *Judgement) Results(settings config.Config) report.Part {
	findings := map[report.Claim][]report.Finding{}
	for _, f := range worstOfEach(j.faults) {
		claim := report.Claim{ID: string(f.check), Subject: string(f.sample)}
		findings[claim] = append(findings[claim], f.Finding)
	}
	var parts []report.Part
	for _, id := range recording.Checks {
		if own := findings[report.Claim{ID: string(id)}]; len(own) > 0 {
			claim := report.Claim{ID: string(id), Subject: theManager}
			parts = append(parts, check.Judge(claim, "nothing is lost in what it does for no sample", own, settings))
		}
		for _, sample := range j.Samples {
			claim := report.Claim{ID: string(id), Subject: string(sample.Subject())}
			cover := j.coverageOf(id, sample.Subject())
			part := check.Judge(claim, cover.evidence, findings[claim], settings)
			switch result := &part.Checks[0]; {
			case result.Status == report.Failed:
			case cover.skip != "":
				*result = claim.Skipped(cover.skip)
			case cover.gap != "" && result.DecidedBy != report.OpenFindings:
				*result = claim.Limited("holds as far as it was tried, but " + cover.gap)
			}
			parts = append(parts, part)
		}
	}
	return report.Join(parts...)
}

// coverage says how far a check was put to the test. Nothing passes without evidence.
type coverage struct{ evidence, skip, gap string }

func (j *Judgement) coverageOf(id recording.Check, sample recording.Subject) coverage {
	needsOld := id == recording.SameResult || id == recording.Upgrade || id == recording.Rollback
	steps := j.playedSteps(id, sample)
	halted := j.halted()
	switch refusal := j.refusalOf(sample); {
	case refusal != "":
		return coverage{skip: "the server refuses the sample: " + report.Clip(j.Secrets.Redact(refusal), 400)}
	case len(steps) == 0 && halted != "":
		return coverage{skip: halted}
	case !j.hasWritten(sample, false) && !j.hasWritten(sample, true):
		return coverage{skip: "it has made the manager write nothing; no controller may be for its Kind"}
	case !j.hasWritten(sample, true):
		return coverage{skip: "it has made the new build write nothing"}
	case needsOld && !j.HasOld:
		return coverage{skip: "it compares two builds; name the old one with --against"}
	case len(steps) == 0:
		return coverage{skip: cmp.Or(nothingToTry[id], "no run has got to it")}
	}
	cover := coverage{evidence: j.evidenceOf(id, sample, steps), gap: j.gapOf(id, sample, steps)}
	if halted != "" && id != recording.SameResult {
		cover.gap = halted
	}
	return cover
}

var nothingToTry = map[recording.Check]string{
	recording.Removal:  "it has no field that the server lets a user drop or change",
	recording.Drift:    "the manager makes no children for it",
	recording.Deletion: "the server refuses to delete it",
}

// refusalOf is empty unless the first build has never taken the sample.
func (j *Judgement) refusalOf(sample recording.Subject) string {
	for _, run := range j.Recordings {
		first := run.Steps[0]
		if first.Name == recording.StepInstall && first.Cast.RunsNew() != j.HasOld {
			return run.Refused[sample]
		}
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
			return fmt.Sprintf("a run of the %s build ended early: %s", build, report.Clip(j.Secrets.Redact(run.Halted), 300))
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

// playedSteps lists, once each, those that have put a check to the test, with the old build's to compare.
func (j *Judgement) playedSteps(id recording.Check, sample recording.Subject) []moment {
	var steps []moment
	for _, run := range j.Recordings {
		for _, step := range run.Steps {
			isOfCheck := step.Check == id || ((id == recording.Settles || id == recording.Permissions) && step.Cast.RunsNew())
			_, isDone := step.Did[sample]
			isJudged := step.Cast != recording.Old && step.After != nil && (!j.HasOld || len(j.finished(step.Name)) > 0)
			isRepeat := slices.ContainsFunc(steps, func(m moment) bool { return m.Name == step.Name && m.Cast == step.Cast })
			if isOfCheck && isDone && isJudged && !isRepeat && step.Name != recording.StepInstallSmall {
				steps = append(steps, moment{step, run})
			}
		}
	}
	return steps
}

func (j *Judgement) evidenceOf(id recording.Check, sample recording.Subject, steps []moment) string {
	var requests, trials int
	for _, step := range steps {
		requests += report.CountIf(step.Requests, func(r recording.Request) bool { return r.Sample == sample })
		trials += report.CountIf(step.Trials, func(t recording.Trial) bool {
			return t.Sample == sample && (t.Question == recording.Repairs || t.Question == recording.Spares)
		})
	}
	objects := report.Count(len(j.objectsOf(sample, steps[0].After)), "object")
	asBefore := " as with the old build"
	if !j.HasOld {
		asBefore = ""
	}
	switch id {
	case recording.Settles:
		return j.restOf(sample, steps)
	case recording.SameResult:
		return "both builds leave the same " + objects
	case recording.Upgrade:
		return "of " + objects + ", nothing is lost, made again or rolled out"
	case recording.Removal:
		if !j.HasOld {
			return "it settles after " + report.Count(len(steps), "edit") + ", and nothing of its optional fields is left"
		}
		return "the objects follow " + report.Count(len(steps), "edit") + " of the sample" + asBefore
	case recording.Drift:
		return report.Count(trials, "edit") + " and deletions of children end" + orWell(asBefore)
	case recording.Neighbours:
		return report.Count(trials, "look") + " at what others have added found it" + orWell(asBefore)
	case recording.Deletion:
		return "in the foreground and in the background, no finalizer stays and nothing is brought back"
	case recording.Permissions:
		return "RBAC has refused none of " + report.Count(requests, "write")
	}
	return "the old build settles on the new one's " + objects + ", and loses nothing"
}

func orWell(asBefore string) string {
	if asBefore == "" {
		return " as they should"
	}
	return asBefore
}

func (j *Judgement) restOf(sample recording.Subject, steps []moment) string {
	text := fmt.Sprintf("the writes stop after each of %s; a reconcile at rest sends %s that change nothing",
		report.Count(len(steps), "step"), report.Count(steps[0].NoOps[sample], "request"))
	if olds := j.finished(recording.StepInstall); len(olds) > 0 {
		text += fmt.Sprintf(" (the old build: %d)", olds[0].NoOps[sample])
	}
	return text
}

func (j *Judgement) objectsOf(sample recording.Subject, objects state.State) []state.ID {
	return slices.DeleteFunc(objects.IDs(), func(id state.ID) bool { return j.ownerOf(id) != sample })
}

// Children counts the objects that the new build makes for a sample on an empty cluster.
func (j *Judgement) Children(sample recording.Subject) int {
	for _, run := range j.Recordings {
		if first := run.Steps[0]; first.Name == recording.StepInstall && first.Cast.RunsNew() {
			return max(0, len(j.objectsOf(sample, first.After))-1)
		}
	}
	return 0
}

// Varying names the fields of which it was only compared that they are there, and when they change.
func (j *Judgement) Varying() []string {
	var names []string
	for at := range j.noise.values {
		isAddress := at.Object.Kind == "Service" && strings.HasPrefix(at.Path.Last(), "clusterIP")
		if !isAddress && !j.isIgnored(at) && j.ownerOf(at.Object) != "" {
			names = append(names, at.Path.In(at.Object.Kind))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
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
	if id == recording.Permissions || id == recording.Settles {
		return ""
	}
	for _, old := range j.olds[recording.StepInstall] {
		if refusal, isRefused := lastRefusal(old.Requests, sample); isRefused && refusal.Forbidden {
			lacking := permissionOf(refusal)
			return fmt.Sprintf("the old build may not %s %s, so it may have done less than it can", lacking.verb, lacking.resource)
		}
	}
	var uncompared []string
	for _, at := range slices.SortedFunc(maps.Keys(j.noise.presence), state.Spot.Compare) {
		if j.ownerOf(at.Object) == sample && !j.isIgnored(at) && !recording.NeighbourMark.MatchString(string(at.Path)) {
			uncompared = append(uncompared, at.Path.In(at.Object.Kind))
		}
	}
	if len(uncompared) > 0 {
		return "some of it comes and goes by itself, and was not compared: " + report.Some(slices.Compact(uncompared), 3)
	}
	for _, foreign := range slices.SortedFunc(maps.Keys(steps[0].run.Foreign), state.ID.Compare) {
		if steps[0].run.Foreign[foreign] == sample && !j.isIgnored(state.Spot{Object: foreign}) {
			return fmt.Sprintf("the manager also writes to the %s, which no run makes anew, so that was not compared", foreign)
		}
	}
	return ""
}

// errsUndisturbed reports whether a sample's reconciles fail even when nothing has been done to it.
func (j *Judgement) errsUndisturbed(sample recording.Subject) bool {
	isError := func(t recording.Trial) bool { return t.Sample == sample && t.Question == recording.Errs }
	return slices.ContainsFunc(j.Recordings, func(run *recording.Recording) bool {
		return slices.ContainsFunc(run.Steps, func(step *recording.Step) bool {
			return isUndisturbed(step) && slices.ContainsFunc(step.Trials, isError)
		})
	})
}
