package study

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// conclude compares each trial that leaves out a single edit with its control.
func conclude(s *report.Study) []report.Conclusion {
	conclusions := []report.Conclusion{}
	for _, row := range s.Rows {
		if slices.Contains(report.Edits, row.LeftOut) {
			c := report.Conclusion{Generator: row.Generator, Edit: row.LeftOut}
			c.Result, c.Because = necessity(row, s.Row(row.Generator, report.Nothing))
			conclusions = append(conclusions, c)
		}
	}
	return conclusions
}

func necessity(without, control report.Trial) (result report.Necessity, because string) {
	question, isWorse := firstWorseAnswer(without, control)
	controlProblem, controlFails := control.FirstProblem()
	switch {
	case without.Inapplicable != "":
		return report.DoesNotApply, without.Inapplicable
	case without.Breaks() && !control.Breaks():
		return report.BreakingEdit, "without it, " + without.Breakage()
	case control.Breaks() && !without.Breaks():
		return report.BreakingEdit, "with it, " + control.Breakage()
	case isWorse:
		return report.Necessary, "without it, " + without.Problems[question]
	case without.BuildersWork():
		return report.NotNecessary, "the builders work without it"
	case without.LeftOut == report.EditDocGo && without.APIVersion == report.Yes && controlFails:
		// doc.go only affects the apiVersion, so the generator's other failures do not matter here.
		return report.NotNecessary, "the apiVersion is right without it, and nothing else gets worse"
	case !controlFails:
		return report.Undecided, "no server judged the builders"
	}
	return report.Undecided, "even with every edit, " + controlProblem
}

// firstWorseAnswer finds the first question about the builders that trial answers worse than control.
// Untried is neither better nor worse than any answer.
func firstWorseAnswer(trial, control report.Trial) (report.Question, bool) {
	worstFirst := []report.Answer{report.No, report.InPart, report.Yes}
	for _, question := range report.BuilderQuestions {
		rank := slices.Index(worstFirst, trial.Answer(question))
		if rank >= 0 && rank < slices.Index(worstFirst, control.Answer(question)) {
			return question, true
		}
	}
	return "", false
}

// Result returns the check "study", which passes if the builders work and nothing breaks with every edit made.
func Result(s *report.Study) report.Result {
	claim := report.Claim{ID: "study", Subject: s.Primary().Name}
	control := s.Control()
	problem, fails := control.FirstProblem()
	switch {
	case control.Flawless():
		return claim.Passed("with every edit, the builders work and nothing breaks")
	case control.OnlySet == report.InPart && !control.BuildersFail() && !control.Breaks():
		return claim.Limited("with every edit, " + problem)
	case fails:
		return claim.Failed("with every edit, " + problem)
	}
	return claim.Skipped("with every edit nothing went wrong, but not all could be tried")
}
