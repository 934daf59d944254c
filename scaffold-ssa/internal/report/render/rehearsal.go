package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file renders the parts of a report that only a rehearsal has.

func samplesTitle(r *report.Report) string {
	if r.Server == nil {
		return "Samples"
	}
	return fmt.Sprintf("Samples on the %s API server, Kubernetes %s", r.Server.Backend, r.Server.Version)
}

var sampleHeader = []string{"Sample", "Children", "No-op writes", "Checks"}

func sampleRows(r *report.Report) [][]string {
	var rows [][]string
	for _, sample := range r.Rehearsed.Samples {
		name := sample.Subject
		if sample.File == "" {
			name += " (made up)"
		}
		checks := statusCounts(checksOf(r, sample))
		rows = append(rows, []string{name, strconv.Itoa(sample.Children), strconv.Itoa(sample.NoOps), checks})
	}
	return rows
}

func checksOf(r *report.Report, sample report.Sample) []report.Result {
	return slices.DeleteFunc(slices.Clone(r.Checks), func(c report.Result) bool { return c.Subject != sample.Subject })
}

// rehearsedCount is as in "7 of 9 changed writes ran, 12 of 20 in all".
func rehearsedCount(r *report.Report) string {
	seen := r.Rehearsed
	if r.Against == "" || seen.Unseen == nil { // a report from before the changed writes were counted has no such list
		return fmt.Sprintf("%d of %s ran", seen.WritesRan, report.Count(seen.Writes, "write"))
	}
	changed := report.Count(seen.ChangedWrites, "changed write")
	return fmt.Sprintf("%d of %s ran, %d of %d in all", seen.ChangedWritesRan, changed, seen.WritesRan, seen.Writes)
}

const unseenTitle, diffTitle = "Not seen", "What changes on an empty cluster"

// diffOf lists the differences under the objects that have them. Each line is one of its own, whatever a value holds.
func diffOf(changes []report.Difference) string {
	var text strings.Builder
	for _, group := range groupBy(changes, func(d report.Difference) string { return d.Object + d.When }) {
		text.WriteString(oneLine("@@ "+group[0].Object+", "+group[0].When) + "\n")
		for _, d := range group {
			for _, side := range [][2]string{{"-", d.Old}, {"+", d.New}} {
				switch sign, value := side[0], side[1]; {
				case value == "absent":
				case d.Path == "":
					text.WriteString(sign + " the whole object\n")
				default:
					text.WriteString(oneLine(sign+" "+d.Path+": "+value) + "\n")
				}
			}
		}
	}
	return text.String()
}

const limitsTitle = "Limits of this run"

func (w *textWriter) rehearsal(r *report.Report) {
	w.line(0, r.Project+": "+rehearsedCount(r))
	w.findings(r)
	if len(r.Rehearsed.Changes) > 0 {
		w.title(diffTitle)
		w.block(2, diffOf(r.Rehearsed.Changes))
	}
	w.title(samplesTitle(r))
	w.tableWithHeader(sampleHeader, sampleRows(r))
	w.list(limitsTitle, r.Rehearsed.Limits)
	w.list(unseenTitle, r.Rehearsed.Unseen)
}

func (w *textWriter) list(title string, lines []string) {
	if len(lines) > 0 {
		w.title(title)
	}
	for _, line := range lines {
		w.line(2, line)
	}
}

func diffSection(r *report.Report) section {
	s := section{head: "\n### " + diffTitle + "\n\n", noun: "part of the diff"}
	const perBlock = 50 // so that a comment can drop some
	for changes := range slices.Chunk(r.Rehearsed.Changes, perBlock) {
		s.items = append(s.items, Fence("diff", diffOf(changes)))
	}
	return s
}

// observationLines describes the requests, the cause, and where else that has shown. The finding's message has the
// rest.
func observationLines(o *report.Observation) []string {
	var lines []string
	for _, request := range o.Requests {
		lines = append(lines, "request: "+request.String())
	}
	if o.Cause != "" {
		lines = append(lines, "cause: "+o.Cause)
	}
	var checks, subjects, fields []string
	for _, s := range o.Seen {
		checks, subjects = append(checks, s.Check), append(subjects, s.Subjects...)
		if s.Field != o.Seen[0].Field && s.Field != "" {
			fields = append(fields, s.Field)
		}
	}
	if len(fields) > 0 {
		lines = append(lines, "with the same cause: "+report.ListFirst(distinct(fields), shownPlaces))
	}
	if len(checks) > 0 {
		lines = append(lines, fmt.Sprintf("seen by %s, in %s",
			strings.Join(distinct(checks), ", "), report.ListFirst(distinct(subjects), 3)))
	}
	return lines
}

// distinct keeps the first of each text.
func distinct(texts []string) []string {
	var kept []string
	for _, text := range texts {
		if !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}

const againIntro = "to see it again"

// command returns the command line that shows an entry again, or "".
func (e entry) command() string {
	if e[0].Observed == nil {
		return ""
	}
	return e[0].Observed.Command
}

// rehearsalsLastLine is for a rehearsal in which nothing has failed.
func rehearsalsLastLine(r *report.Report) lastLine {
	seen, ref := r.Rehearsed, report.Clip(r.Against, 40)
	switch {
	case len(seen.Unseen) > 0:
		return lastLine{string(r.Verdict), "nothing failed, but " + report.ListFirst(seen.Unseen, 1), yellow}
	case r.Against == "":
		return lastLine{
			string(r.Verdict), "every write has run; to compare with an earlier build, use --against", green,
		}
	case len(seen.Changes) > 0:
		return lastLine{string(r.Verdict), "the upgrade from " + ref + " does no harm; review what changes", green}
	}
	return lastLine{
		string(r.Verdict), "in all that was rehearsed, the manager does what that of " + ref + " did right", green,
	}
}
