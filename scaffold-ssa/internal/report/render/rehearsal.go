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

func rehearsedCount(r *report.Report) string {
	rehearsed := report.CountIf(r.Rehearsed.Samples, func(sample report.Sample) bool {
		hasRun := func(c report.Result) bool { return c.Status != report.Skipped }
		return slices.ContainsFunc(checksOf(r, sample), hasRun)
	})
	return fmt.Sprintf("%d of %s rehearsed, and %d of %s in the source",
		rehearsed, report.Count(len(r.Rehearsed.Samples), "sample"),
		r.Rehearsed.WritesRan, report.Count(r.Rehearsed.Writes, "write"))
}

const limitsTitle = "Limits of this run"

func (w *textWriter) rehearsal(r *report.Report) {
	w.title(samplesTitle(r))
	w.tableWithHeader(sampleHeader, sampleRows(r))
	w.title(limitsTitle)
	for _, limit := range r.Rehearsed.Limits {
		w.line(2, limit)
	}
}

// observationLines describes the requests and the likely cause. The finding's message has the rest.
func observationLines(o *report.Observation) []string {
	var lines []string
	for _, request := range o.Requests {
		line := fmt.Sprintf("request: %s of %s as %q", request.Verb, request.Object, request.Manager)
		if stack := toStrings(request.Stack, report.Position.String); len(stack) > 0 {
			line += ", at " + strings.Join(stack[:min(len(stack), 3)], " from ")
		}
		lines = append(lines, fmt.Sprintf("%s: %d, %s", line, request.Code, request.Result))
	}
	if o.Cause != "" {
		lines = append(lines, "likely cause: "+o.Cause)
	}
	return lines
}
