package render

import (
	"strconv"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// matrixColumns are the columns after "Left out" and "Exit".
var matrixColumns = []struct {
	title    string
	question report.Question
}{
	{"Builders", report.AskBuilders},
	{"Compiles", report.AskCompiles},
	{"apiVersion", report.AskAPIVersion},
	{"Scope", report.AskScope},
	{"Only set fields", report.AskOnlySet},
	{"Stored as sent", report.AskAccepted},
	{"controller-gen output same", report.AskUnchanged},
	{"Importer compiles", report.AskImporter},
}

// matrixTable returns a table with a row for each trial of a generator. cells gives the text for each answer.
func matrixTable(s *report.Study, generator report.Tool, cells map[report.Answer]string) ([]string, [][]string) {
	header := []string{"Left out", "Exit"}
	for _, column := range matrixColumns {
		header = append(header, column.title)
	}
	var rows [][]string
	for _, trial := range s.Rows {
		if trial.Generator == generator {
			rows = append(rows, matrixRow(trial, cells))
		}
	}
	return header, rows
}

func matrixRow(trial report.Trial, cells map[report.Answer]string) []string {
	exit := strconv.Itoa(trial.Exit)
	if trial.Inapplicable != "" {
		exit = "n/a"
	}
	row := []string{string(trial.LeftOut), exit}
	for _, column := range matrixColumns {
		answer := trial.EffectiveAnswer(column.question)
		cell := cells[answer]
		if column.question == report.AskAPIVersion && answer == report.No && len(trial.APIVersions) > 0 {
			cell += " " + trial.APIVersions[0] // the wrong ones come first
		}
		row = append(row, cell)
	}
	return row
}

// conclusionTable returns a table with a row for each edit, and a column for the two generators that got every trial.
func conclusionTable(s *report.Study) (header []string, rows [][]string) {
	generators := s.Generators()
	generators = generators[:min(2, len(generators))]
	header = append([]string{"Edit"}, toStrings(generators, report.Tool.String)...)
	for _, edit := range report.Edits {
		row := []string{string(edit)}
		for _, generator := range generators {
			cell := string(s.Conclusion(generator, edit).Result)
			if s.BreaksIfLeftOut(generator, edit) {
				cell += " if left out"
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return header, rows
}

func nextStepsTable(s *report.Study) (header []string, rows [][]string) {
	for _, step := range s.NextSteps {
		builder := "–"
		if step.After.Works && step.Name != report.AddWebhook { // a webhook adds no Kind
			builder = string(report.AnswerOf(step.After.Builder))
		}
		rows = append(rows, []string{string(step.Name), attemptCell(step.Before), attemptCell(step.After), builder})
	}
	return []string{"Command", "Before", "After", "Builder after"}, rows
}

func attemptCell(attempt report.Attempt) string {
	if attempt.Works {
		return "works"
	}
	return "fails"
}

// nextStepErrors returns the error message of each next step that fails.
func nextStepErrors(s *report.Study) []string {
	var lines []string
	for _, step := range s.NextSteps {
		switch {
		case !step.After.Works:
			lines = append(lines, string(step.Name)+": "+step.After.Detail)
		case !step.Before.Works:
			lines = append(lines, string(step.Name)+", before the migration: "+step.Before.Detail)
		}
	}
	return lines
}

var markdownCells = map[report.Answer]string{
	report.Yes: "✅", report.InPart: "in part", report.No: "❌", report.Untried: "–",
}

// Matrix returns the Markdown table of one generator's trials.
func Matrix(s *report.Study, generator report.Tool) string {
	return Table(matrixTable(s, generator, markdownCells))
}
