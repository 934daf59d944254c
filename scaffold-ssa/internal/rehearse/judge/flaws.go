package judge

import (
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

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
