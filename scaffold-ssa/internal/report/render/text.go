package render

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/mitchellh/go-wordwrap"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const (
	// The text format shows at most this many warnings or notes of a rule, and this many other places of an entry.
	shownPerRule = 3
	shownPlaces  = 6
	// Lines are no longer than maxWidth, even on a wider screen.
	minWidth, maxWidth = 40, 100
)

// ANSI codes for text styles.
const (
	bold   = "1"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

// colors maps each status and severity to its style.
var colors = map[string]string{
	"failed": red, "error": red,
	"limited": yellow, "skipped": yellow, "warning": yellow,
	"note": cyan,
}

type textWriter struct {
	strings.Builder
	color bool
	width int
}

func (w *textWriter) printf(format string, args ...any) { fmt.Fprintf(&w.Builder, format, args...) }

func (w *textWriter) styled(code, text string) string {
	text = oneLine(text)
	if !w.color || code == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (w *textWriter) title(title string) { w.printf("\n%s\n", w.styled(bold, title)) }

// wrapped breaks text into indented lines, with a hanging indent for all but the first.
func (w *textWriter) wrapped(indent int, text string) string {
	const hanging = "    "
	margin := strings.Repeat(" ", indent)
	lines := wordwrap.WrapString(oneLine(text), uint(w.width-indent-len(hanging)))
	return strings.TrimRight(margin+strings.ReplaceAll(lines, "\n", "\n"+margin+hanging), " ") + "\n"
}

func (w *textWriter) line(indent int, text string) { w.WriteString(w.wrapped(indent, text)) }

// statusLine writes "<lead><word>: <rest>", where word is a status or a severity and is shown in its color.
func (w *textWriter) statusLine(indent int, lead, word, rest string) {
	plain := word + ":"
	line := w.wrapped(indent, lead+plain+" "+rest)
	w.WriteString(strings.Replace(line, plain, w.styled(colors[word], word)+":", 1))
}

// block writes code without wrapping it, so that it can be pasted.
func (w *textWriter) block(indent int, code string) {
	for line := range strings.Lines(code) {
		line = oneLine(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    "))
		if line != "" {
			line = strings.Repeat(" ", indent) + line
		}
		w.WriteString(line + "\n")
	}
}

func (w *textWriter) table(rows [][]string) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = fmt.Fprintln(table, "  "+strings.Join(toStrings(row, oneLine), "\t"))
	}
	_ = table.Flush() // a strings.Builder never fails
}

func (w *textWriter) tableWithHeader(header []string, rows [][]string) {
	w.table(append([][]string{header}, rows...))
}

func asText(reports []*report.Report, screen Screen) string {
	w := &textWriter{color: screen.Color, width: max(minWidth, min(cmp.Or(screen.Width, maxWidth), maxWidth))}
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

// report writes one report. The verdict comes last, since the end is what stays on the screen.
func (w *textWriter) report(r *report.Report) {
	switch {
	case r.Command == report.CommandWrites && r.Writes != nil:
		w.writeGroups(r)
		w.findings(r)
	case r.Rehearsed != nil:
		w.rehearsal(r)
	default:
		w.findings(r)
		w.proof(r)
	}
	w.notPassed(r)
	if r.Snippet != "" {
		w.title("Use it")
		w.block(2, r.Snippet)
	}
	w.WriteString("\n")
	if r.Reused {
		w.line(0, reusedNotice)
	}
	w.line(0, r.Project+": "+headline(r))
	// This line is never wrapped, so that "tail -1" shows all of it.
	last := lastLineOf(r)
	w.printf("%s: %s\n", w.styled(last.color, last.outcome), oneLine(last.next))
}

func (w *textWriter) proof(r *report.Report) {
	w.changes(r)
	w.title(proofTitle(r))
	w.table(kindRows(r))
	if ids := passedOverall(r); ids != "" {
		w.line(2, "also passed: "+ids)
	}
	if r.Writes != nil {
		w.title(writesTitle)
		w.block(2, totalsLine(r.Writes.Totals))
	}
}

func (w *textWriter) changes(r *report.Report) {
	if title := changesTitle(r); title != "" {
		w.title(title)
	}
	if len(r.Changes) == 0 {
		return
	}
	var rows [][]string
	for _, c := range changesToReview(r) {
		rows = append(rows, []string{c.Action, c.Path, lineCounts(c)})
	}
	w.table(rows)
	w.line(2, changesTotal(r))
}

func (w *textWriter) notPassed(r *report.Report) {
	groups := notPassedGroups(r)
	if len(groups) > 0 {
		w.title("Not passed")
	}
	for _, g := range groups {
		w.statusLine(2, "", string(g.status), g.title())
		w.line(4, g.reason)
	}
}

func (w *textWriter) findings(r *report.Report) {
	entries := shownEntries(r)
	if len(entries) > 0 {
		w.title(findingsTitle(entries))
	}
	for _, group := range byRule(entries) {
		shown := group
		if first := group[0][0]; !first.IsOpen(report.Error) && !isBreaking(first) {
			shown = group[:min(len(group), shownPerRule)]
		}
		for i, e := range shown {
			w.entry(e, showsAdvice(shown, i))
		}
		if more := len(group) - len(shown); more > 0 {
			w.line(2, fmt.Sprintf("%d more of [%s]; --format markdown or json lists all", more, group[0][0].Rule))
		}
	}
	if len(r.Fixed) > 0 {
		w.title("Mended since " + r.Against)
	}
	for _, e := range entriesOf(r.Fixed) {
		w.line(2, fixedLine(e))
	}
	if line := hiddenLine(r); line != "" {
		w.WriteString("\n")
		w.line(0, line)
	}
}

func (w *textWriter) entry(e entry, withAdvice bool) {
	f := e[0]
	w.statusLine(0, f.Position.String()+": ", severityLabel(f), f.Message+" ["+f.Rule+"]")
	if others := e.otherPlaces(); len(others) > 0 {
		w.line(2, "also at "+report.ListFirst(others, shownPlaces))
	}
	for _, line := range e.evidence() {
		w.line(2, line)
	}
	w.block(4, e.witness())
	if withAdvice {
		w.line(2, e.advice())
	}
	if entries := e.acceptEntries(); entries != "" {
		w.line(2, acceptIntro+":")
		w.block(4, entries)
	}
	if command := e.command(); command != "" {
		w.line(2, againIntro+":")
		w.block(4, command)
	}
}

func (w *textWriter) study(r *report.Report) {
	s := r.Study
	cells := map[report.Answer]string{report.Yes: "yes", report.InPart: "in part", report.No: "NO", report.Untried: "-"}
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
		for _, line := range nextStepErrors(s) {
			w.line(2, line)
		}
	}
	w.notPassed(r)
	recommended, policy := recommendation(s)
	w.title("Recommendation")
	w.line(2, recommended)
	w.line(2, policy)
}
