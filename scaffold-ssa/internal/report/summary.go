package report

import (
	"fmt"
	"slices"
	"strings"
)

// This file words the parts of a report that every format for people shares.

func (r *Report) headline() string {
	count := r.countChecks()
	var parts []string
	for _, status := range []Status{Failed, Passed, Limited, Skipped} {
		if count[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count[status], status))
		}
	}
	line := fmt.Sprintf("%d of %d Kind versions proven; checks: %s", r.proven(), len(r.Kinds), strings.Join(parts, ", "))
	if r.Breaking {
		line += "; the change is breaking"
	}
	return line
}

func (r *Report) proven() (n int) {
	for _, k := range r.Kinds {
		if k.Proven {
			n++
		}
	}
	return n
}

func (r *Report) changesTitle() string {
	switch {
	case r.Written:
		return "Changed"
	case r.Command == "check":
		return "Out of date"
	}
	return "Would change (nothing was written)"
}

func (r *Report) proofTitle() string {
	if r.Server == nil {
		return "Kinds (no server was used)"
	}
	return fmt.Sprintf("Kinds on the %s API server, Kubernetes %s", r.Server.Backend, r.Server.Version)
}

// reviewable returns the changes that a person must read, and a line that sums up all.
func (r *Report) reviewable() (byHand []Change, total string) {
	for _, c := range r.Changes {
		if !c.Generated {
			byHand = append(byHand, c)
		}
	}
	return byHand, fmt.Sprintf("%s to review in %s, and %s",
		Count(r.linesToReview(), "line"), Count(len(byHand), "file"), Count(len(r.Changes)-len(byHand), "generated file"))
}

func (r *Report) linesToReview() (n int) {
	for _, c := range r.Changes {
		if !c.Generated {
			n += c.Added + c.Removed
		}
	}
	return n
}

func (r *Report) kindRows() [][]string {
	var rows [][]string
	for _, k := range r.Kinds {
		result := "not proven"
		if k.Proven {
			result = "proven"
			if slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Subject == k.Subject() && c.Status != Passed }) {
				result = "proven in part"
			}
		}
		rows = append(rows, []string{k.Subject(), k.Scope, result, share(k.Exercised, k.Fields)})
	}
	return rows
}

// share rounds down, so that only all of them is 100%.
func share(part, whole int) string {
	if whole == 0 {
		return "no fields"
	}
	return fmt.Sprintf("%d of %d fields (%d%%)", part, whole, 100*part/whole)
}

// passedOverall names the passed checks that are not about one Kind.
func (r *Report) passedOverall() string {
	ofKind := map[string]bool{}
	for _, k := range r.Kinds {
		ofKind[k.Subject()] = true
	}
	var ids []string
	for _, c := range r.Checks {
		everywhere := !slices.ContainsFunc(r.Checks, func(o Check) bool { return o.ID == c.ID && o.Status != Passed })
		if !ofKind[c.Subject] && !slices.Contains(ids, c.ID) && everywhere {
			ids = append(ids, c.ID)
		}
	}
	slices.Sort(ids)
	return strings.Join(ids, ", ")
}

// gap is the checks that did not pass for one reason.
type gap struct {
	status        Status
	reason        string
	ids, subjects []string
}

func (g gap) what() string { return strings.Join(g.ids, ", ") + " of " + Some(g.subjects, 3) }

func (r *Report) gaps() []*gap {
	var gaps []*gap
	for _, status := range []Status{Failed, Limited, Skipped} {
		// First the checks of one subject, then the subjects with the same checks.
		var perSubject []*gap
		for _, c := range r.Checks {
			if c.Status != status {
				continue
			}
			i := slices.IndexFunc(perSubject, func(g *gap) bool { return g.subjects[0] == c.Subject && g.reason == c.Reason })
			if i < 0 {
				i, perSubject = len(perSubject), append(perSubject, &gap{status: status, reason: c.Reason, subjects: []string{c.Subject}})
			}
			perSubject[i].ids = append(perSubject[i].ids, c.ID)
		}
		for _, g := range perSubject {
			i := slices.IndexFunc(gaps, func(o *gap) bool { return o.status == status && o.reason == g.reason && slices.Equal(o.ids, g.ids) })
			if i < 0 {
				gaps = append(gaps, g)
			} else {
				gaps[i].subjects = append(gaps[i].subjects, g.subjects...)
			}
		}
	}
	return gaps
}

// findingGroups splits the ordered findings into runs of one rule and standing.
func (r *Report) findingGroups() [][]Finding {
	var groups [][]Finding
	for i, f := range r.Findings {
		if i == 0 || f.Rule != r.Findings[i-1].Rule || f.rank() != r.Findings[i-1].rank() {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], f)
	}
	return groups
}

func (r *Report) findingsTitle() string {
	errs, warnings, notes := r.openFindings(Error), r.openFindings(Warning), r.openFindings(Note)
	title := fmt.Sprintf("Findings: %s, %s, %s", Count(errs, "error"), Count(warnings, "warning"), Count(notes, "note"))
	if accepted := len(r.Findings) - errs - warnings - notes; accepted > 0 {
		title += fmt.Sprintf(", %d accepted", accepted)
	}
	return title
}

func (f Finding) standing() string {
	if f.Accepted != "" {
		return "accepted " + string(f.Severity)
	}
	return string(f.Severity)
}

func (f Finding) advice() string {
	if f.Accepted != "" {
		return "accepted: " + f.Accepted
	}
	return f.Fix
}

func (a Apply) line() string {
	return fmt.Sprintf("%s applies %s under the %s CRD: %s", a.Manager, Clip(strings.Join(strings.Fields(string(a.Object)), " "), 400), a.CRD, a.Result)
}

var summaryHeader = []string{"Project", "Verdict", "Kind versions proven", "Exercised", "Lines to review", "Breaking"}

func summaryRows(reports []*Report) [][]string {
	var rows [][]string
	for _, r := range reports {
		var fields, exercised int
		for _, k := range r.Kinds {
			fields, exercised = fields+k.Fields, exercised+k.Exercised
		}
		rows = append(rows, []string{
			r.Project, string(r.Verdict), fmt.Sprintf("%d of %d", r.proven(), len(r.Kinds)),
			share(exercised, fields), fmt.Sprint(r.linesToReview()), YesNo(r.Breaking),
		})
	}
	return rows
}
