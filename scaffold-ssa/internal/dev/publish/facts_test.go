package main

import (
	"maps"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func TestASentenceWithoutEvidenceStopsThePages(t *testing.T) {
	t.Chdir(fixture.Repository())
	trial := func(f *facts, generator report.Tool, leftOut report.Edit) *report.Trial {
		for i, row := range f.Rows {
			if row.Generator == generator && row.LeftOut == leftOut {
				return &f.Rows[i]
			}
		}
		t.Fatalf("no trial of %s without %s", generator, leftOut)
		return nil
	}
	whole, err := gatherFacts(t.Context(), mustLoadStudy(t), "")
	fixture.Must(t, err)
	_, err = whole.files()
	fixture.Must(t, err)

	// Each key is part of the sentence that the change makes false.
	for sentence, change := range map[string]func(*facts){
		"controller-gen works without doc.go": func(f *facts) {
			trial(f, f.ControllerGen, report.EditDocGo).Accepted = report.No
		},
		"fails in silence": func(f *facts) { trial(f, f.CodeGenerator, report.EditDocGo).Exit = 1 },
		"all four outputs": func(f *facts) {
			delete(trial(f, f.CodeGenerator, report.Nothing).Same, report.OutputWebhook)
		},
		"no later command":       func(f *facts) { f.NextSteps[0].After.Works = false },
		"neither scaffold maps":  func(f *facts) { f.Source["mapping"] = f.Source["flag"] },
		"with stale builders":    func(f *facts) { f.Scaffolds.UpdateWithFlag.Stale = nil },
		"keeps every operator's": func(f *facts) { f.Operators.Operators[0].BreakingWithout = report.Untried },
		"every Kind version":     func(f *facts) { f.Operators.Operators[0].Kinds++ },
		"removal fails":          func(f *facts) { f.Rehearsals.NoHandOver.Failed = nil },
		"the e2e suite passes":   func(f *facts) { f.Suite.Specs["failed"] = 1 },
	} {
		known := &facts{Source: maps.Clone(whole.Source)}
		fixture.Must(t, known.read(mustLoadStudy(t), ""))
		change(known)
		_, err := known.files()
		if err == nil || !strings.Contains(err.Error(), sentence) {
			t.Errorf("%s: got %v", sentence, err)
		}
	}
}

func mustLoadStudy(t *testing.T) *report.Report {
	saved, err := loadReport(studyFile)
	fixture.Must(t, err)
	return saved
}
