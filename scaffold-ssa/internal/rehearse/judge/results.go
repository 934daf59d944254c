package judge

import (
	"maps"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
)

// theManager is the subject of what belongs to no sample.
const theManager = "the manager"

// Results returns the result of each check for each sample, with the findings.
func (j *Judgement) Results(settings config.Config) report.Part {
	findings := map[report.Claim][]report.Finding{}
	for _, f := range worstOfEach(j.findings) {
		claim := report.Claim{ID: f.check, Subject: string(f.sample)}
		findings[claim] = append(findings[claim], f.Finding)
	}
	var parts []report.Part
	for _, id := range slices.Sorted(maps.Keys(j.Checks)) {
		if own := findings[report.Claim{ID: id}]; len(own) > 0 {
			claim := report.Claim{ID: id, Subject: theManager}
			parts = append(parts, check.Judge(claim, "nothing is lost in what it does for no sample", own, settings))
		}
		for _, sample := range j.Samples {
			claim := report.Claim{ID: id, Subject: string(sample.Subject())}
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

func (j *Judgement) countObjects(sample run.Subject, objects run.State) int {
	return report.CountIf(objects.IDs(), func(id run.ID) bool { return j.sampleOf(id) == sample })
}

// Describe says what the new build does with a sample on an empty cluster.
func (j *Judgement) Describe(sample run.Sample) report.Sample {
	described := report.Sample{Subject: string(sample.Subject()), File: sample.File}
	if first := j.firstInstall(true); first.Step != nil {
		described.Children = max(0, j.countObjects(sample.Subject(), first.After)-1)
		described.NoOps = first.NoOps[sample.Subject()]
	}
	return described
}

// firstInstall returns the first install by the new build or by the old one. It is zero if there was none.
func (j *Judgement) firstInstall(byNew bool) Step {
	for _, r := range j.Runs {
		if first := r.Steps[0]; first.Name == run.StepInstall && first.Builds.RunsNew() == byNew {
			return Step{first, r}
		}
	}
	return Step{}
}

// Varying names the fields whose values differ from run to run, and so were not compared.
func (j *Judgement) Varying() []string {
	var names []string
	for at := range j.noise.values {
		isAddress := at.Object.Kind == "Service" && strings.HasPrefix(at.Path.Last(), "clusterIP")
		if !isAddress && !j.isIgnored(at) && j.sampleOf(at.Object) != "" {
			names = append(names, j.Redact.field(at))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
