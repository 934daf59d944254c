package report

import (
	"cmp"
	"slices"
)

// Verdict sums up the checks and findings. It is incomplete if nothing failed but a check was skipped or limited,
// or, in a rehearsal, if something that has changed was not seen.
type Verdict string

const (
	VerdictPassed     Verdict = "passed"
	VerdictIncomplete Verdict = "incomplete"
	VerdictFailed     Verdict = "failed"
)

// Finish adds the steps' parts to the report, sorts its lists, drops duplicate findings, and sets the verdict.
func (r *Report) Finish(parts ...Part) {
	all := Join(parts...)
	r.SchemaVersion = SchemaVersion
	r.Tools = notNil(r.Tools)
	r.Changes = notNil(r.Changes)
	r.Kinds = notNil(append(r.Kinds, all.Kinds...))
	r.Checks = notNil(append(r.Checks, all.Checks...))
	r.Findings = notNil(append(r.Findings, all.Findings...))
	if seen := r.Rehearsed; seen != nil {
		seen.Samples, seen.Unseen, seen.Limits = notNil(seen.Samples), notNil(seen.Unseen), notNil(seen.Limits)
	}

	// Steps end in any order, and the same input must give the same report.
	slices.SortFunc(r.Kinds, func(a, b Kind) int { return cmp.Compare(a.Subject(), b.Subject()) })
	slices.SortStableFunc(r.Checks, func(a, b Result) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Reason, b.Reason))
	})
	SortFindings(r.Findings)
	r.Findings = slices.CompactFunc(r.Findings, func(a, b Finding) bool { return compareFindings(a, b) == 0 })

	r.Breaking = slices.ContainsFunc(r.Findings, func(f Finding) bool { return RuleNamed(f.Rule).IsBreaking() })
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool { return f.Severity == Off })
	for i, f := range r.Findings {
		r.Findings[i].Fact = FactOf(f)
	}
	for i, k := range r.Kinds {
		hasFailed := func(c Result) bool { return c.Subject == k.Subject() && c.Status == Failed }
		r.Kinds[i].Proven = k.Proven && !slices.ContainsFunc(r.Checks, hasFailed)
	}
	r.Verdict = r.verdict()
}

func (r *Report) verdict() Verdict {
	passed := r.CountChecks(Passed)
	switch {
	case r.CountChecks(Failed) > 0 || r.CountOpen(Error) > 0:
		return VerdictFailed
	case r.Rehearsed != nil && len(r.Rehearsed.Unseen) == 0:
		return VerdictPassed
	case r.Rehearsed == nil && passed > 0 && passed == len(r.Checks):
		return VerdictPassed
	}
	return VerdictIncomplete
}

// OK reports whether the run should exit with status 0.
func (r *Report) OK(strict bool) bool {
	if strict {
		return r.Verdict == VerdictPassed && r.CountOpen(Warning) == 0
	}
	return r.Verdict == VerdictPassed || r.Verdict == VerdictIncomplete
}

func (r *Report) CountChecks(status Status) int {
	return CountIf(r.Checks, func(c Result) bool { return c.Status == status })
}

// CountOpen counts the findings of a severity that are not accepted.
func (r *Report) CountOpen(severity Severity) int {
	return CountIf(r.Findings, func(f Finding) bool { return f.IsOpen(severity) })
}

func (r *Report) CountProven() int {
	return CountIf(r.Kinds, func(k Kind) bool { return k.Proven })
}

// IsProvenInPart reports whether a Kind is proven, but one of its checks was skipped or limited.
// A check that is limited only by findings which the config waives does not count.
func (r *Report) IsProvenInPart(k Kind) bool {
	return k.Proven && slices.ContainsFunc(r.Checks, func(c Result) bool {
		return c.Subject == k.Subject() && c.Status != Passed && c.DecidedBy != WaivedFindings
	})
}

func CountIf[T any](list []T, matches func(T) bool) int {
	n := 0
	for _, item := range list {
		if matches(item) {
			n++
		}
	}
	return n
}

// notNil makes an empty list show as [] in JSON.
func notNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
