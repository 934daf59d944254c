package report

import (
	"path"
	"slices"
)

// Study is the result of the study command, which migrates a project many times with one edit left out each time.
type Study struct {
	// Rows are grouped by generator. Each group starts with its control: the trial that makes every edit.
	Rows        []Trial      `json:"rows"`
	Conclusions []Conclusion `json:"conclusions"`
	NextSteps   []NextStep   `json:"nextSteps"`
	// GroupNameUses are the lines in controller-tools that handle +groupName.
	GroupNameUses []SourceLink `json:"groupNameUses"`
	// Diff shows the migration with every edit, without its generated files.
	Diff string `json:"diff"`
}

// Conclusion says whether one generator needs one edit.
type Conclusion struct {
	Generator Tool      `json:"generator"`
	Edit      Edit      `json:"edit"`
	Result    Necessity `json:"result"`
	Because   string    `json:"because"`
}

// Necessity says whether an edit must be made.
type Necessity string

const (
	Necessary    Necessity = "necessary"
	NotNecessary Necessity = "not necessary"
	// BreakingEdit means that making the edit breaks users, or that leaving it out does.
	BreakingEdit Necessity = "breaking"
	DoesNotApply Necessity = "does not apply here"
	// Undecided means that the builders were not shown to work even with every edit.
	Undecided Necessity = "undecided"
)

// NextStep is a Kubebuilder command that users may run later, tried before and after the migration.
type NextStep struct {
	Name    Task    `json:"name"`
	Command string  `json:"command"`
	Before  Attempt `json:"before"`
	After   Attempt `json:"after"`
}

// Task names a NextStep.
type Task string

const (
	AddGroup   Task = "create api in a new group"
	AddVersion Task = "create api for a new version"
	AddKind    Task = "create api for a second Kind"
	AddWebhook Task = "create webhook"
	AddSSAKind Task = "create api --ssa"
)

// Attempt is the outcome of a Kubebuilder command followed by "make generate manifests" and "go build".
type Attempt struct {
	Works  bool   `json:"works"`
	Detail string `json:"detail,omitempty"`
	// Builder says whether the new Kind got a builder.
	Builder bool `json:"builder"`
}

// SourceLink points to a line in the source of a tool's release.
type SourceLink struct {
	Position
	URL  string `json:"url"`
	Role Role   `json:"role"`
}

// Role is what a line of source does with a marker.
type Role string

const (
	RoleDefines Role = "defines the marker"
	RoleReads   Role = "reads the marker"
	RoleUses    Role = "uses what was read"
)

// Generators lists the generators in the order in which they were tried:
// applyconfiguration-gen, and then controller-gen from the newest release to the oldest.
func (s *Study) Generators() []Tool {
	var tools []Tool
	for _, row := range s.Rows {
		if !slices.Contains(tools, row.Generator) {
			tools = append(tools, row.Generator)
		}
	}
	return tools
}

// Primary returns the first generator, applyconfiguration-gen, which Kubebuilder's issue asks about.
func (s *Study) Primary() Tool {
	if len(s.Rows) == 0 {
		return Tool{}
	}
	return s.Rows[0].Generator
}

// Row returns the trial of a generator with an edit left out, or the zero Trial if the study has none.
func (s *Study) Row(generator Tool, leftOut Edit) Trial {
	for _, row := range s.Rows {
		if row.Generator == generator && row.LeftOut == leftOut {
			return row
		}
	}
	return Trial{}
}

// Control returns the primary generator's trial with every edit made.
func (s *Study) Control() Trial { return s.Row(s.Primary(), Nothing) }

// Conclusion returns the conclusion about an edit. Its result is "not tried" if the study has none.
func (s *Study) Conclusion(generator Tool, edit Edit) Conclusion {
	for _, c := range s.Conclusions {
		if c.Generator == generator && c.Edit == edit {
			return c
		}
	}
	return Conclusion{Result: "not tried"}
}

// BreaksIfLeftOut reports whether users break when an edit is left out, as opposed to when it is made.
func (s *Study) BreaksIfLeftOut(generator Tool, edit Edit) bool {
	return s.Conclusion(generator, edit).Result == BreakingEdit && s.Row(generator, edit).Breaks()
}

// Failures counts the Trials in which a generator's builders were wrong or missing.
// Silent counts those among them in which the generator still exited 0.
type Failures struct{ Trials, Silent int }

func (s *Study) FailuresOf(generator Tool) Failures {
	var failures Failures
	for _, row := range s.Rows {
		if row.Generator != generator || row.Inapplicable != "" || !row.BuildersFail() {
			continue
		}
		failures.Trials++
		if row.Exit == 0 {
			failures.Silent++
		}
	}
	return failures
}

// Regressions lists the next steps that work before the migration and fail after it.
func (s *Study) Regressions() []string {
	var names []string
	for _, step := range s.NextSteps {
		if step.Before.Works && !step.After.Works {
			names = append(names, string(step.Name))
		}
	}
	return names
}

// GroupNameReaders returns the lines of controller-tools that read +groupName.
func (s *Study) GroupNameReaders() []SourceLink {
	return slices.DeleteFunc(slices.Clone(s.GroupNameUses), func(link SourceLink) bool {
		return link.Role != RoleReads
	})
}

// GroupNameUsers names the generators of controller-tools that use the marker's value.
func (s *Study) GroupNameUsers() []string {
	var users []string
	for _, link := range s.GroupNameUses {
		generator := path.Base(path.Dir(link.File))
		if link.Role == RoleUses && !slices.Contains(users, generator) {
			users = append(users, generator)
		}
	}
	return users
}
