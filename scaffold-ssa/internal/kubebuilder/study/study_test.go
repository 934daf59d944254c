package study_test

import (
	"bytes"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kubebuilder/study"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
)

func working(leftOut report.Edit) report.Trial {
	same := map[report.Output]report.Answer{}
	for _, output := range report.Outputs {
		same[output] = report.Yes
	}
	return report.Trial{
		Generator:  report.Tool{Name: "applyconfiguration-gen", Version: "v1"},
		LeftOut:    leftOut,
		Builders:   report.Yes,
		Compiles:   report.Yes,
		APIVersion: report.Yes,
		Scope:      report.Yes,
		OnlySet:    report.Yes,
		Accepted:   report.Yes,
		Same:       same,
		Importer:   report.Yes,
	}
}

// The rows of the study that the tests change.
const (
	control = iota
	withoutDocGo
	withoutAlias
)

func newStudy(change func(*report.Study)) *report.Study {
	rows := []report.Trial{working(report.Nothing), working(report.EditDocGo), working(report.EditAlias)}
	s := &report.Study{Rows: rows}
	change(s)
	s.Conclusions = study.Conclude(s.Rows)
	return s
}

func withWebhook(worksBefore, worksAfter bool) func(*report.Study) {
	return func(s *report.Study) {
		s.NextSteps = []report.NextStep{{
			Name:   report.AddWebhook,
			Before: report.Attempt{Works: worksBefore},
			After:  report.Attempt{Works: worksAfter},
		}}
	}
}

func withControllerGen(rightWithoutDocGo report.Answer) func(*report.Study) {
	return func(s *report.Study) {
		with, without := working(report.Nothing), working(report.EditDocGo)
		with.Generator.Name = "controller-gen"
		without.Generator.Name = "controller-gen"
		without.APIVersion = rightWithoutDocGo
		s.Rows = append(s.Rows, with, without)
	}
}

func TestProseFollowsTheResults(t *testing.T) {
	unchanged := func(*report.Study) {}
	needsDocGo := func(s *report.Study) {
		s.Rows[withoutDocGo].APIVersion = report.No
		s.Rows[withoutDocGo].Problems = map[report.Question]string{report.AskAPIVersion: "it is wrong"}
	}
	needsAlias := func(s *report.Study) { s.Rows[withoutAlias].Importer = report.No }
	changesCRD := func(s *report.Study) { s.Rows[control].Same[report.OutputCRD] = report.No }
	noServer := func(s *report.Study) {
		s.Rows[control].Accepted = report.Untried
		s.Rows[withoutDocGo].Accepted = report.Untried
	}
	noWebhook := func(s *report.Study) { delete(s.Rows[control].Same, report.OutputWebhook) }
	inPart := func(row int) func(*report.Study) {
		return func(s *report.Study) {
			s.Rows[row].OnlySet = report.InPart
			s.Rows[row].Problems = map[report.Question]string{report.AskOnlySet: "it holds but for one"}
		}
	}
	for name, c := range map[string]struct {
		change    func(*report.Study)
		want, not string
	}{
		"all works":           {unchanged, "doc.go: not necessary", "Keep GroupVersion"},
		"doc.go is needed":    {needsDocGo, "doc.go: necessary (without it, it is wrong)", "doc.go: not"},
		"alias is needed":     {needsAlias, "Keep GroupVersion as an alias", "Do not adopt"},
		"a CRD changes":       {changesCRD, "Do not adopt", "byte for byte the same"},
		"no server":           {noServer, "doc.go: undecided", "Adopt doc.go"},
		"limited with all":    {inPart(control), "Adopt later", "Adopt doc.go"},
		"limited without":     {inPart(withoutDocGo), "doc.go: necessary (without it, it holds but", "doc.go: not"},
		"no webhook":          {noWebhook, "rbac.", "rbac, web"},
		"a command breaks":    {withWebhook(true, false), "Adopt later", "Adopt doc.go"},
		"it failed before":    {withWebhook(false, false), "with or without the migration", "Adopt later"},
		"commands not tried":  {unchanged, "were not tried", "was tried breaks"},
		"one generator does":  {withControllerGen(report.Yes), "but not doc.go", "Adopt doc.go"},
		"it needs doc.go too": {withControllerGen(report.No), "Adopt doc.go", "but not doc.go"},
	} {
		for _, format := range []render.Format{render.Markdown, render.Comment} {
			text, err := render.Reports(format, render.Screen{}, &report.Report{Study: newStudy(c.change)})
			fixture.Must(t, err)
			if !bytes.Contains(text, []byte(c.want)) || bytes.Contains(text, []byte(c.not)) {
				t.Errorf("%s: want %q and not %q in:\n%s", name, c.want, c.not, text)
			}
		}
	}
}

func TestWordingDecidesNothing(t *testing.T) {
	s := study.Study{Study: newStudy(func(s *report.Study) { s.Rows[withoutAlias].Importer = report.No })}
	for i := range s.Conclusions {
		s.Conclusions[i].Because = "other words"
	}
	if !s.BreaksIfLeftOut(s.Primary(), report.EditAlias) || s.BreaksIfLeftOut(s.Primary(), report.EditDocGo) {
		t.Error("it is the absence of the alias, and of nothing else, that breaks importers")
	}
}

func TestResults(t *testing.T) {
	for want, change := range map[report.Status]func(*report.Study){
		report.Passed: withWebhook(true, true),
		report.Skipped: func(s *report.Study) {
			withWebhook(false, false)(s)
			s.Rows[control].Accepted = report.Untried
		},
		report.Failed: func(s *report.Study) {
			withWebhook(true, false)(s)
			s.Rows[control].Accepted = report.No
			s.Rows[control].Problems = map[report.Question]string{report.AskAccepted: "it is refused"}
		},
	} {
		s := study.Study{Study: newStudy(change)}
		overall := s.Result()
		nextSteps := study.NextStepsResult(report.Claim{}, s.NextSteps)
		if overall.Status != want || nextSteps.Status != want {
			t.Errorf("want %s: got %+v and %+v", want, overall, nextSteps)
		}
	}
}
