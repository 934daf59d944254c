package study

import (
	"fmt"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file words a study's answers as plain text. Each sentence is chosen by a
// result, so that none outlives the result it explains.

// Letter names one of the questions in kubernetes-sigs/kubebuilder issue 3692.
type Letter string

// The questions, by what they ask.
const (
	HowUsed      Letter = "a"
	Feasible     Letter = "b"
	StillWorks   Letter = "c"
	BreaksUsers  Letter = "d"
	NeedsChanges Letter = "e"
	NeedsMore    Letter = "f"
)

// Reply is a question with its answer.
type Reply struct {
	Letter           Letter
	Question, Answer string
}

// Replies answers the questions in order.
func (s Study) Replies() []Reply {
	return []Reply{
		{HowUsed, "How does controller-tools use groupName?", s.howUsed()},
		{Feasible, "Is the move to doc.go feasible?", s.feasible()},
		{StillWorks, "Do controller-tools and the related components still work?", s.stillWorks()},
		{BreaksUsers, "Would changing the default scaffold break existing projects?", s.breaksUsers()},
		{NeedsChanges, "Does applyconfiguration-gen need these changes?", s.needsChanges()},
		{NeedsMore, "What else does it need?", s.needsMore()},
	}
}

func (s Study) howUsed() string {
	var readers []string
	for _, link := range s.Readers() {
		readers = append(readers, link.File)
	}
	if len(readers) == 0 {
		return "Its source was not searched."
	}
	answer := fmt.Sprintf("It reads the marker in %s (%s), for these generators: %s.",
		report.Count(len(readers), "place"), strings.Join(readers, ", "), listOrNone(s.GroupNameUsers()))
	withoutDocGo := s.Row(s.Primary(), report.EditDocGo)
	if withoutDocGo.unchanged() == report.Yes && s.control().unchanged() == report.Yes {
		answer += " Its output is the same whichever file of the package holds the marker."
	}
	return answer
}

func (s Study) feasible() string {
	control := s.control()
	if control.unchanged() != report.Yes || control.Compiles != report.Yes {
		problem, _ := control.FirstProblem()
		return "Not shown: " + problem + "."
	}
	if s.Conclusion(s.Primary(), report.EditDocGo).Result == report.DoesNotApply {
		return "This project has the marker in doc.go already, and it compiles."
	}
	return "Yes. With the marker in doc.go, the API packages compile and the CRDs are the same."
}

func (s Study) stillWorks() string {
	answer := "Not shown: with every edit made, controller-gen's output is not known to be the same."
	if s.control().unchanged() == report.Yes {
		answer = "Yes. controller-gen's output is byte for byte the same: " + listOrNone(s.control().outputs()) + "."
	}
	if len(s.NextSteps) == 0 {
		return answer + " Later Kubebuilder commands were not tried."
	}
	tried := report.Count(len(s.NextSteps), "later Kubebuilder command")
	answer += fmt.Sprintf(" Of the %s that were tried, the migration breaks: %s.",
		tried, listOrNone(Regressions(s.NextSteps)))
	for _, step := range s.NextSteps {
		if !step.Before.Works && !step.After.Works {
			answer += fmt.Sprintf(" %q fails on this project with or without the migration.", step.Name)
		}
	}
	return answer
}

func (s Study) breaksUsers() string {
	control := s.control()
	switch {
	case control.breaks():
		return "Yes: " + control.breakage() + "."
	case control.Importer != report.Yes:
		return "Not shown: no importer was compiled."
	case s.needsAlias():
		return "Not with the alias: an outside importer of every exported name still compiles. " +
			"Without the alias it does not."
	}
	return "No: an outside importer of every exported name still compiles."
}

func (s Study) needsAlias() bool {
	return s.Conclusion(s.Primary(), report.EditAlias).Result == report.BreakingEdit
}

// VerdictOn words the conclusion about an edit under the primary generator.
func (s Study) VerdictOn(edit report.Edit) string {
	c := s.Conclusion(s.Primary(), edit)
	if c.Result == report.NotNecessary {
		return string(c.Result)
	}
	return fmt.Sprintf("%s (%s)", c.Result, c.Because)
}

func (s Study) needsChanges() string {
	const sentence = "For %s, doc.go: %s. The rename: %s."
	answer := fmt.Sprintf(sentence, s.Primary(), s.VerdictOn(report.EditDocGo), s.VerdictOn(report.EditRename))
	generators := s.Generators()
	if len(generators) < 2 {
		return answer
	}
	newest := generators[1]
	answer += " " + fmt.Sprintf(sentence, newest,
		s.Conclusion(newest, report.EditDocGo).Result, s.Conclusion(newest, report.EditRename).Result)

	// From the newest controller-gen down, for as long as the marker may stay where it is.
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

func (s Study) needsMore() string {
	var others []report.Edit
	for _, c := range s.Conclusions {
		proposed := c.Edit == report.EditDocGo || c.Edit == report.EditRename
		if c.Generator == s.Primary() && c.Result == report.Necessary && !proposed {
			others = append(others, c.Edit)
		}
	}
	answer := "Also necessary: " + listOrNone(others) +
		". A Make target must install the generator and run it with those flags."

	if faults := s.FaultsOf(s.Primary()); faults.Trials > 0 {
		answer += fmt.Sprintf(" The generator exited 0 in %d of the %s whose builders were wrong or missing.",
			faults.Silent, report.Count(faults.Trials, "trial"))
	}
	return answer
}

func listOrNone[T ~string](items []T) string {
	if len(items) == 0 {
		return "none"
	}
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	return strings.Join(words, ", ")
}
