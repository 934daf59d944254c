package study

import (
	"cmp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Row is one trial, with the methods that sum it up.
type Row struct{ report.Trial }

// builderQuestions are about the generator's output, in the order in which a trial reaches them.
var builderQuestions = []report.Question{
	report.AskExit, report.AskBuilders, report.AskCompiles, report.AskAPIVersion,
	report.AskScope, report.AskOnlySet, report.AskAccepted,
}

// projectQuestions are about what the migration does to the project and its importers.
var projectQuestions = []report.Question{report.AskUnchanged, report.AskImporter}

// Answer is what the trial found for a question.
func (r Row) Answer(question report.Question) report.Answer {
	switch question {
	case report.AskExit:
		return report.AnswerOf(r.Exit == 0)
	case report.AskBuilders:
		return r.Builders
	case report.AskCompiles:
		return r.Compiles
	case report.AskAPIVersion:
		return r.APIVersion
	case report.AskScope:
		return r.Scope
	case report.AskOnlySet:
		return r.OnlySet
	case report.AskAccepted:
		return r.Accepted
	case report.AskUnchanged:
		return r.unchanged()
	case report.AskImporter:
		return r.Importer
	}
	return report.Untried
}

// unchanged is yes if every output of controller-gen is the same.
func (r Row) unchanged() report.Answer {
	for _, output := range report.Outputs {
		if answer, applies := r.Same[output]; applies && answer != report.Yes {
			return answer
		}
	}
	return cmp.Or(r.Same[report.OutputCRD], report.Untried) // which every project has
}

// outputs lists those of controller-gen that the project has.
func (r Row) outputs() []report.Output {
	return slices.DeleteFunc(slices.Clone(report.Outputs), func(o report.Output) bool { return r.Same[o] == "" })
}

// FirstProblem is the first thing that went wrong, if anything did.
func (r Row) FirstProblem() (problem string, found bool) {
	for _, question := range slices.Concat(builderQuestions, projectQuestions) {
		if problem, ok := r.Problems[question]; ok {
			return problem, true
		}
	}
	return "", false
}

func (r Row) allYes(questions []report.Question) bool {
	return !slices.ContainsFunc(questions, func(q report.Question) bool { return r.Answer(q) != report.Yes })
}

func (r Row) anyNo(questions []report.Question) bool {
	return slices.ContainsFunc(questions, func(q report.Question) bool { return r.Answer(q) == report.No })
}

// works reports whether the trial gave builders that do their job.
func (r Row) works() bool { return r.allYes(builderQuestions) }

// Flawless reports whether the builders work and nothing breaks, with nothing left untried.
func (r Row) Flawless() bool { return r.works() && r.allYes(projectQuestions) }

// breaks reports whether the trial broke the project or its importers, and breakage says how.
func (r Row) breaks() bool { return r.anyNo(projectQuestions) }

func (r Row) breakage() string {
	return cmp.Or(r.Problems[report.AskUnchanged], r.Problems[report.AskImporter])
}

// worseThan finds the first question about the builders that control answers better than r.
func (r Row) worseThan(control Row) (report.Question, bool) {
	worstFirst := []report.Answer{report.No, report.InPart, report.Yes}
	for _, question := range builderQuestions {
		own := slices.Index(worstFirst, r.Answer(question))
		if own >= 0 && own < slices.Index(worstFirst, control.Answer(question)) {
			return question, true
		}
	}
	return "", false
}
