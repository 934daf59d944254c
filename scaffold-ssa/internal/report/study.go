package report

import (
	"cmp"
	"slices"
)

// Study is the result of leaving out each edit in turn.
type Study struct {
	// Rows come in the order of their generators, each led by the row with every edit.
	Rows        []Trial      `json:"rows"`
	Conclusions []Conclusion `json:"conclusions"`
	NextSteps   []NextStep   `json:"nextSteps"`
	// GroupNameUses are the places in controller-tools that read +groupName.
	GroupNameUses []SourceLink `json:"groupNameUses"`
	// Diff is the migration without its generated files.
	Diff string `json:"diff"`
}

// What a trial can leave out.
const (
	Nothing       = "nothing"
	EditDocGo     = "doc.go"
	EditRename    = "rename"
	EditAlias     = "alias"
	EditGenclient = "+genclient"
	EditScope     = "scope marker"
	EditMapping   = "type mapping"
	Everything    = "everything"
)

// Edits lists the single edits.
var Edits = []string{EditDocGo, EditRename, EditAlias, EditGenclient, EditScope, EditMapping}

// Answer is what a trial found for one question.
type Answer string

// The answers. Untried means that the trial did not get that far.
const (
	Yes     Answer = "yes"
	No      Answer = "no"
	Untried Answer = "untried"
)

// AnswerOf is Yes or No.
func AnswerOf(yes bool) Answer { return Answer(YesNo(yes)) }

// Trial is one staged migration.
type Trial struct {
	Generator Tool   `json:"generator"`
	LeftOut   string `json:"leftOut"`
	// Inapplicable says why leaving it out changes nothing, in which case nothing ran.
	Inapplicable string `json:"inapplicable,omitempty"`
	Exit         int    `json:"exit"`
	// Builders is whether every Kind got one.
	Builders Answer `json:"builders"`
	Compiles Answer `json:"compiles"`
	// APIVersions are what the constructors set, and APIVersion whether those are the CRDs'.
	APIVersions []string `json:"apiVersions"`
	APIVersion  Answer   `json:"apiVersionRight"`
	Scope       Answer   `json:"scopeRight"`
	OnlySet     Answer   `json:"sendsOnlySet"`
	Accepted    Answer   `json:"accepted"`
	// Same says for crd, deepcopy, rbac and webhook whether controller-gen's output is unchanged.
	Same     map[string]Answer `json:"unchanged"`
	Importer Answer            `json:"importerCompiles"`
	// Problems says for each question that is answered no what went wrong.
	Problems map[string]string `json:"problems"`
}

// The questions of a trial, as Problems names them.
const (
	AskExit       = "exit"
	AskBuilders   = "builders"
	AskCompiles   = "compiles"
	AskAPIVersion = "apiVersionRight"
	AskScope      = "scopeRight"
	AskOnlySet    = "sendsOnlySet"
	AskAccepted   = "accepted"
	AskUnchanged  = "unchanged"
	AskImporter   = "importerCompiles"
)

// questionsInOrder starts with those of builderAnswers.
var questionsInOrder = []string{AskExit, AskBuilders, AskCompiles, AskAPIVersion, AskScope, AskOnlySet, AskAccepted, AskUnchanged, AskImporter}

func (t Trial) builderAnswers() []Answer {
	return []Answer{AnswerOf(t.Exit == 0), t.Builders, t.Compiles, t.APIVersion, t.Scope, t.OnlySet, t.Accepted}
}

// Detail is the first thing that went wrong, or "".
func (t Trial) Detail() string {
	for _, question := range questionsInOrder {
		if problem := t.Problems[question]; problem != "" {
			return problem
		}
	}
	return ""
}

func (t Trial) breakage() string { return cmp.Or(t.Problems[AskUnchanged], t.Problems[AskImporter]) }

// Works reports whether the trial gave builders that do their job.
func (t Trial) Works() bool {
	return !slices.ContainsFunc(t.builderAnswers(), func(a Answer) bool { return a != Yes })
}

// Unchanged sums up Same.
func (t Trial) Unchanged() Answer {
	answer := Untried
	for _, name := range []string{"crd", "deepcopy", "rbac", "webhook"} {
		if answer = t.Same[name]; answer != Yes {
			break
		}
	}
	return answer
}

func (t Trial) breaks() bool { return t.Importer == No || t.Unchanged() == No }

// The conclusions about an edit.
const (
	Necessary    = "necessary"
	NotNecessary = "not necessary"
	// BreakingEdit is an edit that breaks users, or whose absence does.
	BreakingEdit = "breaking"
	DoesNotApply = "does not apply here"
	// Undecided is for a generator that does not work even with every edit.
	Undecided = "undecided"
)

// Conclusion is what the trials say about one edit under one generator.
type Conclusion struct {
	Generator Tool   `json:"generator"`
	Edit      string `json:"edit"`
	Result    string `json:"result"`
	Because   string `json:"because"`
}

// Conclude compares each trial with the one of its generator that has every edit.
func (s *Study) Conclude() {
	s.Conclusions, s.NextSteps, s.GroupNameUses = []Conclusion{}, notNil(s.NextSteps), notNil(s.GroupNameUses)
	for _, t := range s.Rows {
		if !slices.Contains(Edits, t.LeftOut) {
			continue
		}
		all := s.trial(t.Generator, Nothing)
		worse := ""
		for i, answer := range t.builderAnswers() {
			if answer == No && all.builderAnswers()[i] == Yes {
				worse = cmp.Or(worse, questionsInOrder[i])
			}
		}
		c := Conclusion{Generator: t.Generator, Edit: t.LeftOut}
		switch {
		case t.Inapplicable != "":
			c.Result, c.Because = DoesNotApply, t.Inapplicable
		case t.breaks() && !all.breaks():
			c.Result, c.Because = BreakingEdit, "without it, "+t.breakage()
		case all.breaks() && !t.breaks():
			c.Result, c.Because = BreakingEdit, "with it, "+all.breakage()
		case worse != "":
			c.Result, c.Because = Necessary, "without it, "+t.Problems[worse]
		case t.Works():
			c.Result, c.Because = NotNecessary, "the builders work without it"
		case t.LeftOut == EditDocGo && t.APIVersion == Yes && t.Accepted != Untried:
			c.Result, c.Because = NotNecessary, "the apiVersion is right without it, and nothing else gets worse"
		case all.Detail() == "":
			c.Result, c.Because = Undecided, "no server judged the builders"
		default:
			c.Result, c.Because = Undecided, "even with every edit, "+all.Detail()
		}
		s.Conclusions = append(s.Conclusions, c)
	}
}

func (s *Study) trial(generator Tool, leftOut string) Trial {
	for _, t := range s.Rows {
		if t.Generator == generator && t.LeftOut == leftOut {
			return t
		}
	}
	return Trial{}
}

func (s *Study) conclusion(generator Tool, edit string) Conclusion {
	for _, c := range s.Conclusions {
		if c.Generator == generator && c.Edit == edit {
			return c
		}
	}
	return Conclusion{Result: "not tried"}
}

// generators lists them as they were tried: applyconfiguration-gen, and then
// controller-gen from the newest to the oldest.
func (s *Study) generators() (tools []Tool) {
	for _, t := range s.Rows {
		if !slices.Contains(tools, t.Generator) {
			tools = append(tools, t.Generator)
		}
	}
	return tools
}

func (t Tool) String() string { return t.Name + " " + t.Version }

// NextStep is one thing that users do next with the Kubebuilder CLI.
type NextStep struct {
	Name    string  `json:"name"`
	Command string  `json:"command"`
	Before  Attempt `json:"before"`
	After   Attempt `json:"after"`
}

// Attempt is a CLI command, make generate manifests and a build.
type Attempt struct {
	Works  bool   `json:"works"`
	Detail string `json:"detail,omitempty"`
	// Builder is whether the new Kind then has a builder.
	Builder bool `json:"builder"`
}

// Regressed reports whether the migration is to blame. What failed before is not its doing.
func (n NextStep) Regressed() bool { return n.Before.Works && !n.After.Works }

// SourceLink is a line in the source of a pinned tool.
type SourceLink struct {
	Position
	URL  string `json:"url"`
	Role string `json:"role"`
}
