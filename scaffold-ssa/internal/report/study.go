package report

// Study is the result of leaving out each edit in turn. This is its saved form;
// package study draws the conclusions, and words them.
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

// Edit is what a trial leaves out.
type Edit string

// The single edits, and the two extremes.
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

// Answer is what a trial found for one question.
type Answer string

// The answers. InPart is that of a check that is limited. Untried means that the trial did not get that far.
const (
	Yes     Answer = "yes"
	InPart  Answer = "in part"
	No      Answer = "no"
	Untried Answer = "untried"
)

// AnswerOf is Yes or No.
func AnswerOf(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

// Trial is one staged migration.
type Trial struct {
	Generator Tool `json:"generator"`
	LeftOut   Edit `json:"leftOut"`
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
	// Same says for each Output that the project has whether it is unchanged.
	Same     map[Output]Answer `json:"unchanged"`
	Importer Answer            `json:"importerCompiles"`
	// Problems says for each question that is answered no what went wrong.
	Problems map[Question]string `json:"problems"`
}

// Output is one of the things that controller-gen makes.
type Output string

// The outputs.
const (
	OutputCRD      Output = "crd"
	OutputDeepCopy Output = "deepcopy"
	OutputRBAC     Output = "rbac"
	OutputWebhook  Output = "webhook"
)

// Outputs lists them all.
var Outputs = []Output{OutputCRD, OutputDeepCopy, OutputRBAC, OutputWebhook}

// Question is one that each trial answers.
type Question string

// The questions.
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

// Conclusion is what the trials say about one edit under one generator.
type Conclusion struct {
	Generator Tool      `json:"generator"`
	Edit      Edit      `json:"edit"`
	Result    Necessity `json:"result"`
	Because   string    `json:"because"`
}

// Necessity is whether an edit must be made.
type Necessity string

// The necessities.
const (
	Necessary    Necessity = "necessary"
	NotNecessary Necessity = "not necessary"
	// BreakingEdit is an edit that breaks users, or whose absence does.
	BreakingEdit Necessity = "breaking"
	DoesNotApply Necessity = "does not apply here"
	// Undecided is for a generator that does not work even with every edit.
	Undecided Necessity = "undecided"
)

// NextStep is one thing that users do next with the Kubebuilder CLI.
type NextStep struct {
	Name    Task    `json:"name"`
	Command string  `json:"command"`
	Before  Attempt `json:"before"`
	After   Attempt `json:"after"`
}

// Task tells one next step from another.
type Task string

// The tasks.
const (
	AddGroup   Task = "create api in a new group"
	AddVersion Task = "create api for a new version"
	AddKind    Task = "create api for a second Kind"
	AddWebhook Task = "create webhook"
	AddSSAKind Task = "create api --ssa"
)

// Attempt is a CLI command, make generate manifests and a build.
type Attempt struct {
	Works  bool   `json:"works"`
	Detail string `json:"detail,omitempty"`
	// Builder is whether the new Kind then has a builder.
	Builder bool `json:"builder"`
}

// SourceLink is a line in the source of a pinned tool.
type SourceLink struct {
	Position
	URL  string `json:"url"`
	Role Role   `json:"role"`
}

// Role is what a line of source does with a marker.
type Role string

// The roles.
const (
	RoleDefines Role = "defines the marker"
	RoleReads   Role = "reads the marker"
	RoleUses    Role = "uses what was read"
)
