package report

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// shownPerRule is how many warnings or notes of one rule the text format lists.
const shownPerRule = 3

type textWriter struct {
	strings.Builder
	color bool
}

var colors = map[string]string{
	"passed": "32", "failed": "31", "error": "31", "incomplete": "33", "limited": "33", "skipped": "33", "warning": "33", "note": "36",
}

func (w *textWriter) paint(code, text string) string {
	if text = oneLine(text); !w.color || code == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (w *textWriter) word(word string) string { return w.paint(colors[word], word) }

func (w *textWriter) title(title string) { fmt.Fprintf(&w.Builder, "\n%s\n", w.paint("1", title)) }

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

func mapCells(row []string, f func(string) string) []string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = f(cell)
	}
	return cells
}

func renderText(reports []*Report, color bool) string {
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
		w.table(append([][]string{summaryHeader}, summaryRows(reports)...))
	}
	return strings.TrimPrefix(w.String(), "\n")
}

// report ends with the verdict, since the end is what stays on the screen.
func (w *textWriter) report(r *Report) {
	w.findings(r)
	if byHand, total := r.reviewable(); len(r.Changes) > 0 {
		w.title(r.changesTitle())
		var rows [][]string
		for _, c := range byHand {
			rows = append(rows, []string{c.Action, c.Path, fmt.Sprintf("+%d -%d", c.Added, c.Removed)})
		}
		w.table(rows)
		w.line(2, total)
	} else if r.Command != "check" {
		w.title("Nothing to change")
	}
	w.title(r.proofTitle())
	w.table(r.kindRows())
	if ids := r.passedOverall(); ids != "" {
		w.line(2, "also passed: "+ids)
	}
	w.gaps(r)
	if r.Snippet != "" {
		w.title("Use it")
		for line := range strings.Lines(r.Snippet) {
			w.line(2, strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    "))
		}
	}
	fmt.Fprintf(&w.Builder, "\n%s: %s: %s\n", oneLine(r.Project), w.word(string(r.Verdict)), r.headline())
}

func (w *textWriter) gaps(r *Report) {
	for i, g := range r.gaps() {
		if i == 0 {
			w.title("Not passed")
		}
		fmt.Fprintf(&w.Builder, "  %s: %s\n", w.word(string(g.status)), oneLine(g.what()))
		w.line(4, g.reason)
	}
}

func (w *textWriter) findings(r *Report) {
	if len(r.Findings) > 0 {
		w.title(r.findingsTitle())
	}
	for _, group := range r.findingGroups() {
		shown := group
		if group[0].standing() != string(Error) {
			shown = group[:min(len(group), shownPerRule)]
		}
		for i, f := range shown {
			fmt.Fprintf(&w.Builder, "%s: %s: %s\n", oneLine(f.Position.String()), w.word(f.standing()), oneLine(f.Message+" ["+f.Rule+"]"))
			for _, a := range f.Applies {
				w.line(4, a.line())
			}
			if i == len(shown)-1 || shown[i+1].advice() != f.advice() {
				w.line(2, f.advice())
			}
		}
		if more := len(group) - len(shown); more > 0 {
			w.line(2, fmt.Sprintf("%d more of [%s]; --format markdown or json lists all", more, group[0].Rule))
		}
	}
}
