package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func TestSheetPassesOnlyOnEvidence(t *testing.T) {
	sheet := NewSheet("subject", "a", "b", "c", "d")
	sheet.Record("a", "evidence", nil)
	sheet.Record("b", "evidence", errors.New("a fault"))
	sheet.Record("c", "evidence", errors.Join(Undecidable{Cause: errors.New("an obstacle")}))
	var got []string
	for _, result := range sheet.Results("never reached") {
		got = append(got, fmt.Sprintf("%s %s: %s", result.ID, result.Status, result.Reason))
	}
	want := []string{"a passed: evidence", "b failed: a fault", "c skipped: an obstacle", "d skipped: never reached"}
	if !slices.Equal(got, want) || !sheet.Holds("a") || sheet.Holds("d") {
		t.Errorf("got %q", got)
	}
}

func TestJudge(t *testing.T) {
	finding := func(name string, severity report.Severity) report.Finding {
		rule := report.Define(report.Rule{Name: name, Topic: report.APITypes, Severity: severity})
		return rule.Found(report.Finding{Message: name})
	}
	note, warning := finding("a-note", report.Note), finding("a-warning", report.Warning)
	failure, accepted := finding("an-error", report.Error), finding("accepted", report.Error)
	lowered, off := finding("lowered", report.Error), finding("off", report.Warning)
	raised := finding("raised", report.Note)
	// A rehearsal lowers an error to a warning if both the old and the new build have it.
	shared := finding("shared", report.Error)
	shared.Severity = report.Warning
	settings := config.Config{
		Accept: []config.Accept{{Rule: "accepted", Reason: "it is rare"}},
		Rules:  map[string]report.Severity{"lowered": report.Note, "off": report.Off, "raised": report.Error},
	}
	var claim report.Claim
	for want, findings := range map[report.Result][]report.Finding{
		claim.Passed("evidence"): {note},
		claim.Limited("holds but for: a-warning").By(report.OpenFindings):  {note, warning, accepted},
		claim.Limited("holds but for: accepted").By(report.WaivedFindings): {accepted},
		claim.Limited("holds but for: lowered").By(report.WaivedFindings):  {lowered},
		claim.Limited("holds but for: off").By(report.WaivedFindings):      {off},
		claim.Limited("holds but for: shared").By(report.OpenFindings):     {shared},
		claim.Failed("an-error").By(report.OpenFindings):                   {accepted, warning, failure},
		claim.Failed("raised").By(report.OpenFindings):                     {raised},
	} {
		got := Judge(claim, "evidence", findings, settings)
		if got.Checks[0] != want || len(got.Findings) != len(findings) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAnErrorIsNoResult(t *testing.T) {
	passes := func(context.Context, *snapshot.Snapshot, *snapshot.Snapshot) (report.Part, error) {
		return report.PartOf(report.Claim{}.Passed("evidence")), nil
	}
	breaksDown := func(context.Context, *snapshot.Snapshot, *snapshot.Snapshot) (report.Part, error) {
		return report.PartOf(report.Claim{}.Passed("evidence")), io.ErrUnexpectedEOF
	}
	part, err := Run(t.Context(), nil, nil, passes, breaksDown)
	if !errors.Is(err, io.ErrUnexpectedEOF) || len(part.Checks) > 0 {
		t.Errorf("got %+v, %v", part, err)
	}
}
