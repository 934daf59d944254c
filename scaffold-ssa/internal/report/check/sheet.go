package check

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// maxReason is the length at which a reason is cut, since it may quote a long answer from the server.
const maxReason = 700

// Sheet collects the results of the claims about one subject. Each claim starts as skipped, so
// a claim that the code never reaches cannot pass. Goroutines may share a Sheet.
type Sheet struct {
	subject string
	ids     []string

	mutex   sync.Mutex
	results map[string]report.Result
}

func NewSheet(subject string, ids ...string) *Sheet {
	return &Sheet{subject: subject, ids: ids, results: map[string]report.Result{}}
}

// Has reports whether a claim was passed to [NewSheet].
func (s *Sheet) Has(id string) bool { return slices.Contains(s.ids, id) }

// Set records a claim's result, and replaces any earlier one.
func (s *Sheet) Set(id string, status report.Status, reason string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	claim := report.Claim{ID: id, Subject: s.subject}
	s.results[id] = report.Result{Claim: claim, Status: status, Reason: report.Clip(reason, maxReason)}
}

// MarkDecidedByFindings marks a claim's result as decided by findings, which give the details.
func (s *Sheet) MarkDecidedByFindings(id string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.results[id] = s.results[id].By(report.OpenFindings)
}

// Undecidable wraps an error that is not the subject's fault. [Sheet.Record] skips the claim for it.
type Undecidable struct{ Cause error }

func (u Undecidable) Error() string { return u.Cause.Error() }

// Record passes a claim with its evidence if problem is nil. An [Undecidable] skips it, and any other error fails it.
func (s *Sheet) Record(id, evidence string, problem error) {
	switch {
	case problem == nil:
		s.Set(id, report.Passed, evidence)
	case errors.As(problem, &Undecidable{}):
		s.Set(id, report.Skipped, problem.Error())
	default:
		s.Set(id, report.Failed, problem.Error())
	}
}

// Status returns a claim's status so far.
func (s *Sheet) Status(id string) report.Status {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return cmp.Or(s.results[id].Status, report.Skipped)
}

func (s *Sheet) Holds(id string) bool {
	status := s.Status(id)
	return status == report.Passed || status == report.Limited
}

// Results returns all results, sorted by ID. A claim without one is skipped, with whyUndecided as its reason.
func (s *Sheet) Results(whyUndecided string) []report.Result {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	results := slices.Collect(maps.Values(s.results))
	for _, id := range s.ids {
		if _, decided := s.results[id]; !decided {
			claim := report.Claim{ID: id, Subject: s.subject}
			results = append(results, claim.Skipped(report.Clip(whyUndecided, maxReason)))
		}
	}
	slices.SortFunc(results, func(a, b report.Result) int { return cmp.Compare(a.ID, b.ID) })
	return results
}
