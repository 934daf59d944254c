package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func TestAChangedVerdictIsSeen(t *testing.T) {
	reworded := func(s *report.Study) { s.Rows[1].Problems = map[report.Question]string{report.AskExit: "other words"} }
	for name, c := range map[string]struct {
		change  func(*report.Study)
		differs bool
	}{
		"wording":    {reworded, false},
		"an answer":  {func(s *report.Study) { s.Rows[0].Accepted = report.No }, true},
		"conclusion": {func(s *report.Study) { s.Conclusions[0].Result = report.Undecided }, true},
		"next step":  {func(s *report.Study) { s.NextSteps[0].After.Works = !s.NextSteps[0].After.Works }, true},
		"a row less": {func(s *report.Study) { s.Rows = s.Rows[1:] }, true},
	} {
		saved := filepath.Join(fixture.Repository(), studyFile)
		committed, err := loadReport(saved)
		fixture.Must(t, err)
		fresh, err := loadReport(saved)
		fixture.Must(t, err)
		c.change(fresh.Study)
		err = sameVerdicts(committed, fresh)
		if (err != nil) != c.differs || (err != nil && !strings.Contains(err.Error(), "make report")) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
