package report

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// This file words a study's answers as plain text. Each sentence is chosen by a
// result, so that none outlives the result it explains.

// question is one of those in kubernetes-sigs/kubebuilder issue 3692.
type question struct{ letter, text, answer string }

func (s *Study) primary() Tool {
	if len(s.Rows) == 0 {
		return Tool{}
	}
	return s.Rows[0].Generator
}

func (s *Study) editsWith(generator Tool, result string) (edits []string) {
	for _, c := range s.Conclusions {
		if c.Generator == generator && c.Result == result {
			edits = append(edits, c.Edit)
		}
	}
	return edits
}

func orNone(items []string) string {
	if len(items) == 0 {
		return "none"
	}
	return strings.Join(items, ", ")
}

func (s *Study) regressions() (names []string) {
	for _, n := range s.NextSteps {
		if n.Regressed() {
			names = append(names, n.Name)
		}
	}
	return names
}

// recommendation returns the advice, and what Kubebuilder's plugin policy makes of it.
func (s *Study) recommendation() (advice, policy string) {
	all := s.trial(s.primary(), Nothing)
	const rule = "Kubebuilder's policy asks for a new alpha plugin when a change breaks projects made by a stable one. "
	switch {
	case all.breaks():
		return "Do not adopt: with every edit made, " + all.breakage() + ".", rule + "This change would need one."
	case !all.Works() || all.Importer != Yes || all.Unchanged() != Yes:
		return "Adopt later: this run did not show builders that work with every edit made. " + all.Detail(), rule + "This run cannot say whether one is needed."
	case len(s.regressions()) > 0:
		return "Adopt later: the builders work, but after the migration these fail and did not before: " + orNone(s.regressions()) + ".", rule + "Until that is mended, this change would need one."
	}
	advice = fmt.Sprintf("Adopt now. With every edit made, %s writes builders that a real API server accepts, controller-gen's output is unchanged, and importers compile.", s.primary())
	policy = rule + "This change breaks none, so it needs none."
	if len(s.NextSteps) == 0 {
		policy = rule + "Nothing that ran broke, but later CLI commands were not tried."
	}
	if s.conclusion(s.primary(), EditAlias).Result == BreakingEdit {
		advice += " Keep GroupVersion as an alias."
		policy += " The literal rename, without the alias, breaks importers and would need one."
	}
	return advice, policy
}

func (s *Study) questions() []question {
	return []question{
		{"a", "How does controller-tools use groupName?", s.answerUses()},
		{"b", "Is the move to doc.go feasible?", s.answerFeasible()},
		{"c", "Do controller-tools and the related components still work?", s.answerStillWorks()},
		{"d", "Would changing the default scaffold break existing projects?", s.answerBreaks()},
		{"e", "Does applyconfiguration-gen need these changes?", s.answerNeeds()},
		{"f", "What else does it need?", s.answerElse()},
	}
}

func (s *Study) answerUses() string {
	var reads, users []string
	for _, link := range s.GroupNameUses {
		if link.Role == RoleReads {
			reads = append(reads, link.File)
		} else if name := path.Base(path.Dir(link.File)); link.Role == RoleUses && !slices.Contains(users, name) {
			users = append(users, name)
		}
	}
	if len(reads) == 0 {
		return "Its source was not searched."
	}
	answer := fmt.Sprintf("It reads the marker in %s (%s), for these generators: %s.", Count(len(reads), "place"), strings.Join(reads, ", "), orNone(users))
	if without := s.trial(s.primary(), EditDocGo); without.Unchanged() == Yes && s.trial(s.primary(), Nothing).Unchanged() == Yes {
		answer += " Its output is the same whichever file of the package holds the marker."
	}
	return answer
}

// The roles of a SourceLink.
const (
	RoleDefines = "defines the marker"
	RoleReads   = "reads the marker"
	RoleUses    = "uses what was read"
)

func (s *Study) answerFeasible() string {
	switch all := s.trial(s.primary(), Nothing); {
	case all.Unchanged() == Yes && all.Compiles == Yes && s.conclusion(s.primary(), EditDocGo).Result == DoesNotApply:
		return "This project has the marker in doc.go already, and it compiles."
	case all.Unchanged() == Yes && all.Compiles == Yes:
		return "Yes. With the marker in doc.go, the API packages compile and the CRDs are the same."
	default:
		return "Not shown: " + all.Detail() + "."
	}
}

func (s *Study) answerStillWorks() string {
	answer := "Not shown: with every edit made, controller-gen's output is not known to be the same."
	if s.trial(s.primary(), Nothing).Unchanged() == Yes {
		answer = "Yes. controller-gen's CRD, deepcopy, RBAC and webhook output is byte for byte the same."
	}
	if len(s.NextSteps) == 0 {
		return answer + " Later Kubebuilder commands were not tried."
	}
	var work int
	var never []string
	for _, n := range s.NextSteps {
		if n.After.Works {
			work++
		} else if !n.Before.Works {
			never = append(never, n.Name)
		}
	}
	answer += fmt.Sprintf(" Of %s, %d work after the migration, and it breaks %d.", Count(len(s.NextSteps), "later Kubebuilder command"), work, len(s.regressions()))
	if len(never) > 0 {
		answer += " Failing before it too: " + orNone(never) + "."
	}
	return answer
}

func (s *Study) answerBreaks() string {
	all, alias := s.trial(s.primary(), Nothing), s.conclusion(s.primary(), EditAlias)
	switch {
	case all.breaks():
		return "Yes: " + all.breakage() + "."
	case all.Importer != Yes:
		return "Not shown: no importer was compiled."
	case alias.Result == BreakingEdit:
		return "Not with the alias: an outside importer of every exported name still compiles. Without the alias it does not."
	}
	return "No: an outside importer of every exported name still compiles."
}

func (s *Study) verdictOn(generator Tool, edit string) string {
	c := s.conclusion(generator, edit)
	if c.Result == NotNecessary {
		return c.Result
	}
	return c.Result + " (" + c.Because + ")"
}

func (s *Study) answerNeeds() string {
	answer := fmt.Sprintf("For %s, doc.go: %s. The rename: %s.", s.primary(), s.verdictOn(s.primary(), EditDocGo), s.verdictOn(s.primary(), EditRename))
	tools := s.generators()
	if len(tools) < 2 {
		return answer
	}
	answer += fmt.Sprintf(" For %s, doc.go: %s. The rename: %s.", tools[1], s.conclusion(tools[1], EditDocGo).Result, s.conclusion(tools[1], EditRename).Result)
	// From the newest down, for as long as the marker may stay where it is.
	for i := 2; i < len(tools) && s.trial(tools[i-1], EditDocGo).APIVersion == Yes; i++ {
		if s.trial(tools[i], EditDocGo).APIVersion == No && s.trial(tools[i], Nothing).APIVersion == Yes {
			answer += fmt.Sprintf(" controller-gen gets the apiVersion right without the move from %s on; %s does not.", tools[i-1].Version, tools[i].Version)
		}
	}
	return answer
}

func (s *Study) answerElse() string {
	others := slices.DeleteFunc(s.editsWith(s.primary(), Necessary), func(edit string) bool { return edit == EditDocGo || edit == EditRename })
	failing, silent := 0, 0
	for _, t := range s.Rows {
		if t.Generator == s.primary() && t.Inapplicable == "" && slices.Contains(t.builderAnswers(), No) {
			if failing++; t.Exit == 0 {
				silent++
			}
		}
	}
	answer := "Also necessary: " + orNone(others) + ". A Make target must install the generator and run it with those flags."
	if failing > 0 {
		answer += fmt.Sprintf(" The generator exited 0 in %d of the %s whose builders were wrong or missing.", silent, Count(failing, "trial"))
	}
	return answer
}

var matrixHeader = []string{"Left out", "Exit", "Builders", "Compiles", "apiVersion", "Scope", "Only set fields", "Server accepts", "controller-gen output same", "Importer compiles"}

// matrix has a row for each trial of a generator. cell words an answer.
func (s *Study) matrix(generator Tool, cell func(Answer) string) (rows [][]string) {
	for _, t := range s.Rows {
		if t.Generator != generator {
			continue
		}
		row := []string{t.LeftOut, fmt.Sprint(t.Exit)}
		for _, answer := range []Answer{t.Builders, t.Compiles, t.APIVersion, t.Scope, t.OnlySet, t.Accepted, t.Unchanged(), t.Importer} {
			row = append(row, cell(answer))
		}
		if t.APIVersion == No && len(t.APIVersions) > 0 {
			row[4] += " " + t.APIVersions[0]
		}
		if t.Inapplicable != "" {
			row[1] = "n/a"
		}
		rows = append(rows, row)
	}
	return rows
}

func (s *Study) conclusionTable() (header []string, rows [][]string) {
	header = []string{"Edit"}
	tools := s.generators()
	for _, tool := range tools[:min(2, len(tools))] {
		header = append(header, tool.String())
	}
	for _, edit := range Edits {
		row := []string{edit}
		for _, tool := range tools[:len(header)-1] {
			result := s.conclusion(tool, edit).Result
			if result == BreakingEdit && strings.HasPrefix(s.conclusion(tool, edit).Because, "without") {
				result += " if left out"
			}
			row = append(row, result)
		}
		rows = append(rows, row)
	}
	return header, rows
}

var nextStepsHeader = []string{"Command", "Before", "After", "Builder after"}

func (s *Study) nextStepRows() (rows [][]string) {
	word := func(a Attempt) string {
		if a.Works {
			return "works"
		}
		return "fails: " + Clip(a.Detail, 80)
	}
	for _, n := range s.NextSteps {
		builder := YesNo(n.After.Builder)
		if !n.After.Works || !strings.Contains(n.Command, "create api") {
			builder = "–"
		}
		rows = append(rows, []string{n.Name, word(n.Before), word(n.After), builder})
	}
	return rows
}
