package render

import (
	"fmt"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// findingGroups splits the ordered findings into runs of one rule and standing.
func findingGroups(r *report.Report) [][]report.Finding {
	var groups [][]report.Finding
	for i, f := range r.Findings {
		if i == 0 || f.Rule != r.Findings[i-1].Rule || f.Rank() != r.Findings[i-1].Rank() {
			groups = append(groups, nil)
		}
		last := len(groups) - 1
		groups[last] = append(groups[last], f)
	}
	return groups
}

func findingsTitle(r *report.Report) string {
	var counts []string
	accepted := len(r.Findings)
	for _, severity := range []report.Severity{report.Error, report.Warning, report.Note} {
		open := r.CountOpen(severity)
		counts = append(counts, report.Count(open, string(severity)))
		accepted -= open
	}
	if accepted > 0 {
		counts = append(counts, fmt.Sprintf("%d accepted", accepted))
	}
	return "Findings: " + strings.Join(counts, ", ")
}

// standing is a finding's severity, and whether it is accepted.
func standing(f report.Finding) string {
	if f.Accepted != "" {
		return "accepted " + string(f.Severity)
	}
	return string(f.Severity)
}

func advice(f report.Finding) string {
	if f.Accepted != "" {
		return "accepted: " + f.Accepted
	}
	return f.Fix
}

// isLastWithAdvice reports whether group[i] ends a run with the same advice, which is given once.
func isLastWithAdvice(group []report.Finding, i int) bool {
	return i == len(group)-1 || advice(group[i+1]) != advice(group[i])
}

func applyLine(a report.Apply) string {
	object := strings.Join(strings.Fields(string(a.Object)), " ")
	return fmt.Sprintf("%s applies %s under the %s CRD: %s", a.Manager, report.Clip(object, 400), a.CRD, a.Result)
}
