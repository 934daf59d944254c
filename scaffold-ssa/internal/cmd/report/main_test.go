package main

import (
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func TestAChangedVerdictIsSeen(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*report.Study)
		differs bool
	}{
		"wording":    {func(s *report.Study) { s.Rows[1].Problems = map[string]string{report.AskExit: "other words"} }, false},
		"an answer":  {func(s *report.Study) { s.Rows[0].Accepted = report.No }, true},
		"conclusion": {func(s *report.Study) { s.Conclusions[0].Result = report.Undecided }, true},
		"next step":  {func(s *report.Study) { s.NextSteps[0].After.Works = !s.NextSteps[0].After.Works }, true},
		"a row less": {func(s *report.Study) { s.Rows = s.Rows[1:] }, true},
	} {
		committed, err := load("../../../../" + studyFile)
		if err != nil {
			t.Fatal(err)
		}
		fresh, _ := load("../../../../" + studyFile)
		c.change(fresh.Study)
		if err := sameVerdicts(committed, fresh); (err != nil) != c.differs || err != nil && !strings.Contains(err.Error(), "make report") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
