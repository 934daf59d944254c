package judge

import (
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Finding is a finding of the report, with the check and the sample that it counts against.
type Finding struct {
	report.Finding
	// Key is the same for a finding that comes again, in a later step or in another run.
	Key string
	// IfMeant is the severity that an error gets with --expect-changes. It is empty for harm, which stays an error.
	IfMeant report.Severity
	// IsCertain says that chance has no part in it, so no run is repeated for it.
	IsCertain bool
	// ExplainsStep says that it has kept the manager from its work, which explains the sample's other findings in the
	// step.
	ExplainsStep bool
	// HoldsAfterDial says that no Pod which fails to answer is an excuse for it.
	HoldsAfterDial bool

	check  string
	sample run.Subject
	// step is the one that showed it. reference is the creation that it was held to, if it was.
	step, reference Step
	// role and path name its field, as causes.go needs it. isWholeObject marks an object that is missing or extra.
	role          string
	path          run.Path
	isWholeObject bool
	causes        []string
	isConsequence bool

	countsInAnyStep, isUnsettled, isInVariation bool
	// isOldElsewhere marks a loop or a crash that the old build has too, in another step. Its key is for one step.
	isOldElsewhere bool
	// mayBeChance marks a note that has to come again, as an error has.
	mayBeChance bool
	// isOfCreation marks a difference on an empty cluster.
	isOfCreation, losesData bool
}

// SetOld is for what the old build gets wrong too. That is no error, and a report only counts it.
func (f *Finding) SetOld() {
	f.Message += "; the old build is no better"
	f.New = new(false)
	if f.Severity == report.Error {
		f.Severity = report.Warning
	}
}

// ofCheck counts findings against a check, whose name becomes a part of their keys.
func ofCheck(name string, findings ...Finding) []Finding {
	for i := range findings {
		findings[i].check = name
		findings[i].Key += " " + name
	}
	return findings
}

// worstOfEach keeps one of the findings that repeat each other: the one that would be the root of their group.
func worstOfEach(findings []Finding) []Finding {
	var kept []Finding
	index := map[string]int{}
	for _, f := range findings {
		i, isKnown := index[f.Key]
		switch {
		case !isKnown:
			index[f.Key] = len(kept)
			kept = append(kept, f)
		case compareAsRoots(f, kept[i]) < 0:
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
		_, observed.New = j.Redact.Values(nil, now.After, at)
		if olds := j.FinishedByOld(now.Name); len(olds) > 0 {
			observed.Old, observed.New = j.Redact.Values(olds[0].After, now.After, at)
		}
	}
	position := j.fileOf(sample)
	for _, request := range slices.Backward(why.Requests) {
		observed.Requests = slices.Insert(observed.Requests, 0, j.Redact.Request(request, at))
		// The old build's lines are those of the ref, and mean nothing in the work tree.
		if len(request.Stack) > 0 && now.Builds.RunsNew() {
			position = request.Stack[0]
		}
	}
	finding := rule.Found(report.Finding{
		Position: position,
		Field:    j.Redact.field(at),
		Message:  message,
		Fix:      why.Fix,
		Observed: observed,
	})
	return Finding{
		Finding: finding,
		Key:     fmt.Sprintf("%s %q %q", rule.Name, sample, at),
		sample:  sample,
		step:    now,
		role:    j.role(at.Object),
		path:    at.Path,
		causes:  j.causesOf(why, sample, at),

		isInVariation: now.contentOf(sample) != j.firstInstall(true).contentOf(sample),
	}
}

func (j *Judgement) fileOf(subject run.Subject) report.Position {
	for _, sample := range j.Samples {
		if sample.Subject() == subject && !sample.IsGenerated {
			return report.TopOf(sample.File)
		}
	}
	return report.TopOf("go.mod")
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
		if (j.HasOld && !slices.Contains(ofOld, d)) || j.IsIgnored(d.Location) || j.noise.comesAndGoes(d.Location) {
			continue
		}
		sample := j.sampleOf(d.Object)
		at := j.Redact.Location(d.Location)
		what := at.Object.String()
		if at.Path != "" {
			what += ": " + at.Path.String()
		}
		message := fmt.Sprintf(format, what, now.When(sample))
		why := j.ExplainDifference(now, sample, d)
		if why.Fix == makeItSame {
			why.Fix = "have each reconcile come to the same result, whatever came before it"
		}
		f := j.NewFinding(now, sample, j.Checks[now.Check].Rule, d.Location, message, why)
		f.Severity = report.Warning
		if j.HasOld {
			f.SetOld()
		}
		findings = append(findings, f)
	}
	return findings
}
