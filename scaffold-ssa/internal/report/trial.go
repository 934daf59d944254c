package report

import (
	"cmp"
	"slices"
)

// Trial is one row of a [Study]: a migration with one generator and one edit left out, and what came of it.
type Trial struct {
	Generator Tool `json:"generator"`
	LeftOut   Edit `json:"leftOut"`
	// Inapplicable says why leaving the edit out changes nothing in this project. Such a trial is not run.
	Inapplicable string `json:"inapplicable,omitempty"`
	// Exit is the generator's exit status.
	Exit int `json:"exit"`
	// Builders says whether every Kind got a builder.
	Builders Answer `json:"builders"`
	Compiles Answer `json:"compiles"`
	// APIVersions are the values that the constructors set, the wrong ones first.
	// APIVersion says whether all match their CRDs.
	APIVersions []string `json:"apiVersions"`
	APIVersion  Answer   `json:"apiVersionRight"`
	Scope       Answer   `json:"scopeRight"`
	OnlySet     Answer   `json:"sendsOnlySet"`
	Accepted    Answer   `json:"accepted"`
	// Same says whether each Output is unchanged. An output that the project does not have has no key.
	Same     map[Output]Answer `json:"unchanged"`
	Importer Answer            `json:"importerCompiles"`
	// Problems says what went wrong, for each question that is answered No or InPart.
	Problems map[Question]string `json:"problems"`
}

// Edit names the part of the migration that a trial leaves out.
type Edit string

const (
	Nothing       Edit = "nothing"
	EditDocGo     Edit = "doc.go"
	EditRename    Edit = "rename"
	EditAlias     Edit = "alias"
	EditGenclient Edit = "+genclient"
	EditScope     Edit = "scope marker"
	EditMapping   Edit = "type mapping"
	Everything    Edit = "everything"
)

// Edits lists the single edits, which are all but Nothing and Everything.
var Edits = []Edit{EditDocGo, EditRename, EditAlias, EditGenclient, EditScope, EditMapping}

// Output is a kind of file that controller-gen writes.
type Output string

const (
	OutputCRD      Output = "crd"
	OutputDeepCopy Output = "deepcopy"
	OutputRBAC     Output = "rbac"
	OutputWebhook  Output = "webhook"
)

var Outputs = []Output{OutputCRD, OutputDeepCopy, OutputRBAC, OutputWebhook}

// Question is something that each trial finds out. Its value is the JSON name of the Trial's field.
type Question string

const (
	AskExit       Question = "exit"
	AskBuilders   Question = "builders"
	AskCompiles   Question = "compiles"
	AskAPIVersion Question = "apiVersionRight"
	AskScope      Question = "scopeRight"
	AskOnlySet    Question = "sendsOnlySet"
	AskAccepted   Question = "accepted"
	AskUnchanged  Question = "unchanged"
	AskImporter   Question = "importerCompiles"
)

var (
	// BuilderQuestions are about the generator's output, in the order in which a trial reaches them.
	BuilderQuestions = append([]Question{AskExit, AskBuilders, AskCompiles}, runtimeQuestions...)
	// runtimeQuestions are answered by running the builders.
	runtimeQuestions = []Question{AskAPIVersion, AskScope, AskOnlySet, AskAccepted}
	// projectQuestions are about what the migration does to the project and its importers.
	projectQuestions = []Question{AskUnchanged, AskImporter}
)

// Answer is what a trial found for one Question.
type Answer string

const (
	Yes Answer = "yes"
	// InPart means that the check behind the answer is Limited.
	InPart Answer = "in part"
	No     Answer = "no"
	// Untried means that the trial did not get that far.
	Untried Answer = "untried"
)

func AnswerOf(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

func (t Trial) Answer(question Question) Answer {
	return map[Question]Answer{
		AskExit:       AnswerOf(t.Exit == 0),
		AskBuilders:   t.Builders,
		AskCompiles:   t.Compiles,
		AskAPIVersion: t.APIVersion,
		AskScope:      t.Scope,
		AskOnlySet:    t.OnlySet,
		AskAccepted:   t.Accepted,
		AskUnchanged:  t.unchanged(),
		AskImporter:   t.Importer,
	}[question]
}

func (t Trial) unchanged() Answer {
	for _, output := range Outputs {
		if answer, applies := t.Same[output]; applies && answer != Yes {
			return answer
		}
	}
	return cmp.Or(t.Same[OutputCRD], Untried) // every project has CRDs
}

// EffectiveAnswer is like Answer, but returns Untried for a Yes from builders that do not compile as a whole.
// A single package of them may still run and answer, which is of no use to the project.
func (t Trial) EffectiveAnswer(question Question) Answer {
	answer := t.Answer(question)
	if answer == Yes && t.Compiles == No && slices.Contains(runtimeQuestions, question) {
		return Untried
	}
	return answer
}

// FirstProblem returns the first thing that went wrong in the trial.
func (t Trial) FirstProblem() (problem string, found bool) {
	for _, question := range slices.Concat(BuilderQuestions, projectQuestions) {
		if problem, ok := t.Problems[question]; ok {
			return problem, true
		}
	}
	return "", false
}

// BuildersWork reports whether every question about the builders is answered Yes.
func (t Trial) BuildersWork() bool { return t.allYes(BuilderQuestions) }

// BuildersFail reports whether any question about the builders is answered No.
func (t Trial) BuildersFail() bool { return t.anyNo(BuilderQuestions) }

// Flawless reports whether every question is answered Yes: the builders work, and nothing breaks.
func (t Trial) Flawless() bool { return t.BuildersWork() && t.allYes(projectQuestions) }

// Breaks reports whether the migration changed controller-gen's output or broke an importer.
func (t Trial) Breaks() bool { return t.anyNo(projectQuestions) }

// Breakage says what a trial that Breaks has broken.
func (t Trial) Breakage() string { return cmp.Or(t.Problems[AskUnchanged], t.Problems[AskImporter]) }

func (t Trial) allYes(questions []Question) bool {
	return !slices.ContainsFunc(questions, func(q Question) bool { return t.Answer(q) != Yes })
}

func (t Trial) anyNo(questions []Question) bool {
	return slices.ContainsFunc(questions, func(q Question) bool { return t.Answer(q) == No })
}
