package render

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/study"
)

// shownPerRule is how many warnings or notes of one rule the text format lists.
const shownPerRule = 3

// The terminal's codes for styles.
const (
	bold   = "1"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

// colors has the style of each verdict, status and severity.
var colors = map[string]string{
	"passed": green,
	"failed": red, "error": red,
	"incomplete": yellow, "limited": yellow, "skipped": yellow, "warning": yellow,
	"note": cyan,
}

type textWriter struct {
	strings.Builder
	color bool
}

func (w *textWriter) printf(format string, args ...any) { fmt.Fprintf(&w.Builder, format, args...) }

func (w *textWriter) styled(code, text string) string {
	text = oneLine(text)
	if !w.color || code == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (w *textWriter) colored(word string) string { return w.styled(colors[word], word) }

func (w *textWriter) title(title string) { w.printf("\n%s\n", w.styled(bold, title)) }

func (w *textWriter) line(indent int, text string) {
	w.WriteString(strings.TrimRight(strings.Repeat(" ", indent)+oneLine(text), " ") + "\n")
}

func (w *textWriter) table(rows [][]string) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, "  "+strings.Join(mapCells(row, oneLine), "\t"))
	}
	_ = table.Flush() // a strings.Builder never fails
}

func (w *textWriter) tableWithHeader(header []string, rows [][]string) {
	w.table(append([][]string{header}, rows...))
}

func asText(reports []*report.Report, color bool) string {
	w := &textWriter{color: color}
	for _, r := range reports {
		if r.Study != nil {
			w.study(r)
		} else {
			w.report(r)
		}
	}
	if len(reports) > 1 {
		w.title("Summary")
		w.tableWithHeader(summaryHeader, summaryRows(reports))
	}
	return strings.TrimPrefix(w.String(), "\n")
}

// report ends with the verdict, since the end is what stays on the screen.
func (w *textWriter) report(r *report.Report) {
	w.findings(r)
	w.changes(r)
	w.title(proofTitle(r))
	w.table(kindRows(r))
	if ids := passedOverall(r); ids != "" {
		w.line(2, "also passed: "+ids)
	}
	w.gaps(r)
	if r.Snippet != "" {
		w.title("Use it")
		for line := range strings.Lines(r.Snippet) {
			w.line(2, strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    "))
		}
	}
	w.printf("\n%s: %s: %s\n", oneLine(r.Project), w.colored(string(r.Verdict)), headline(r))
}

func (w *textWriter) changes(r *report.Report) {
	if len(r.Changes) == 0 {
		if title := titlesOf(r).none; title != "" {
			w.title(title)
		}
		return
	}
	w.title(changesTitle(r))
	var rows [][]string
	for _, c := range changesToReview(r) {
		rows = append(rows, []string{c.Action, c.Path, lineCounts(c)})
	}
	w.table(rows)
	w.line(2, changesTotal(r))
}

func (w *textWriter) gaps(r *report.Report) {
	gaps := gapsOf(r)
	if len(gaps) > 0 {
		w.title("Not passed")
	}
	for _, g := range gaps {
		w.printf("  %s: %s\n", w.colored(string(g.status)), oneLine(g.what()))
		w.line(4, g.reason)
	}
}

func (w *textWriter) findings(r *report.Report) {
	if len(r.Findings) > 0 {
		w.title(findingsTitle(r))
	}
	for _, group := range findingGroups(r) {
		shown := group
		if !group[0].IsOpen(report.Error) {
			shown = group[:min(len(group), shownPerRule)]
		}
		for i, f := range shown {
			message := oneLine(f.Message + " [" + f.Rule + "]")
			w.printf("%s: %s: %s\n", oneLine(f.Position.String()), w.colored(standing(f)), message)
			for _, apply := range f.Applies {
				w.line(4, applyLine(apply))
			}
			if isLastWithAdvice(shown, i) {
				w.line(2, advice(f))
			}
		}
		if more := len(group) - len(shown); more > 0 {
			w.line(2, fmt.Sprintf("%d more of [%s]; --format markdown or json lists all", more, group[0].Rule))
		}
	}
}

func (w *textWriter) study(r *report.Report) {
	s := study.Study{Study: r.Study}
	cells := map[report.Answer]string{report.Yes: "yes", report.No: "NO", report.Untried: "-"}
	for _, generator := range s.Generators() {
		w.title(generator.String())
		w.tableWithHeader(matrixTable(s, generator, cells))
		for _, c := range s.Conclusions {
			if c.Generator == generator {
				w.line(2, fmt.Sprintf("%s: %s: %s", c.Edit, c.Result, c.Because))
			}
		}
	}
	if len(s.NextSteps) > 0 {
		w.title("What users do next")
		w.tableWithHeader(nextStepsTable(s))
	}
	w.gaps(r)
	recommended, policy := s.Recommendation()
	w.title("Recommendation")
	w.line(2, recommended)
	w.line(2, policy)
}
