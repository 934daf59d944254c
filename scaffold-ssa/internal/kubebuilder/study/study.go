// Package study says what follows from a study's trials: which edits are
// necessary, and the answers to Kubebuilder's questions a) to f). It reads saved
// results as well as fresh ones, so it must not know how a trial is run (package
// trial does that), or in which format its words are shown.
package study

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Edits lists the single edits that a trial can leave out.
var Edits = []report.Edit{
	report.EditDocGo, report.EditRename, report.EditAlias, report.EditGenclient, report.EditScope, report.EditMapping,
}

// Study is a study's results, with the methods that interpret them.
type Study struct{ *report.Study }

// Generators lists them as they were tried: applyconfiguration-gen, and then
// controller-gen from the newest to the oldest.
func (s Study) Generators() []report.Tool {
	var tools []report.Tool
	for _, row := range s.Rows {
		if !slices.Contains(tools, row.Generator) {
			tools = append(tools, row.Generator)
		}
	}
	return tools
}

// Primary is the generator that Kubebuilder's question is about.
func (s Study) Primary() report.Tool {
	if len(s.Rows) == 0 {
		return report.Tool{}
	}
	return s.Rows[0].Generator
}

// Row finds a trial. For one that did not run, it has no answers.
func (s Study) Row(generator report.Tool, leftOut report.Edit) Row {
	for _, row := range s.Rows {
		if row.Generator == generator && row.LeftOut == leftOut {
			return Row{row}
		}
	}
	return Row{}
}

// control is the primary generator's trial with every edit made.
func (s Study) control() Row { return s.Row(s.Primary(), report.Nothing) }

// Conclusion finds what was concluded about an edit.
func (s Study) Conclusion(generator report.Tool, edit report.Edit) report.Conclusion {
	for _, c := range s.Conclusions {
		if c.Generator == generator && c.Edit == edit {
			return c
		}
	}
	return report.Conclusion{Result: "not tried"}
}

// Faults counts the trials of a generator whose builders were wrong or missing, and those in which it still exited 0.
type Faults struct{ Trials, Silent int }

// FaultsOf counts them for one generator.
func (s Study) FaultsOf(generator report.Tool) Faults {
	var faults Faults
	for _, trial := range s.Rows {
		row := Row{trial}
		if row.Generator != generator || row.Inapplicable != "" || !row.anyNo(builderQuestions) {
			continue
		}
		faults.Trials++
		if row.Exit == 0 {
			faults.Silent++
		}
	}
	return faults
}

// Regressions lists the next steps that the migration breaks. What failed before is not its doing.
func Regressions(steps []report.NextStep) []report.Task {
	var tasks []report.Task
	for _, step := range steps {
		if step.Before.Works && !step.After.Works {
			tasks = append(tasks, step.Name)
		}
	}
	return tasks
}
