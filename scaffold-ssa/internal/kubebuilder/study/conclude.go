package study

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Conclude compares each trial with the one of its generator that has every edit.
func Conclude(rows []report.Trial) []report.Conclusion {
	s := Study{&report.Study{Rows: rows}}
	conclusions := []report.Conclusion{}
	for _, row := range rows {
		if !slices.Contains(Edits, row.LeftOut) {
			continue
		}
		result, because := necessity(Row{row}, s.Row(row.Generator, report.Nothing))
		conclusions = append(conclusions, report.Conclusion{
			Generator: row.Generator,
			Edit:      row.LeftOut,
			Result:    result,
			Because:   because,
		})
	}
	return conclusions
}

func necessity(without, control Row) (result report.Necessity, because string) {
	question, isWorse := without.worseThan(control)
	controlProblem, controlFails := control.FirstProblem()
	switch {
	case without.Inapplicable != "":
		return report.DoesNotApply, without.Inapplicable
	case without.breaks() && !control.breaks():
		return report.BreakingEdit, "without it, " + without.breakage()
	case control.breaks() && !without.breaks():
		return report.BreakingEdit, "with it, " + control.breakage()
	case isWorse:
		return report.Necessary, "without it, " + without.Problems[question]
	case without.works():
		return report.NotNecessary, "the builders work without it"
	case without.LeftOut == report.EditDocGo && without.APIVersion == report.Yes && controlFails:
		// The apiVersion is all that doc.go is for, so other faults of the generator do not matter here.
		return report.NotNecessary, "the apiVersion is right without it, and nothing else gets worse"
	case !controlFails:
		return report.Undecided, "no server judged the builders"
	}
	return report.Undecided, "even with every edit, " + controlProblem
}

// BreaksIfLeftOut tells an edit whose absence breaks users from one that breaks them itself.
func (s Study) BreaksIfLeftOut(generator report.Tool, edit report.Edit) bool {
	return s.Conclusion(generator, edit).Result == report.BreakingEdit && s.Row(generator, edit).breaks()
}

// Result is that of the study as a whole: whether the migration holds with every edit made.
func (s Study) Result() report.Result {
	claim := report.Claim{ID: "study", Subject: s.Primary().Name}
	problem, fails := s.control().FirstProblem()
	switch {
	case s.control().Flawless():
		return claim.Passed("with every edit, the builders work and nothing breaks")
	case s.control().OnlySet == report.InPart && !s.control().anyNo(builderQuestions) && !s.control().breaks():
		return claim.Limited("with every edit, " + problem)
	case fails:
		return claim.Failed("with every edit, " + problem)
	}
	return claim.Skipped("with every edit nothing went wrong, but not all could be tried")
}

// NextStepsResult says whether the migration breaks any of the next steps.
func NextStepsResult(claim report.Claim, steps []report.NextStep) report.Result {
	broken := Regressions(steps)
	switch {
	case len(broken) > 0:
		return claim.Failed("works before the migration and fails after it: " + listOrNone(broken))
	case !slices.ContainsFunc(steps, func(step report.NextStep) bool { return step.Before.Works }):
		return claim.Skipped("no command works before the migration either")
	}
	return claim.Passed("every command that works before the migration works after it")
}
