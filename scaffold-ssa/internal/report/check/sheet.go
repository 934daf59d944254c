package check

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// maxReason bounds a reason, which may quote a server.
const maxReason = 700

// Sheet holds the claims about one subject while evidence comes in. Each starts
// as skipped, so one that the code never reaches cannot pass. Goroutines may share it.
type Sheet struct {
	subject string
	ids     []string

	mutex   sync.Mutex
	results map[string]report.Result
}

// NewSheet lists the claims that are to be decided.
func NewSheet(subject string, ids ...string) *Sheet {
	return &Sheet{subject: subject, ids: ids, results: map[string]report.Result{}}
}

// Has reports whether a claim is one of those that are to be decided.
func (s *Sheet) Has(id string) bool { return slices.Contains(s.ids, id) }

// Set decides a claim.
func (s *Sheet) Set(id string, status report.Status, reason string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	claim := report.Claim{ID: id, Subject: s.subject}
	s.results[id] = report.Result{Claim: claim, Status: status, Reason: report.Clip(reason, maxReason)}
}

// Explained says that findings give the reason of a claim's result.
func (s *Sheet) Explained(id string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.results[id] = s.results[id].By(report.OpenFindings)
}

// Undecidable is an obstacle that is no fault of the subject. It skips a claim, and does not fail it.
type Undecidable struct{ Cause error }

func (u Undecidable) Error() string { return u.Cause.Error() }

// Record passes a claim on its evidence, unless something has gone wrong.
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

// Status is that of a claim so far.
func (s *Sheet) Status(id string) report.Status {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return cmp.Or(s.results[id].Status, report.Skipped)
}

// Holds reports whether a claim has passed, with or without exceptions.
func (s *Sheet) Holds(id string) bool {
	status := s.Status(id)
	return status == report.Passed || status == report.Limited
}

// Results returns every result. Claims without one are skipped, for this reason.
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
