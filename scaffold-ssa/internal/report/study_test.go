package report

import (
	"strings"
	"testing"
)

func TestProseFollowsTheResults(t *testing.T) {
	works := func(leftOut string) Trial {
		return Trial{
			Generator: Tool{"applyconfiguration-gen", "v1"}, LeftOut: leftOut, Builders: Yes, Compiles: Yes, APIVersion: Yes, Scope: Yes, OnlySet: Yes, Accepted: Yes,
			Importer: Yes, Same: map[string]Answer{"crd": Yes, "deepcopy": Yes, "rbac": Yes, "webhook": Yes},
		}
	}
	tried := func(before, after bool) func(*Study) {
		return func(s *Study) {
			s.NextSteps = []NextStep{{Name: "create webhook", Before: Attempt{Works: before}, After: Attempt{Works: after}}}
		}
	}
	for name, c := range map[string]struct {
		change    func(*Study)
		want, not string
	}{
		"all works": {func(*Study) {}, "doc.go: not necessary", "Keep GroupVersion"},
		"doc.go is needed": {func(s *Study) {
			s.Rows[1].APIVersion, s.Rows[1].Problems = No, map[string]string{AskAPIVersion: "it is wrong"}
		}, "doc.go: necessary (without it, it is wrong)", "doc.go: not"},
		"alias is needed":    {func(s *Study) { s.Rows[2].Importer = No }, "Keep GroupVersion as an alias", "Do not adopt"},
		"a CRD changes":      {func(s *Study) { s.Rows[0].Same["crd"] = No }, "Do not adopt", "byte for byte the same"},
		"no server":          {func(s *Study) { s.Rows[0].Accepted, s.Rows[1].Accepted = Untried, Untried }, "doc.go: undecided", "Adopt now"},
		"a command breaks":   {tried(true, false), "Adopt later", "Adopt now"},
		"it failed before":   {tried(false, false), "Failing before it too: create webhook", "Adopt later"},
		"commands not tried": {func(*Study) {}, "were not tried", "needs none"},
	} {
		study := &Study{Rows: []Trial{works(Nothing), works(EditDocGo), works(EditAlias)}}
		c.change(study)
		study.Conclude()
		for _, format := range []string{"markdown", "comment"} {
			if text := render(t, format, &Report{Study: study}); !strings.Contains(text, c.want) || strings.Contains(text, c.not) {
				t.Errorf("%s: want %q and not %q in:\n%s", name, c.want, c.not, text)
			}
		}
	}
}
