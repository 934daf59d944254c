package render

import (
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// checkGroup holds checks that did not pass for the same reason. Without this grouping,
// a missing server would fill the screen with a line for each check of each Kind.
type checkGroup struct {
	status        report.Status
	reason        string
	decidedBy     report.Decider
	ids, subjects []string
}

func (g checkGroup) title() string {
	return strings.Join(g.ids, ", ") + " of " + report.ListFirst(g.subjects, 3)
}

// notPassedGroups groups the checks that did not pass, the worst status first.
// Subjects that have the same checks with the same reason share a group.
func notPassedGroups(r *report.Report) []checkGroup {
	var groups []checkGroup
	for _, status := range []report.Status{report.Failed, report.Limited, report.Skipped} {
		for _, g := range groupBySubject(r, status) {
			i := slices.IndexFunc(groups, func(other checkGroup) bool {
				return other.status == status && other.reason == g.reason && slices.Equal(other.ids, g.ids)
			})
			if i < 0 {
				groups = append(groups, g)
			} else {
				groups[i].subjects = append(groups[i].subjects, g.subjects...)
			}
		}
	}
	return groups
}

// groupBySubject groups the checks of one status by subject and reason.
func groupBySubject(r *report.Report, status report.Status) []checkGroup {
	var groups []checkGroup
	for _, c := range r.Checks {
		if c.Status != status {
			continue
		}
		if status == report.Failed && c.DecidedBy != "" {
			c.Reason = "the findings say why"
		}
		i := slices.IndexFunc(groups, func(g checkGroup) bool {
			return g.subjects[0] == c.Subject && g.reason == c.Reason
		})
		if i < 0 {
			i = len(groups)
			groups = append(groups, checkGroup{status: status, reason: c.Reason, decidedBy: c.DecidedBy})
			groups[i].subjects = []string{c.Subject}
		}
		groups[i].ids = append(groups[i].ids, c.ID)
	}
	return groups
}
