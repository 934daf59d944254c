package report_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	breaks = report.Define(report.Rule{Name: "breaks", Topic: report.BreakingChanges, Severity: report.Error})
	warns  = report.Define(report.Rule{Name: "warns", Topic: report.APITypes, Severity: report.Warning})
	notes  = report.Define(report.Rule{Name: "notes", Topic: report.APITypes, Severity: report.Note})
	ranked = report.Define(report.Rule{Name: "ranked", Topic: report.APITypes, Severity: report.Note, Rank: 1})
)

func TestVerdict(t *testing.T) {
	withStatus := func(status report.Status) report.Part {
		return report.PartOf(report.Result{Status: report.Passed}, report.Result{Status: status})
	}
	withFinding := func(f report.Finding) report.Part {
		return report.Join(withStatus(report.Passed), report.Part{Findings: []report.Finding{f}})
	}
	accepted := breaks.Found(report.Finding{Accepted: "agreed"})
	for name, c := range map[string]struct {
		part         report.Part
		want         report.Verdict
		ok, strictly bool
	}{
		"no check":       {report.Part{}, report.VerdictIncomplete, true, false},
		"unknown status": {withStatus(""), report.VerdictIncomplete, true, false},
		"skipped":        {withStatus(report.Skipped), report.VerdictIncomplete, true, false},
		"limited":        {withStatus(report.Limited), report.VerdictIncomplete, true, false},
		"failed":         {withStatus(report.Failed), report.VerdictFailed, false, false},
		"note":           {withFinding(notes.Found(report.Finding{})), report.VerdictPassed, true, true},
		"warning":        {withFinding(warns.Found(report.Finding{})), report.VerdictPassed, true, false},
		"error":          {withFinding(breaks.Found(report.Finding{})), report.VerdictFailed, false, false},
		"accepted error": {withFinding(accepted), report.VerdictPassed, true, true},
	} {
		var r report.Report
		r.Finish(c.part)
		if r.Verdict != c.want || r.OK(false) != c.ok || r.OK(true) != c.strictly {
			t.Errorf("%s: got %s, %v, strictly %v", name, r.Verdict, r.OK(false), r.OK(true))
		}
	}
}

func TestARehearsalIsIncompleteOnlyForWhatWasNotSeen(t *testing.T) {
	for status, want := range map[report.Status]report.Verdict{
		report.Skipped: report.VerdictPassed, report.Limited: report.VerdictPassed, report.Failed: report.VerdictFailed,
	} {
		r := report.Report{Rehearsed: &report.Rehearsed{}}
		if r.Finish(report.PartOf(report.Result{Status: status})); r.Verdict != want {
			t.Errorf("with a check that is %s: %s", status, r.Verdict)
		}
	}
	r := report.Report{Rehearsed: &report.Rehearsed{Unseen: []string{"1 changed write did not run"}}}
	if r.Finish(report.PartOf(report.Result{Status: report.Passed})); r.Verdict != report.VerdictIncomplete {
		t.Errorf("got %s", r.Verdict)
	}
}

func TestFindingsComeInOrder(t *testing.T) {
	var r report.Report
	r.Finish(report.Part{Findings: []report.Finding{
		breaks.Found(report.Finding{Accepted: "agreed"}),
		notes.Found(report.Finding{}),
		ranked.Found(report.Finding{}),
		warns.Found(report.Finding{}),
		notes.Found(report.Finding{}),
	}})
	var got []string
	for _, f := range r.Findings {
		got = append(got, f.Rule)
	}
	if !slices.Equal(got, []string{"warns", "ranked", "notes", "breaks"}) || !r.Breaking {
		t.Errorf("got %q; breaking: %v", got, r.Breaking)
	}
}

// schema-1.json is a report that the first release wrote. Never change it.
func TestFirstReleaseOpensWhole(t *testing.T) {
	saved := fixture.Read(t, "testdata", "schema-1.json")
	reports, err := report.Parse([]byte(saved))
	fixture.Must(t, err)
	again, err := json.Marshal(reports[0])
	fixture.Must(t, err)
	var was, is any
	fixture.Must(t, errors.Join(json.Unmarshal([]byte(saved), &was), json.Unmarshal(again, &is)))
	if !reflect.DeepEqual(was, is) {
		t.Error("a report of schema version 1 does not come back whole")
	}
	fixture.AssertFitsSchema(t, reports[0])
}

// The schema allows no null where it has a list.
func TestARehearsalWithoutSamplesOrLimitsFitsTheSchema(t *testing.T) {
	r := &report.Report{Command: report.CommandRehearse, Rehearsed: &report.Rehearsed{}}
	r.Finish()
	fixture.AssertFitsSchema(t, r)
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{
		"", "[]", "null", "{}", `{"schemaVersion":2}`, `{"schemaVersion":1,"verdict":"fine"}`, "verdict: passed",
	} {
		if _, err := report.Parse([]byte(text)); err == nil {
			t.Errorf("%q parses", text)
		}
	}
}
