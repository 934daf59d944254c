// Package judge compares the runs of the new build with those of the old one, by the [Criteria] of each check, and
// says what has gone wrong and why. It must not know the server, or any particular check.
//
// It first learns what differs even between two runs of one build (noise.go). Then it pairs each step of the new
// build with the old build's step of the same name, and compares their outcomes (outcomes.go) and the objects that
// they leave (differences.go). Last, it says for each check and sample how far that was tested (coverage.go).
package judge

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Evidence is everything that is judged.
type Evidence struct {
	// Checks has the criteria of each, by its name.
	Checks  map[string]Criteria
	Samples []run.Sample
	Runs    []*run.Run
	// HasOld is false without --against.
	HasOld bool
	// Ignore has fields as findings name them. A * stands for any text.
	Ignore []string
	// Filter knows the values of the Secrets. Controls are runs in which those had other values.
	// Both only decide which words are shown, and never a verdict.
	Filter   *secret.Filter
	Controls []*run.Run
}

// Judgement is what follows from the evidence.
type Judgement struct {
	Evidence
	// Redact must be applied to every text from a run that goes into a finding.
	Redact *Redactor

	// oldSteps has the steps that the old build has played alone, by their names.
	oldSteps map[string][]Step
	outcomes map[*run.Step][]Outcome
	noise    noise
	ignored  []*regexp.Regexp
	findings []Finding
}

// Step is a step with the run that it belongs to.
type Step struct {
	*run.Step
	Run *run.Run
}

func stepsOf(runs ...*run.Run) []Step {
	var steps []Step
	for _, r := range runs {
		for _, step := range r.Steps {
			steps = append(steps, Step{step, r})
		}
	}
	return steps
}

// SoFar lists the steps of the run up to and including this one.
func (s Step) SoFar() []Step { return stepsOf(s.Run)[:slices.Index(s.Run.Steps, s.Step)+1] }

// series names the runs that repeat each other.
type series struct {
	script string
	builds run.Builds
}

// Of judges the evidence so far.
func Of(evidence Evidence) *Judgement {
	j := &Judgement{Evidence: evidence, oldSteps: map[string][]Step{}, outcomes: map[*run.Step][]Outcome{}}
	for _, pattern := range evidence.Ignore {
		expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
		j.ignored = append(j.ignored, regexp.MustCompile("^"+expression+`($|[.\[])`))
	}
	for _, step := range stepsOf(slices.Concat(evidence.Runs, evidence.Controls)...) {
		j.outcomes[step.Step] = j.outcomesOf(step)
	}
	j.Redact = j.newRedactor()

	ofOneBuild := map[string][]Step{}
	for _, step := range stepsOf(evidence.Runs...) {
		if step.Builds == run.OldAlone {
			j.oldSteps[step.Name] = append(j.oldSteps[step.Name], step)
		}
		if (step.Builds == run.OldAlone || !evidence.HasOld) && step.After != nil && !step.SkipsComparison {
			ofOneBuild[step.Name] = append(ofOneBuild[step.Name], step)
		}
	}
	j.noise = learnNoise(ofOneBuild)

	for _, r := range evidence.Runs {
		repeats := slices.DeleteFunc(slices.Clone(evidence.Runs), func(other *run.Run) bool {
			return other.Script != r.Script || other.Builds != r.Builds
		})
		if r.Builds != run.OldAlone && r == repeats[0] {
			j.findings = append(j.findings, j.confirmedIn(repeats)...)
		}
	}
	return j
}

// Fails reports whether the runs of a script with these builds have shown an error, and so are worth repeating.
func (j *Judgement) Fails(script string, builds run.Builds) bool {
	return slices.ContainsFunc(j.findings, func(f Finding) bool {
		return f.series == series{script, builds} && f.Severity == report.Error
	})
}

// Hides reports whether a finding from the runs of a script with these builds has a word hidden.
func (j *Judgement) Hides(script string, builds run.Builds) bool {
	return slices.ContainsFunc(j.findings, func(f Finding) bool {
		return f.series == series{script, builds} &&
			strings.Contains(fmt.Sprint(f.Message, f.Observed.Cause, f.Observed.Requests), secret.Hidden)
	})
}

// confirmedIn returns the findings of runs that repeat each other. An error stands only if each run shows it in the
// same step, since what goes by the clock, such as a job that is due every minute, falls into another step each time.
func (j *Judgement) confirmedIn(runs []*run.Run) []Finding {
	type sighting struct{ key, step string }
	var all []Finding
	runsWith := map[sighting]int{}
	mostRuns := map[string]int{}
	for _, r := range runs {
		findings := j.findingsOf(r)
		isCounted := map[sighting]bool{}
		for _, f := range findings {
			if s := (sighting{f.Key, f.step}); f.Severity == report.Error && !isCounted[s] {
				isCounted[s] = true
				runsWith[s]++
				mostRuns[s.key] = max(mostRuns[s.key], runsWith[s])
			}
		}
		all = append(all, findings...)
	}
	all = worstOfEach(all)
	for i := range all {
		f := &all[i]
		f.series = series{runs[0].Script, runs[0].Builds}
		if seen := mostRuns[f.Key]; f.Severity == report.Error && seen < len(runs) {
			f.Severity = report.Warning
			const format = " (in %d of %d runs of this step, so it may depend on time or chance)"
			f.Message += fmt.Sprintf(format, seen, len(runs))
			f.Fact = report.Digest(f.Rule, "by chance")
		}
	}
	return all
}

func (j *Judgement) findingsOf(r *run.Run) []Finding {
	var findings []Finding
	for _, step := range stepsOf(r) {
		if step.Builds == run.OldAlone {
			continue
		}
		findings = slices.Concat(findings, j.judgeOutcomes(step), ofCheck(step.Check, j.judgeDifferences(step)...))
		for _, name := range j.checksOf(step) {
			if find := j.Checks[name].Findings; find != nil {
				findings = append(findings, ofCheck(name, find(j, step)...)...)
			}
		}
	}
	// A sample that the first build never accepted is skipped, and so has no findings.
	return slices.DeleteFunc(findings, func(f Finding) bool { return j.refusalOf(f.sample) != "" })
}

// checksOf names the checks that judge a step.
func (j *Judgement) checksOf(step Step) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(j.Checks)), func(name string) bool {
		return name != step.Check && !j.Checks[name].JudgesEveryStep
	})
}

// FinishedByOld lists the steps of this name that the old build has played alone, to their end.
func (j *Judgement) FinishedByOld(name string) []Step {
	return slices.DeleteFunc(slices.Clone(j.oldSteps[name]), func(s Step) bool { return s.After == nil })
}

func (j *Judgement) isIgnored(at run.Location) bool {
	field := at.Path.In(at.Object.Kind)
	return slices.ContainsFunc(j.ignored, func(pattern *regexp.Regexp) bool { return pattern.MatchString(field) })
}

// sampleOf returns the sample for which an object was created in any run.
func (j *Judgement) sampleOf(id run.ID) run.Subject {
	for _, r := range j.Runs {
		if sample := r.SampleOf[id]; sample != "" {
			return sample
		}
	}
	return ""
}
