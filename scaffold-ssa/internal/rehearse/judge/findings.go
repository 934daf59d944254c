package judge

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Finding is a finding of the report, with the check and the sample that it counts against.
type Finding struct {
	report.Finding
	// Key is the same for a finding that comes again, in a later step or in another run.
	Key string

	check  string
	sample run.Subject
	// step is the name of the one that showed it, or empty if it counts in any step.
	step   string
	series series
}

// ofCheck counts findings against a check, whose name becomes a part of their keys.
func ofCheck(name string, findings ...Finding) []Finding {
	for i := range findings {
		findings[i].check = name
		findings[i].Key += " " + name
	}
	return findings
}

// worstOfEach keeps one of the findings that repeat each other: the first with the highest severity.
func worstOfEach(findings []Finding) []Finding {
	var kept []Finding
	index := map[string]int{}
	for _, f := range findings {
		i, isKnown := index[f.Key]
		switch {
		case !isKnown:
			index[f.Key] = len(kept)
			kept = append(kept, f)
		case f.Rank() < kept[i].Rank():
			kept[i] = f
		}
	}
	return kept
}

// NewFinding makes a finding about a location, with its value under each build. Its position is the line of
// the first request that the explanation names, or else the sample's file.
func (j *Judgement) NewFinding(
	now Step, sample run.Subject, rule report.Rule, at run.Location, message string, why Explanation,
) Finding {
	shown := j.Redact.Location(at)
	observed := &report.Observation{Object: shown.Object.String(), Path: shown.Path.String(), Cause: why.Cause}
	if now.After != nil && at.Object.Kind != "" {
		observed.New = j.Redact.Value(now.After, at)
		if olds := j.FinishedByOld(now.Name); len(olds) > 0 {
			observed.Old = j.Redact.Value(olds[0].After, at)
		}
	}
	position := j.fileOf(sample)
	for _, request := range slices.Backward(why.Requests) {
		observed.Requests = slices.Insert(observed.Requests, 0, j.describe(request, at))
		// The old build's lines are those of the ref, and mean nothing in the work tree.
		if len(request.Stack) > 0 && now.Builds.RunsNew() {
			position = request.Stack[0]
		}
	}
	// Without the sample's name, the matching children of several samples share a fact, and are shown together.
	role := strings.Replace(shown.Object.Name, now.Run.Samples[sample].Name, "", 1)
	finding := rule.Found(report.Finding{
		Position: position,
		Field:    j.Redact.field(at),
		Message:  message,
		Fix:      why.Fix,
		Fact:     report.Digest(rule.Name, at.Object.Kind, role, why.Cause),
		Observed: observed,
	})
	key := fmt.Sprintf("%s %q %q", rule.Name, sample, at)
	return Finding{Finding: finding, Key: key, sample: sample, step: now.Name}
}

func (j *Judgement) fileOf(subject run.Subject) report.Position {
	for _, sample := range j.Samples {
		if sample.Subject() == subject && !sample.IsGenerated {
			return report.TopOf(sample.File)
		}
	}
	return report.TopOf("go.mod")
}

// describe says what a request has done to a location.
func (j *Judgement) describe(request run.Request, at run.Location) report.Request {
	shown := report.Request{Verb: request.Verb, Code: request.Code, Stack: request.Stack}
	shown.Manager = j.Redact.FieldManager(request.Manager)
	shown.Object = strings.TrimSuffix(j.Redact.ID(request.Object).String()+"/"+request.Subresource, "/")
	switch {
	case request.IsApply:
		shown.Verb = "apply"
	case request.IsHandOver:
		shown.Verb = "hand-over"
	}
	switch {
	case request.Code >= http.StatusBadRequest:
		shown.Result = j.Redact.Message(request.Message, 300)
	case request.Code == http.StatusCreated:
		shown.Result = "made it"
	case request.Verb == "delete":
		shown.Result = "deleted it"
	case hasChanged(request, at.Path):
		shown.Result = "changed the field"
	case !request.HasEffect:
		shown.Result = "changed nothing"
	case len(request.Changed) == 0:
		shown.Result = "changed who holds the fields"
	default:
		shown.Result = "changed other fields"
	}
	return shown
}

// FlawsOfBothBuilds warns of what find sees in a step, if the old build has it too, or if there is no old build.
// A comparison cannot show those. What only the new build has is left to the comparison.
// The format gets the object with its field, and then when it happened.
func (j *Judgement) FlawsOfBothBuilds(now Step, find func(Step) []Difference, format string) []Finding {
	if now.After == nil {
		return nil
	}
	var ofOld []Difference
	for _, old := range j.FinishedByOld(now.Name) {
		ofOld = append(ofOld, find(old)...)
	}
	var findings []Finding
	for _, d := range find(now) {
		if (j.HasOld && !slices.Contains(ofOld, d)) || j.isIgnored(d.Location) || j.noise.comesAndGoes(d.Location) {
			continue
		}
		sample := j.sampleOf(d.Object)
		at := j.Redact.Location(d.Location)
		what := at.Object.String()
		if at.Path != "" {
			what += ": " + at.Path.String()
		}
		message := fmt.Sprintf(format, what, now.When(sample))
		if j.HasOld {
			message += OldIsNoBetter
		}
		why := j.ExplainDifference(now, sample, d)
		if why.Fix == makeItSame {
			why.Fix = "have each reconcile come to the same result, whatever came before it"
		}
		f := j.NewFinding(now, sample, j.Checks[now.Check].Rule, d.Location, message, why)
		f.Severity = report.Warning
		findings = append(findings, f)
	}
	return findings
}
