package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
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

func (j *Judgement) evidenceOf(id recording.Check, sample recording.Subject, steps []moment) string {
	requests := 0
	tried := map[state.Spot]bool{}
	for _, step := range steps {
		requests += report.CountIf(step.Requests, func(r recording.Request) bool { return r.Sample == sample })
		for _, trial := range step.Trials {
			if trial.Sample == sample && (trial.Question == recording.Repairs || trial.Question == recording.Spares) {
				tried[trial.Spot] = true
			}
		}
	}
	objects := report.Count(len(j.objectsOf(sample, steps[0].After)), "object")
	outcome := "nothing goes wrong"
	if j.HasOld {
		outcome = "nothing goes wrong that the old build did right"
	}
	switch id {
	case recording.Settles:
		text := fmt.Sprintf("the writes stop after each of %s; at rest, a reconcile sends %s to no effect",
			report.Count(len(steps), "step"), report.Count(steps[0].NoOps[sample], "request"))
		if olds := j.finished(recording.StepInstall); len(olds) > 0 {
			text += fmt.Sprintf(" (the old build: %d)", olds[0].NoOps[sample])
		}
		return text
	case recording.SameResult:
		return "both builds leave the same " + objects
	case recording.Upgrade:
		return "of " + objects + ", nothing is lost, made again or rolled out"
	case recording.Removal:
		return "after " + report.Count(len(steps), "edit") + " of the sample, " + outcome
	case recording.Drift:
		return "after " + report.Count(len(tried), "change") + " to its children or its status, " + outcome
	case recording.Neighbours:
		return "after " + report.Count(len(tried), "addition") + " by others, " + outcome
	case recording.Deletion:
		return "in the foreground and in the background, no finalizer stays and nothing is brought back"
	case recording.Permissions:
		return "RBAC has refused no request; there were " + report.Count(requests, "write")
	}
	return "the old build settles on the new one's " + objects + ", and loses nothing"
}

func (j *Judgement) objectsOf(sample recording.Subject, objects state.State) []state.ID {
	return slices.DeleteFunc(objects.IDs(), func(id state.ID) bool { return j.ownerOf(id) != sample })
}

// Describe says what the new build does with a sample on an empty cluster.
func (j *Judgement) Describe(sample recording.Sample) report.Sample {
	described := report.Sample{Subject: string(sample.Subject()), File: sample.File}
	if first := j.firstInstall(true); first.Step != nil {
		described.Children = max(0, len(j.objectsOf(sample.Subject(), first.After))-1)
		described.NoOps = first.NoOps[sample.Subject()]
	}
	return described
}

// firstInstall has no step if the build has made none.
func (j *Judgement) firstInstall(byNew bool) moment {
	for _, run := range j.Recordings {
		if first := run.Steps[0]; first.Name == recording.StepInstall && first.Cast.RunsNew() == byNew {
			return moment{first, run}
		}
	}
	return moment{}
}

// Varying names the fields of which it was only compared that they are there, and when they change.
func (j *Judgement) Varying() []string {
	var names []string
	for at := range j.noise.values {
		isAddress := at.Object.Kind == "Service" && strings.HasPrefix(at.Path.Last(), "clusterIP")
		if !isAddress && !j.isIgnored(at) && j.ownerOf(at.Object) != "" {
			names = append(names, j.shown.field(at))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
