package report_test

import (
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func TestUnchangedNeedsEveryOutputOfTheProject(t *testing.T) {
	type same = map[report.Output]report.Answer
	for _, c := range []struct {
		same same
		want report.Answer
	}{
		{same{report.OutputCRD: report.Yes}, report.Yes},
		{same{report.OutputCRD: report.Yes, report.OutputWebhook: report.No}, report.No},
		{same{report.OutputCRD: report.Yes, report.OutputRBAC: report.Untried}, report.Untried},
		{nil, report.Untried},
	} {
		if got := (report.Trial{Same: c.same}).Answer(report.AskUnchanged); got != c.want {
			t.Errorf("%v: got %s, want %s", c.same, got, c.want)
		}
	}
}

func TestFailuresOfAGenerator(t *testing.T) {
	s := report.Study{Rows: []report.Trial{
		{Exit: 1},
		{APIVersion: report.No},
		// These do not count.
		{OnlySet: report.InPart},
		{Importer: report.No},
		{Exit: 1, Generator: report.Tool{Name: "other"}},
	}}
	if got := s.FailuresOf(report.Tool{}); got != (report.Failures{Trials: 2, Silent: 1}) {
		t.Errorf("got %+v", got)
	}
}
