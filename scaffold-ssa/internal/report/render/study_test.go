package render

import (
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// The indexes of the rows, and of the conclusions, in workingStudy.
const (
	control, withoutDocGo, withoutAlias, controllerGenWithoutDocGo = 0, 1, 2, 4
	onDocGo, onAlias                                               = 0, 1
)

// workingStudy returns a study in which every trial works, but for controller-gen's without doc.go.
func workingStudy() *report.Study {
	s := &report.Study{}
	for _, name := range []string{"applyconfiguration-gen", "controller-gen"} {
		for _, leftOut := range []report.Edit{report.Nothing, report.EditDocGo, report.EditAlias} {
			const yes = report.Yes
			tool := report.Tool{Name: name, Version: "v1"}
			s.Rows = append(s.Rows, report.Trial{
				Generator: tool, LeftOut: leftOut,
				Builders: yes, Compiles: yes, APIVersion: yes, Scope: yes, OnlySet: yes, Accepted: yes, Importer: yes,
				Same: map[report.Output]report.Answer{report.OutputCRD: yes, report.OutputRBAC: yes},
			})
			if leftOut != report.Nothing {
				c := report.Conclusion{Generator: tool, Edit: leftOut, Result: report.NotNecessary, Because: "why"}
				s.Conclusions = append(s.Conclusions, c)
			}
		}
	}
	s.Rows[controllerGenWithoutDocGo].APIVersion = report.No
	return s
}

func TestStudyProseFollowsTheResults(t *testing.T) {
	unchanged := func(*report.Study) {}
	needsDocGo := func(s *report.Study) { s.Conclusions[onDocGo].Result = report.Necessary }
	needsAlias := func(s *report.Study) { s.Conclusions[onAlias].Result = report.BreakingEdit }
	changesCRD := func(s *report.Study) { s.Rows[control].Same[report.OutputCRD] = report.No }
	noServer := func(s *report.Study) { s.Rows[control].Accepted = report.Untried }
	limited := func(s *report.Study) { s.Rows[control].OnlySet = report.InPart }
	oneIsEnough := func(s *report.Study) { s.Rows[controllerGenWithoutDocGo].APIVersion = report.Yes }
	webhookFails := func(workedBefore bool) func(*report.Study) {
		return func(s *report.Study) {
			s.NextSteps = []report.NextStep{{Name: report.AddWebhook, Before: report.Attempt{Works: workedBefore}}}
		}
	}
	for name, c := range map[string]struct {
		change    func(*report.Study)
		want, not string
	}{
		"all works":           {unchanged, "gen v1, doc.go: not necessary.", "Keep GroupVersion"},
		"doc.go is needed":    {needsDocGo, "doc.go: necessary (why)", "applyconfiguration-gen v1, doc.go: not"},
		"alias is needed":     {needsAlias, "Keep GroupVersion as an alias", "Do not adopt"},
		"a CRD changes":       {changesCRD, "Do not adopt", "byte for byte the same"},
		"no server":           {noServer, "Adopt later", "Adopt doc.go"},
		"limited with all":    {limited, "Adopt later", "Adopt doc.go"},
		"no webhook":          {unchanged, "the same: crd, rbac.", "rbac, web"},
		"a command breaks":    {webhookFails(true), "Adopt later", "Adopt doc.go"},
		"it failed before":    {webhookFails(false), "with or without the migration", "Adopt later"},
		"commands not tried":  {unchanged, "were not tried", "was tried breaks"},
		"one generator does":  {oneIsEnough, "but not doc.go", "Adopt doc.go"},
		"it needs doc.go too": {unchanged, "Adopt doc.go", "but not doc.go"},
	} {
		s := workingStudy()
		c.change(s)
		for _, format := range []Format{Markdown, Comment} {
			text := rendered(t, format, &report.Report{Study: s})
			if !strings.Contains(text, c.want) || strings.Contains(text, c.not) {
				t.Errorf("%s: want %q and not %q in:\n%s", name, c.want, c.not, text)
			}
		}
	}
}

func TestStudyTables(t *testing.T) {
	s := workingStudy()
	s.Rows[withoutDocGo].Compiles = report.No
	s.Rows[withoutDocGo].Scope = report.No
	s.Rows[withoutAlias].Importer = report.No
	s.Conclusions[onDocGo].Result = report.BreakingEdit
	s.Conclusions[onAlias].Result = report.BreakingEdit
	text := rendered(t, Markdown, &report.Report{Study: s})
	if !fixture.HasAll(text,
		"| doc.go | 0 | ✅ | ❌ | – | ❌ | – | – | ✅ | ✅ |", // builders that do not compile pass nothing
		"| alias | 0 | ✅ | ✅ | ✅ | ✅ | ✅ | ✅ | ✅ | ❌ |",
		"| doc.go | breaking | not necessary |",
		"| alias | breaking if left out | not necessary |",
		"| rename | not tried | not tried |",
	) {
		t.Errorf("got:\n%s", text)
	}
}
