// Package judge compares the runs of the new build with those of the old one, by the [Criteria] of each check, and
// says what has gone wrong and why. It must not know the server, or any particular check.
//
// It first learns what differs even between two runs of one build (noise.go). Then it pairs each step of the new
// build with the old build's step of the same name, and compares their outcomes (outcomes.go) and the objects that
// they leave (differences.go). It also holds those objects to the ones of a sample that was created with the same
// content (creation.go). What it finds is grouped by cause (causes.go), and stands once chance is ruled out
// (chance.go). Last, it says for each check and sample how far that was tested (coverage.go).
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
	// Checks has the criteria of each, by its name. LeftOut names those that the user has not asked for.
	Checks  map[string]Criteria
	LeftOut []string
	Samples []run.Sample
	Runs    []*run.Run
	// HasOld is false without --against.
	HasOld bool
	// ExpectsChanges says that the builds are meant to differ, so only harm is an error.
	ExpectsChanges bool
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
	// Doubts are the runs that it would take to settle what may still be chance.
	Doubts []Doubt

	// oldSteps has the steps that the old build has played alone, by their names.
	oldSteps map[string][]Step
	// creations has the steps that have created a sample. changes remembers how the builds differ in them.
	creations map[creation][]Step
	changes   map[creation][]Difference
	// leftOvers has the differences from a creation that have been reported.
	leftOvers map[leftOver]bool
	outcomes  map[*run.Step][]Outcome
	noise     noise
	ignored   []*regexp.Regexp
	findings  []Finding
	// pending is nil unless there are runs of both sorts: see dials.go.
	pending *Judgement
}

// Step is a step with the run that it belongs to.
type Step struct {
	*run.Step
	Run *run.Run
	// Number counts the steps before it.
	Number int
}

// StepsOf lists the steps of some runs.
func StepsOf(runs ...*run.Run) []Step {
	var steps []Step
	for _, r := range runs {
		for i, step := range r.Steps {
			steps = append(steps, Step{step, r, i})
		}
	}
	return steps
}

// SoFar lists the steps of the run up to and including this one.
func (s Step) SoFar() []Step { return StepsOf(s.Run)[:s.Number+1] }

// previous returns the step before this one. The first is its own.
func (s Step) previous() Step { return s.SoFar()[max(0, s.Number-1)] }

// contentOf returns what a sample's user has applied last, even if the sample is deleted by now.
func (s Step) contentOf(sample run.Subject) string {
	for i := s.Number; s.Step != nil && i >= 0; i-- {
		if content := s.Run.Steps[i].Contents[sample]; content != "" {
			return content
		}
	}
	return ""
}

// Of judges the evidence so far.
func Of(evidence Evidence) *Judgement {
	ready, pending := evidence, evidence
	ready.Runs = slices.DeleteFunc(slices.Clone(evidence.Runs), func(r *run.Run) bool { return r.HasNoReadyPods })
	pending.Runs = slices.DeleteFunc(slices.Clone(evidence.Runs), func(r *run.Run) bool { return !r.HasNoReadyPods })
	if len(ready.Runs) == 0 || len(pending.Runs) == 0 {
		return judgeAlike(evidence)
	}
	j := judgeAlike(ready)
	j.addRunsWithoutReadyPods(pending)
	return j
}

// judgeAlike takes runs in which Pods were treated alike.
func judgeAlike(evidence Evidence) *Judgement {
	j := &Judgement{
		Evidence:  evidence,
		oldSteps:  map[string][]Step{},
		creations: map[creation][]Step{},
		changes:   map[creation][]Difference{},
		leftOvers: map[leftOver]bool{},
		outcomes:  map[*run.Step][]Outcome{},
	}
	for _, pattern := range evidence.Ignore {
		expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
		j.ignored = append(j.ignored, regexp.MustCompile("^"+expression+`($|[.\[])`))
	}
	for _, step := range StepsOf(slices.Concat(evidence.Runs, evidence.Controls)...) {
		j.outcomes[step.Step] = j.outcomesOf(step)
	}
	j.Redact = j.newRedactor()

	steps := StepsOf(evidence.Runs...)
	ofOneBuild := map[string][]Step{}
	for _, step := range steps {
		if step.Builds == run.OldAlone {
			j.oldSteps[step.Name] = append(j.oldSteps[step.Name], step)
		}
		if (step.Builds == run.OldAlone || !evidence.HasOld) && step.After != nil && !step.SkipsComparison {
			ofOneBuild[step.Name] = append(ofOneBuild[step.Name], step)
		}
		j.noteCreations(step)
	}
	j.noise = learnNoise(ofOneBuild, j.creations)

	var found []Finding
	for _, step := range steps {
		if step.Builds != run.OldAlone {
			found = append(found, j.findingsOf(step)...)
		}
	}
	j.findings, j.Doubts = j.ruleOutChance(found)
	return j
}

// Hides names the last step of a script, with these builds, that a report would show with a word hidden.
func (j *Judgement) Hides(script string, builds run.Builds) (step string, hides bool) {
	last := -1
	for _, group := range groupByCause(j.findings) {
		f := group[0]
		isHidden := strings.Contains(fmt.Sprint(f.Message, f.Observed.Cause, f.Observed.Requests), secret.Hidden)
		// What a report only counts is not worth a second server, and a warning is not worth a long run.
		const quickSteps = 20
		isWorthIt := !f.IsOld() && (f.Severity == report.Error || f.step.Number < quickSteps)
		if isHidden && isWorthIt && f.step.Run.Script == script && f.step.Run.Builds == builds && f.step.Number > last {
			step, last = f.step.Name, f.step.Number
		}
	}
	return step, last >= 0
}

func (j *Judgement) findingsOf(step Step) []Finding {
	findings := j.judgeOutcomes(step)
	findings = append(findings, ofCheck(step.Check, j.judgeRefusals(step)...)...)
	findings = append(findings, ofCheck(step.Check, j.judgeDifferences(step)...)...)
	findings = append(findings, ofCheck(step.Check, j.judgeAgainstCreation(step)...)...)
	for _, name := range j.checksOf(step) {
		if find := j.Checks[name].Findings; find != nil {
			findings = append(findings, ofCheck(name, find(j, step)...)...)
		}
	}
	if step.Builds == run.NewThenOld {
		j.blameRollback(step, findings)
	}
	// A sample that the first build never accepted is skipped, and so has no findings.
	findings = slices.DeleteFunc(findings, func(f Finding) bool {
		return j.refusalOf(f.sample) != "" || j.isAfterDial(f)
	})
	noteConsequences(findings)
	j.noteErrors(step, findings)
	return findings
}

// blameRollback is for the steps in which the old build runs on the new one's objects. Whatever goes wrong in them is
// a fault of the way back. A release that means to change something cannot mend the old build, and gets a warning.
func (j *Judgement) blameRollback(step Step, findings []Finding) {
	i := slices.IndexFunc(step.SoFar(), func(s Step) bool { return s.Builds == run.NewThenOld })
	for k := range findings {
		f := &findings[k]
		f.check = step.Run.Steps[i].Check
		if f.IfMeant == "" && !f.losesData && j.buildsDiffer() {
			f.IfMeant = report.Warning
		}
	}
}

// checksOf names the checks that judge a step.
func (j *Judgement) checksOf(step Step) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(j.Checks)), func(name string) bool {
		return !j.judges(name, step)
	})
}

func (j *Judgement) judges(check string, step Step) bool {
	criteria := j.Checks[check]
	looksAtIt := criteria.JudgesEveryStep || (criteria.AlsoJudges != nil && criteria.AlsoJudges(step))
	return check == step.Check || (looksAtIt && !step.IsTrial)
}

// FinishedByOld lists the steps of this name that the old build has played alone, to their end.
func (j *Judgement) FinishedByOld(name string) []Step {
	return slices.DeleteFunc(slices.Clone(j.oldSteps[name]), func(s Step) bool { return s.After == nil })
}

func (j *Judgement) IsIgnored(at run.Location) bool {
	return slices.ContainsFunc(j.ignored, func(pattern *regexp.Regexp) bool {
		return pattern.MatchString(at.Path.In(at.Object.Kind))
	})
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
