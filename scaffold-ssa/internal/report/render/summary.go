package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file has the wording that the text and Markdown formats share.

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
		covered = totalsLine(r.Writes.Totals)
	}
	return covered + "; checks: " + statusCounts(r.Checks)
}

// provenCount returns "2 of 3" followed by what. Kinds that are proven only in part are counted separately.
func provenCount(r *report.Report, what string) string {
	inPart := report.CountIf(r.Kinds, r.IsProvenInPart)
	served := report.CountIf(r.Kinds, func(k report.Kind) bool { return !k.Unserved })
	text := fmt.Sprintf("%d of %d%s", r.CountProven()-inPart, served, what)
	if inPart > 0 {
		text += fmt.Sprintf(", and %d in part", inPart)
	}
	return text
}

// changesTitle returns the heading for the changed files, or "" if there is nothing to say.
func changesTitle(r *report.Report) string {
	isCheck := r.Command == report.CommandCheck
	switch {
	case len(r.Changes) == 0 && isCheck:
		return ""
	case len(r.Changes) == 0:
		return "Nothing to change"
	case r.Written:
		return "Changed"
	case isCheck:
		return "Out of date"
	}
	return "Would change (nothing was written)"
}

// changesToReview returns the changes to files that are not generated.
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
		rows = append(rows, []string{k.Subject(), k.Scope, proofStatus(r, k), fieldCoverage(k.Exercised, k.Fields)})
	}
	return rows
}

func proofStatus(r *report.Report, k report.Kind) string {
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

// fieldCoverage rounds the percentage down, so that 100% means every field.
func fieldCoverage(part, whole int) string {
	if whole == 0 {
		return "no fields"
	}
	return fmt.Sprintf("%d of %d fields (%d%%)", part, whole, 100*part/whole)
}

// passedOverall names the checks that are not about one Kind, and passed for every subject.
func passedOverall(r *report.Report) string {
	kinds := sets.New(toStrings(r.Kinds, report.Kind.Subject)...)
	overall, notPassed := sets.New[string](), sets.New[string]()
	for _, c := range r.Checks {
		if c.Status != report.Passed {
			notPassed.Insert(c.ID)
		} else if !kinds.Has(c.Subject) {
			overall.Insert(c.ID)
		}
	}
	return strings.Join(sets.List(overall.Difference(notPassed)), ", ")
}

func toolList(r *report.Report) string {
	return strings.Join(toStrings(r.Tools, report.Tool.String), ", ")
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
			fieldCoverage(exercised, fields),
			strconv.Itoa(linesToReview(r)),
			string(report.AnswerOf(r.Breaking)),
		})
	}
	return rows
}
