package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot"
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
	settings := config.Config{Accept: []config.Accept{{Rule: "agreed", Reason: "it is rare"}}}
	note := report.Finding{Rule: "other", Severity: report.Note, Message: "a note"}
	warning := report.Finding{Rule: "other", Severity: report.Warning, Message: "a warning"}
	failure := report.Finding{Rule: "other", Severity: report.Error, Message: "an error"}
	accepted := report.Finding{Rule: "agreed", Severity: report.Error, Message: "an accepted error"}
	var claim report.Claim
	for want, findings := range map[report.Result][]report.Finding{
		claim.Passed("evidence"):                          {note},
		claim.Limited("holds but for: a warning"):         {note, warning},
		claim.Limited("holds but for: an accepted error"): {accepted},
		claim.Failed("an error"):                          {accepted, warning, failure},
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
