package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file renders the part of a report that lists the calls which write to a cluster.

func totalsLine(t report.WriteTotals) string {
	text := fmt.Sprintf("%s: %d to convert, %d to convert and rehearse, %d to leave alone",
		report.Count(t.Convert+t.Rehearse+t.Leave, "write"), t.Convert, t.Rehearse, t.Leave)
	var among []string
	if t.Applies > 0 {
		among = append(among, fmt.Sprintf("%d converted", t.Applies))
	}
	if t.Unresolved > 0 {
		among = append(among, fmt.Sprintf("%d unresolved", t.Unresolved))
	}
	if len(among) > 0 {
		text += " (" + strings.Join(among, ", ") + ")"
	}
	if t.Deletes > 0 {
		text += "; " + report.Count(t.Deletes, "delete")
	}
	return text
}

const writesTitle = "Controllers (scaffold-ssa writes lists the calls)"

// groupDetails returns the lines below a group's title.
func groupDetails(g report.WriteGroup) []string {
	var lines []string
	add := func(lead string, items []string) {
		if len(items) > 0 {
			lines = append(lines, lead+strings.Join(items, ", "))
		}
	}
	add("old manager: ", toStrings(g.OldManagers, strconv.Quote))
	if g.Verdict != report.LeaveAlone {
		add("hand over: ", g.Paths)
		if unknown := g.UnknownPaths; unknown != nil {
			lines = append(lines, "the source does not show all fields to hand over: "+unknown.Reason)
			add("an incomplete list of them: ", unknown.Seen)
		}
		add("hand over your own entries, which the source does not show, of: ", g.OpenPaths)
		add("set only on creation: ", g.CreatePaths)
	}
	for _, marker := range report.RBACMarkers(g.Lacks) {
		lines = append(lines, "an apply would need: "+marker)
	}
	return lines
}

func callLine(call report.Write) string {
	return call.Position.String() + ": " + call.Call + " in " + call.In
}

func (w *textWriter) writeGroups(r *report.Report) {
	for _, g := range r.Writes.Groups {
		w.title(g.Subject() + ": " + g.Verdict.Words())
		for _, line := range groupDetails(g) {
			// An RBAC marker must not be wrapped, so that it can be pasted.
			if strings.Contains(line, "// +") {
				w.block(2, line)
			} else {
				w.line(2, line)
			}
		}
		for _, calls := range groupBy(g.Calls, func(call report.Write) string { return call.Reason }) {
			for _, call := range calls {
				w.block(2, callLine(call))
			}
			w.line(4, calls[0].Verdict.Words()+": "+calls[0].Reason)
		}
	}
}

func writesSections(r *report.Report) []section {
	if r.Command != report.CommandWrites {
		line := "\n### " + writesTitle + "\n\n" + totalsLine(r.Writes.Totals) + ".\n"
		return []section{{noun: "count", items: []string{line}}}
	}
	var sections []section
	for _, g := range r.Writes.Groups {
		title := "### " + Escape(g.Subject()) + ": " + g.Verdict.Words() + "\n"
		for _, line := range groupDetails(g) {
			title += "\n- " + Escape(line)
		}
		var rows [][]string
		for _, call := range g.Calls {
			rows = append(rows, []string{callLine(call), call.Verdict.Words(), call.Reason})
		}
		header := []string{"Call", "Verdict", "Reason"}
		sections = append(sections, tableSection(strings.TrimSuffix(title, "\n"), "call", header, rows))
	}
	return sections
}

// addWrites adds a note for each call. A call that is in several groups gets a note for each.
func (w *sarifWriter) addWrites(writes *report.Writes) {
	for _, g := range writes.Groups {
		for _, call := range g.Calls {
			f := report.Finding{Rule: "write-" + string(call.Verdict), Severity: report.Note, Position: call.Position}
			f.Field = g.Subject() + " " + call.In
			f.Message = fmt.Sprintf("%s writes %s; %s: %s", call.Call, g.Subject(), call.Verdict.Words(), call.Reason)
			w.add(f, "A call that writes to the cluster: "+call.Verdict.Words()+".", manual+"writes.md")
		}
	}
}
