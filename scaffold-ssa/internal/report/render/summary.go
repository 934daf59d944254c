package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file words the parts of a report that every format for people shares.

func statusCounts(checks []report.Result) string {
	var counts []string
	for _, status := range []report.Status{report.Failed, report.Passed, report.Limited, report.Skipped} {
		if n := report.CountIf(checks, func(c report.Result) bool { return c.Status == status }); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, status))
		}
	}
	return strings.Join(counts, ", ")
}

const reusedNotice = "These results are reused from an assess of the same inputs; --no-reuse runs the checks again."

func headline(r *report.Report) string {
	covered := provenCount(r, " Kind versions proven")
	if r.Rehearsed != nil {
		covered = rehearsedCount(r)
	}
	if r.Command == report.CommandWrites && r.Writes != nil {
		covered = writeTotals(r.Writes.Totals)
	}
	return covered + "; checks: " + statusCounts(r.Checks)
}

// provenCount counts as proven only the Kinds that are so in full.
func provenCount(r *report.Report, what string) string {
	inPart := report.CountIf(r.Kinds, r.IsProvenInPart)
	served := report.CountIf(r.Kinds, func(k report.Kind) bool { return !k.Unserved })
	text := fmt.Sprintf("%d of %d%s", r.CountProven()-inPart, served, what)
	if inPart > 0 {
		text += fmt.Sprintf(", and %d in part", inPart)
	}
	return text
}

// changeTitles are the headings for a list of changes that were not written, and
// for an empty one. No heading means that there is nothing to say.
type changeTitles struct{ some, none string }

var proposedChanges = changeTitles{some: "Would change (nothing was written)", none: "Nothing to change"}

// titlesByCommand has the reports whose changes are not a proposal.
var titlesByCommand = map[report.Command]changeTitles{
	report.CommandCheck: {some: "Out of date"},
}

func titlesOf(r *report.Report) changeTitles {
	return cmp.Or(titlesByCommand[r.Command], proposedChanges)
}

func changesTitle(r *report.Report) string {
	if r.Written {
		return "Changed"
	}
	return titlesOf(r).some
}

// changesToReview are those that a person must read.
func changesToReview(r *report.Report) []report.Change {
	return slices.DeleteFunc(slices.Clone(r.Changes), func(c report.Change) bool { return c.Generated })
}

func linesToReview(r *report.Report) int {
	lines := 0
	for _, c := range changesToReview(r) {
		lines += c.Added + c.Removed
	}
	return lines
}

func changesTotal(r *report.Report) string {
	toReview := len(changesToReview(r))
	return fmt.Sprintf("%s to review in %s, and %s",
		report.Count(linesToReview(r), "line"),
		report.Count(toReview, "file"),
		report.Count(len(r.Changes)-toReview, "generated file"))
}

func lineCounts(c report.Change) string { return fmt.Sprintf("+%d -%d", c.Added, c.Removed) }

func proofTitle(r *report.Report) string {
	if r.Server == nil {
		return "Kinds (no server was used)"
	}
	return fmt.Sprintf("Kinds on the %s API server, Kubernetes %s", r.Server.Backend, r.Server.Version)
}

func kindRows(r *report.Report) [][]string {
	var rows [][]string
	for _, k := range r.Kinds {
		rows = append(rows, []string{k.Subject(), k.Scope, howFarProven(r, k), share(k.Exercised, k.Fields)})
	}
	return rows
}

func howFarProven(r *report.Report, k report.Kind) string {
	switch {
	case k.Unserved:
		return "not served"
	case !k.Proven:
		return "not proven"
	case r.IsProvenInPart(k):
		return "proven in part"
	}
	return "proven"
}

// share rounds down, so that only all of them is 100%.
func share(part, whole int) string {
	if whole == 0 {
		return "no fields"
	}
	return fmt.Sprintf("%d of %d fields (%d%%)", part, whole, 100*part/whole)
}

// passedOverall names the checks that are not about one Kind, and passed for every subject.
func passedOverall(r *report.Report) string {
	isKind := map[string]bool{}
	for _, k := range r.Kinds {
		isKind[k.Subject()] = true
	}
	passed := map[string]bool{}
	for _, c := range r.Checks {
		if !isKind[c.Subject] {
			passed[c.ID] = true
		}
	}
	for _, c := range r.Checks {
		if c.Status != report.Passed {
			delete(passed, c.ID)
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(passed)), ", ")
}

func toolList(r *report.Report) string {
	var tools []string
	for _, tool := range r.Tools {
		tools = append(tools, tool.String())
	}
	return strings.Join(tools, ", ")
}

var summaryHeader = []string{"Project", "Verdict", "Kind versions proven", "Exercised", "Lines to review", "Breaking"}

func summaryRows(reports []*report.Report) [][]string {
	var rows [][]string
	for _, r := range reports {
		var fields, exercised int
		for _, k := range r.Kinds {
			fields += k.Fields
			exercised += k.Exercised
		}
		rows = append(rows, []string{
			r.Project,
			string(r.Verdict),
			provenCount(r, ""),
			share(exercised, fields),
			strconv.Itoa(linesToReview(r)),
			string(report.AnswerOf(r.Breaking)),
		})
	}
	return rows
}
