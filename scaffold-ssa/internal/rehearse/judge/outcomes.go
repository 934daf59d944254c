package judge

import (
	"cmp"
	"maps"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Outcome is how well a build did at one thing in one step, such as the repair of one edited field.
// [Answer.judge] decides what follows from it.
type Outcome struct {
	Question *Question
	Grade    Grade
	Sample   run.Subject
	run.Location
	// Detail is a text from the run that the message will quote, such as an error. It may hold the value of a Secret.
	Detail string
	// At is the line of the project to report, if that is not the line of a request.
	At report.Position
	// Fields are those that the message will name, if the outcome is about a whole object.
	Fields []run.Path
	// Action is the actor's write that it follows up, if there is one.
	Action run.Action
	// Covers is left out of the comparison of the objects. An edit that is not repaired, for example,
	// would otherwise be reported a second time, as a difference.
	Covers run.Location

	check string
}

// Grade is higher for a worse outcome.
type Grade int

const (
	Right Grade = iota
	Partly
	Wrong
)

// Question is what outcomes of one kind answer, such as whether an edit is repaired.
type Question struct {
	Name string
	// Rule replaces that of the check.
	Rule report.Rule
	// HasRightOutcomes says that the check lists right outcomes too, so a missing outcome means "not tested".
	// Otherwise it lists only what went wrong, and a missing outcome in a finished step means "right".
	HasRightOutcomes bool
	// IsAboutManager says that an outcome concerns no field, so the config's ignore does not apply to it.
	IsAboutManager bool
	// CountsInAnyStep confirms an error even if it shows in another step in each run.
	CountsInAnyStep bool
	// IsLasting says that what the old build gets wrong when left alone, it need not show again in each later step.
	IsLasting bool
	// DecidesStep says that if the builds differ in the answer, all else that they do for the sample differs too.
	DecidesStep bool
	// WorseForm is another question. If the old build got that one wrong, it counts as wrong for this one too.
	WorseForm *Question

	// Describe words an outcome that is not right.
	Describe func(Answer) Problem
	// Special may make another finding of an answer, such as a note where the builds differ and nothing is lost.
	Special func(Answer) (Finding, bool)
}

// Answer is an outcome of the build that is judged, with the old build's grade for the same question and location.
type Answer struct {
	*Judgement
	Outcome
	Step Step
	// OldWasAsked is false if there is no old build, or if it never got to this question.
	OldWasAsked bool

	// oldGrades has the grade of each run of the old build that got to this question.
	oldGrades map[*run.Run]Grade
}

// OldWasAlwaysWrong is for a finding about what only the old build did. What that did in some of its runs goes by
// chance, so the new build need not do it.
func (c Answer) OldWasAlwaysWrong() bool {
	return len(c.oldGrades) > 0 && slices.Min(slices.Collect(maps.Values(c.oldGrades))) == Wrong
}

// IsWorse reports whether the old build did better even in its worst run. So a fault that the old build has only now
// and then does not fail the new one.
func (c Answer) IsWorse() bool {
	worst := Right
	for _, grade := range c.oldGrades {
		worst = max(worst, grade)
	}
	return c.OldWasAsked && c.Grade > worst
}

// When completes a sentence about the outcome, as in "after the upgrade".
func (c Answer) When() string { return c.Step.When(c.Sample) }

// Shown is the outcome's location as a report may show it.
func (c Answer) Shown() run.Location { return c.Redact.Location(c.Location) }

// Problem is an outcome in words, and how much it weighs if the old build did no better.
type Problem struct {
	Message string
	Explanation
	// IsUsual drops the finding, since many sound operators have it.
	IsUsual bool
	// FailsAlone makes it an error when there is no old build, and AlwaysFails whatever the old build did.
	FailsAlone, AlwaysFails bool
	// OnlyWarns makes a warning of what would be an error.
	OnlyWarns bool
	// Field is the one that is at fault, if the outcome is about a whole object. Findings about it have the same cause.
	Field run.Path
	// These are as in [Finding].
	IfMeant                                 report.Severity
	IsCertain, ExplainsStep, HoldsAfterDial bool
}

func (j *Judgement) outcomesOf(step Step) []Outcome {
	var all []Outcome
	for _, name := range j.checksOf(step) {
		if find := j.Checks[name].Outcomes; find != nil {
			for _, outcome := range find(step) {
				outcome.check = name
				all = append(all, outcome)
			}
		}
	}
	return all
}

func (j *Judgement) judgeOutcomes(step Step) []Finding {
	var findings []Finding
	for _, outcome := range j.outcomes[step.Step] {
		at := outcome.Location
		if j.noise.comesAndGoes(at) || (!outcome.Question.IsAboutManager && j.IsIgnored(at)) {
			continue
		}
		hasParted := func(old Step) bool { return j.HaveParted(old, step, outcome.Sample) }
		answer := j.answerOf(step, outcome)
		if !outcome.Question.DecidesStep && slices.ContainsFunc(j.oldSteps[step.Name], hasParted) {
			answer.OldWasAsked = false
		}
		if f, ok := answer.judge(); ok {
			findings = append(findings, ofCheck(outcome.check, f)...)
		}
	}
	return findings
}

func (j *Judgement) answerOf(step Step, outcome Outcome) Answer {
	c := Answer{Judgement: j, Outcome: outcome, Step: step, oldGrades: map[*run.Run]Grade{}}
	question := outcome.Question
	olds := j.oldSteps[step.Name]
	if !question.HasRightOutcomes {
		c.OldWasAsked = len(j.FinishedByOld(step.Name)) > 0
	}
	if question.IsLasting {
		olds = slices.Concat(olds, j.oldSteps[run.StepInstall], j.oldSteps[run.StepRestart])
	}
	lookAt := func(olds []Step, isCounterpart func(run.ID) bool) {
		for _, oldStep := range olds {
			for _, old := range j.outcomes[oldStep.Step] {
				isAlike := old.Question == question || old.Question == question.WorseForm
				if isAlike && old.Sample == outcome.Sample && old.Path == outcome.Path && isCounterpart(old.Object) {
					c.OldWasAsked = true
					c.oldGrades[oldStep.Run] = max(c.oldGrades[oldStep.Run], old.Grade)
				}
			}
		}
	}
	lookAt(olds, func(id run.ID) bool { return id == outcome.Object })
	if !c.OldWasAsked && j.HasOld && !j.isMadeBy(false, outcome.Object) {
		// The child may have had another name, and so other steps.
		olds := slices.DeleteFunc(StepsOf(j.Runs...), func(s Step) bool {
			return s.Builds != run.OldAlone || s.Check != step.Check
		})
		lookAt(olds, func(id run.ID) bool { return id.Kind == outcome.Object.Kind && !j.isMadeBy(true, id) })
	}
	return c
}

const notSoWithOld = "; not so with the old build"

// judge makes a finding of an answer. The first line that fits decides:
//
//	the question has a special finding for it            that finding
//	the outcome is right                                  nothing
//	AlwaysFails, or the old build did better              an error
//	IsUsual, or it is the old build after a rollback      nothing
//	FailsAlone, and there is no old build                 an error
//	anything else                                         a warning
func (c Answer) judge() (Finding, bool) {
	if c.Question.Special != nil {
		if special, ok := c.Question.Special(c); ok {
			return special, true
		}
	}
	if c.Grade == Right {
		return Finding{}, false
	}
	problem := c.Question.Describe(c)
	switch {
	case problem.AlwaysFails:
		return c.finding(problem), true
	case c.IsWorse():
		problem.Message += notSoWithOld
		return c.finding(problem), true
	case problem.IsUsual || c.Step.Builds == run.NewThenOld:
		return Finding{}, false
	}
	f := c.finding(problem)
	switch {
	case c.OldWasAsked:
		f.SetOld()
	case c.HasOld || !problem.FailsAlone:
		f.Severity = report.Warning
	}
	return f, true
}

func (c Answer) finding(problem Problem) Finding {
	question, at := c.Question, c.Location
	if question.IsAboutManager {
		at.Path = ""
	}
	rule := cmp.Or(question.Rule, c.Checks[c.check].Rule)
	f := c.NewFinding(c.Step, c.Sample, rule, at, problem.Message, problem.Explanation)
	f.Key += question.Name
	f.IfMeant, f.IsCertain, f.ExplainsStep = problem.IfMeant, problem.IsCertain, problem.ExplainsStep
	f.HoldsAfterDial = problem.HoldsAfterDial
	if problem.OnlyWarns {
		f.Severity = report.Warning
	}
	f.path = cmp.Or(problem.Field, f.path)
	f.countsInAnyStep = question.CountsInAnyStep
	if question.CountsInAnyStep && c.IsWorse() && c.isWrongInAnyOldStep() {
		f.Key += c.Step.Name
		f.isOldElsewhere = true
	}
	if question.IsAboutManager {
		f.Observed.Old, f.Observed.New = "", ""
		f.causes = append(f.causes, c.incidentCause(c.Sample, c.At, cmp.Or(c.Detail, question.Name)))
	}
	if c.At.File != "" && c.Step.Builds.RunsNew() {
		f.Position = c.At
	}
	return f
}

func (c Answer) isWrongInAnyOldStep() bool {
	return slices.ContainsFunc(StepsOf(c.Runs...), func(old Step) bool {
		return old.Builds == run.OldAlone && slices.ContainsFunc(c.outcomes[old.Step], func(o Outcome) bool {
			return o.Question.Rule == c.Question.Rule && o.Location == c.Location && o.Grade == Wrong
		})
	})
}
