package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file words a study's answers and its recommendation as plain text. The results choose
// every sentence, so the text cannot claim something that a later run no longer shows.

// issueQuestions are the questions of kubernetes-sigs/kubebuilder issue 3692.
var issueQuestions = []struct {
	letter, text string
	answer       func(*report.Study) string
}{
	{"a", "How does controller-tools use groupName?", howUsed},
	{"b", "Is the move to doc.go feasible?", feasible},
	{"c", "Do controller-tools and the related components still work?", stillWorks},
	{"d", "Would changing the default scaffold break existing projects?", breaksUsers},
	{"e", "Does applyconfiguration-gen need these changes?", needsChanges},
	{"f", "What else does it need?", needsMore},
}

func howUsed(s *report.Study) string {
	readers := toStrings(s.GroupNameReaders(), func(link report.SourceLink) string { return link.File })
	if len(readers) == 0 {
		return "Its source was not searched."
	}
	answer := fmt.Sprintf("It reads the marker in %s (%s), for these generators: %s.",
		report.Count(len(readers), "place"), strings.Join(readers, ", "), listOrNone(s.GroupNameUsers()))
	if keepsOutput(s.Row(s.Primary(), report.EditDocGo)) && keepsOutput(s.Control()) {
		answer += " Its output is the same whichever file of the package holds the marker."
	}
	return answer
}

func keepsOutput(t report.Trial) bool { return t.Answer(report.AskUnchanged) == report.Yes }

func feasible(s *report.Study) string {
	control := s.Control()
	if !keepsOutput(control) || control.Compiles != report.Yes {
		problem, _ := control.FirstProblem()
		return "Not shown: " + problem + "."
	}
	if s.Conclusion(s.Primary(), report.EditDocGo).Result == report.DoesNotApply {
		return "This project has the marker in doc.go already, and it compiles."
	}
	return "Yes. With the marker in doc.go, the API packages compile and the CRDs are the same."
}

func stillWorks(s *report.Study) string {
	answer := "Not shown: with every edit made, controller-gen's output is not known to be the same."
	if control := s.Control(); keepsOutput(control) {
		var compared []string
		for _, output := range report.Outputs {
			if control.Same[output] != "" {
				compared = append(compared, string(output))
			}
		}
		answer = "Yes. controller-gen's output is byte for byte the same: " + listOrNone(compared) + "."
	}
	if len(s.NextSteps) == 0 {
		return answer + " Later Kubebuilder commands were not tried."
	}
	tried := report.Count(len(s.NextSteps), "later Kubebuilder command")
	answer += fmt.Sprintf(" Of the %s that were tried, the migration breaks: %s.", tried, listOrNone(s.Regressions()))
	for _, step := range s.NextSteps {
		if !step.Before.Works && !step.After.Works {
			answer += fmt.Sprintf(" %q fails on this project with or without the migration.", step.Name)
		}
	}
	return answer
}

func breaksUsers(s *report.Study) string {
	control := s.Control()
	switch {
	case control.Breaks():
		return "Yes: " + control.Breakage() + "."
	case control.Importer != report.Yes:
		return "Not shown: no importer was compiled."
	case needsAlias(s):
		return "Not with the alias: an outside importer of every exported name still compiles. " +
			"Without the alias it does not."
	}
	return "No: an outside importer of every exported name still compiles."
}

func needsAlias(s *report.Study) bool {
	return s.Conclusion(s.Primary(), report.EditAlias).Result == report.BreakingEdit
}

// verdictOn says whether the primary generator needs an edit, and why.
func verdictOn(s *report.Study, edit report.Edit) string {
	c := s.Conclusion(s.Primary(), edit)
	if c.Result == report.NotNecessary {
		return string(c.Result)
	}
	return fmt.Sprintf("%s (%s)", c.Result, c.Because)
}

func needsChanges(s *report.Study) string {
	const sentence = "For %s, doc.go: %s. The rename: %s."
	answer := fmt.Sprintf(sentence, s.Primary(), verdictOn(s, report.EditDocGo), verdictOn(s, report.EditRename))
	generators := s.Generators()
	if len(generators) < 2 {
		return answer
	}
	newest := generators[1]
	answer += " " + fmt.Sprintf(sentence, newest,
		s.Conclusion(newest, report.EditDocGo).Result, s.Conclusion(newest, report.EditRename).Result)

	// Go back through the releases of controller-gen to the first that needs doc.go.
	newer := newest
	for _, older := range generators[2:] {
		if s.Row(newer, report.EditDocGo).APIVersion != report.Yes {
			break
		}
		wrongWithout := s.Row(older, report.EditDocGo).APIVersion == report.No
		if wrongWithout && s.Row(older, report.Nothing).APIVersion == report.Yes {
			answer += fmt.Sprintf(" controller-gen gets the apiVersion right without the move from %s on; %s does not.",
				newer.Version, older.Version)
		}
		newer = older
	}
	return answer
}

func needsMore(s *report.Study) string {
	var others []string
	for _, c := range s.Conclusions {
		proposed := c.Edit == report.EditDocGo || c.Edit == report.EditRename
		if c.Generator == s.Primary() && c.Result == report.Necessary && !proposed {
			others = append(others, string(c.Edit))
		}
	}
	answer := "Also necessary: " + listOrNone(others) +
		". A Make target must install the generator and run it with those flags."

	if failures := s.FailuresOf(s.Primary()); failures.Trials > 0 {
		answer += fmt.Sprintf(" The generator exited 0 in %d of the %s whose builders were wrong or missing.",
			failures.Silent, report.Count(failures.Trials, "trial"))
	}
	return answer
}

// recommendation says whether Kubebuilder should adopt the change, and whether its policy would ask for a new plugin.
func recommendation(s *report.Study) (advice, policy string) {
	const pluginPolicy = "Kubebuilder's policy asks for a new alpha plugin when a change breaks projects " +
		"made by a stable one. "
	control := s.Control()
	switch {
	case control.Breaks():
		advice = "Do not adopt: with every edit made, " + control.Breakage() + "."
		return advice, pluginPolicy + "This change would need one."
	case !control.Flawless():
		problem, _ := control.FirstProblem()
		advice = "Adopt later: this run did not show builders that work with every edit made. " + problem
		return advice, pluginPolicy + "This run cannot say whether one is needed."
	case len(s.Regressions()) > 0:
		advice = "Adopt later: the builders work, but after the migration these fail and did not before: " +
			listOrNone(s.Regressions()) + "."
		return advice, pluginPolicy + "Until that is mended, this change would need one."
	}

	advice = fmt.Sprintf("Adopt doc.go, the rename and %s. With them the builders work on a real API server, "+
		"controller-gen's output is unchanged, and importers compile.", s.Primary())
	if generators := s.Generators(); len(generators) > 1 && worksWithoutDocGo(s, generators[1]) {
		advice = fmt.Sprintf("Adopt the rename, but not doc.go and %s by default. They work, but %s, "+
			"which the scaffold runs already, writes working builders without doc.go.", s.Primary().Name, generators[1])
	}
	policy = pluginPolicy + "Nothing that was tried breaks; kubebuilder alpha update was not among it."
	if len(s.NextSteps) == 0 {
		policy = pluginPolicy + "Nothing that ran broke, but later CLI commands were not tried."
	}
	if needsAlias(s) {
		advice += " Keep GroupVersion as an alias."
		policy += " The literal rename, without the alias, breaks importers and would need one."
	}
	return advice, policy
}

// worksWithoutDocGo is false for a project that has doc.go already, since no trial ran without it.
func worksWithoutDocGo(s *report.Study, generator report.Tool) bool {
	hasDocGo := s.Conclusion(generator, report.EditDocGo).Result == report.DoesNotApply
	return !hasDocGo && s.Row(generator, report.EditDocGo).Flawless()
}

func listOrNone(items []string) string { return cmp.Or(strings.Join(items, ", "), "none") }
