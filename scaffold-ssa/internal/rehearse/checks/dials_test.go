package checks

import (
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run/runtest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func TestASampleThatCallsItsPodsIsVariedWithThemOnlyIfTheyLeadToMore(t *testing.T) {
	write := func(object run.ID, call string, turn int) run.Request {
		return run.Request{Object: object, Point: run.Point{Sample: subject, Call: call, Turn: turn}}
	}
	first, status := write(runtest.Child, "a", 0), write(runtest.Child, "b", 1)
	status.Subresource = "status"
	for name, c := range map[string]struct {
		next  run.Request
		gains bool
	}{
		"the same write again": {write(runtest.Child, "a", 1), false},
		"a status":             {status, false},
		"a new write":          {write(runtest.Child, "b", 1), true},
		"a Job":                {write(run.ID{Group: "batch", Kind: "Job"}, "b", 0), true},
	} {
		install := &run.Step{Requests: []run.Request{first, c.next}}
		install.Dials = map[run.Subject]report.Position{subject: {}}
		if gainingNothing(install).Has(subject) == c.gains {
			t.Errorf("with %s, it gains: %v", name, !c.gains)
		}
	}
}
