package judge

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
)

// theManager is the subject of what belongs to no sample.
const theManager = "the manager"

// Results is what a report takes from a judgement.
type Results struct {
	// Part has the result of each check for each sample, and one finding for each cause.
	report.Part
	// Ungrouped has every finding by itself, as the config's accept entries see them.
	Ungrouped []report.Finding
	// Changes is the diff to review, if changes are expected.
	Changes []report.Difference
	// FailsOnlyOnChanges says that there are errors, and that there would be none if changes were expected.
	FailsOnlyOnChanges bool
}

// Command returns the command line that plays a step again for one sample, which may be empty.
type Command func(step Step, sample run.Subject, needsVariations bool) string

// Results applies the config. again may be nil.
func (j *Judgement) Results(settings config.Config, again Command) Results {
	var results Results
	findings := j.withChangesExpected(&results)
	results.Checks = j.checkResults(findings, settings)
	for i := range findings {
		findings[i].Finding = settings.Apply([]report.Finding{findings[i].Finding})[0]
		results.Ungrouped = append(results.Ungrouped, findings[i].Finding)
	}
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.Severity == report.Off })
	for _, group := range groupByCause(findings) {
		f := j.merged(group)
		if root := group[0]; again != nil {
			f.Observed.Command = again(root.step, root.sample, root.isInVariation)
		}
		results.Findings = append(results.Findings, f)
	}
	isError := func(f Finding) bool { return f.IsOpen(report.Error) }
	results.FailsOnlyOnChanges = slices.ContainsFunc(findings, isError) &&
		!slices.ContainsFunc(findings, func(f Finding) bool { return isError(f) && f.IfMeant == "" })
	return results
}

// withChangesExpected moves what is meant from the findings to the diff, or lowers its severity.
func (j *Judgement) withChangesExpected(results *Results) []Finding {
	var findings []Finding
	isListed := map[string]bool{}
	for _, f := range j.findings {
		switch key := fieldCause(f.role, f.path); {
		case !j.isOnlyListed(f):
			findings = append(findings, f)
		case f.isOfCreation && !isListed[key]:
			isListed[key] = true
			o, when := f.Observed, f.step.When(f.sample)
			results.Changes = append(results.Changes,
				report.Difference{Object: o.Object, Path: o.Path, Old: o.Old, New: o.New, When: when})
		case !f.isOfCreation && f.IfMeant != report.Off:
			f.Severity, f.Fix = f.IfMeant, TellUsers
			findings = append(findings, f)
		}
	}
	return findings
}

func (j *Judgement) checkResults(all []Finding, settings config.Config) []report.Result {
	findings := map[report.Claim][]report.Finding{}
	for _, f := range all {
		claim := report.Claim{ID: f.check, Subject: string(f.sample)}
		// A report only counts what the old build has too, so the reason must not quote it.
		if f.IsOld() {
			f.Message = "what the old build gets wrong too"
		}
		findings[claim] = append(findings[claim], f.Finding)
	}
	var results []report.Result
	for _, id := range slices.Sorted(maps.Keys(j.Checks)) {
		if own := findings[report.Claim{ID: id}]; len(own) > 0 {
			claim := report.Claim{ID: id, Subject: theManager}
			results = append(results,
				check.Judge(claim, "nothing is lost in what it does for no sample", own, settings).Checks...)
		}
		for _, sample := range j.Samples {
			claim := report.Claim{ID: id, Subject: string(sample.Subject())}
			cover := j.coverageOf(id, sample.Subject())
			result := check.Judge(claim, cover.evidence, findings[claim], settings).Checks[0]
			switch {
			case result.Status == report.Failed:
			case cover.skip != "":
				result = claim.Skipped(cover.skip)
			case cover.gap != "" && result.DecidedBy != report.OpenFindings:
				result = claim.Limited("holds as far as it was tried, but " + cover.gap)
			}
			results = append(results, result)
		}
	}
	return results
}

// merged returns the root of a group, with all the places where its cause has shown.
func (j *Judgement) merged(group []Finding) report.Finding {
	root := group[0].Finding
	root.Observed = new(*root.Observed)
	root.Fact = report.Digest(root.Rule, root.Field, root.Position.String(), root.Message)
	if j.HasOld && root.New == nil {
		root.New = new(true)
	}
	seen := &root.Observed.Seen
	for _, f := range group {
		sighting := report.Sighting{
			Check: f.check, Rule: f.Rule, Severity: f.Severity, File: f.File, Field: f.Field, Change: f.Change,
		}
		i := slices.IndexFunc(*seen, func(s report.Sighting) bool {
			s.Subjects = nil
			return reflect.DeepEqual(s, sighting)
		})
		if i < 0 {
			i, *seen = len(*seen), append(*seen, sighting)
		}
		if subject := cmp.Or(string(f.sample), theManager); !slices.Contains((*seen)[i].Subjects, subject) {
			(*seen)[i].Subjects = append((*seen)[i].Subjects, subject)
		}
	}
	return root
}

// Describe says what the new build does with a sample on an empty cluster.
func (j *Judgement) Describe(sample run.Sample) report.Sample {
	described := report.Sample{Subject: string(sample.Subject()), File: sample.File}
	if first := j.firstInstall(true); first.Step != nil {
		described.Children = max(0, len(objectsOf(sample.Subject(), first))-1)
		described.NoOps = first.NoOps[sample.Subject()]
	}
	return described
}

// firstInstall returns the first install by the new build or by the old one. It is zero if there was none.
func (j *Judgement) firstInstall(byNew bool) Step {
	for _, r := range j.Runs {
		if first := r.Steps[0]; first.Name == run.StepInstall && first.Builds.RunsNew() == byNew {
			return Step{first, r, 0}
		}
	}
	return Step{}
}

// Varying names the fields whose values differ from run to run, and so were not compared.
func (j *Judgement) Varying() []string {
	var names []string
	for at := range j.noise.values {
		if !j.IsIgnored(at) && j.sampleOf(at.Object) != "" {
			names = append(names, j.Redact.field(at))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
