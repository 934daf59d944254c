package render

import (
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// gap is the checks that did not pass for one reason. Without this grouping, a
// missing server would fill the screen with a line for each check of each Kind.
type gap struct {
	status        report.Status
	reason        string
	decidedBy     report.Decider
	ids, subjects []string
}

func (g gap) what() string { return strings.Join(g.ids, ", ") + " of " + report.Some(g.subjects, 3) }

// gapsOf lists the gaps, the worst first. Subjects with the same checks and reason share one.
func gapsOf(r *report.Report) []gap {
	var gaps []gap
	for _, status := range []report.Status{report.Failed, report.Limited, report.Skipped} {
		for _, g := range gapsBySubject(r, status) {
			i := slices.IndexFunc(gaps, func(other gap) bool {
				return other.status == status && other.reason == g.reason &&
					slices.Equal(other.ids, g.ids)
			})
			if i < 0 {
				gaps = append(gaps, g)
			} else {
				gaps[i].subjects = append(gaps[i].subjects, g.subjects...)
			}
		}
	}
	return gaps
}

// gapsBySubject groups the checks that have one status, subject and reason.
func gapsBySubject(r *report.Report, status report.Status) []gap {
	var gaps []gap
	for _, c := range r.Checks {
		if c.Status != status {
			continue
		}
		if status == report.Failed && c.DecidedBy != "" {
			c.Reason = "the findings say why"
		}
		i := slices.IndexFunc(gaps, func(g gap) bool { return g.subjects[0] == c.Subject && g.reason == c.Reason })
		if i < 0 {
			i = len(gaps)
			gaps = append(gaps, gap{status: status, reason: c.Reason, decidedBy: c.DecidedBy})
			gaps[i].subjects = []string{c.Subject}
		}
		gaps[i].ids = append(gaps[i].ids, c.ID)
	}
	return gaps
}
