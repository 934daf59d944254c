// Package report owns the result of a run, and its JSON form. Every step speaks
// to the user through these types. It must not know how a result comes about, or
// how it is shown to people: package render does that.
package report

// SchemaVersion is the version of the JSON form. Fields are only ever added to it.
const SchemaVersion = 1

// Report is all that one run found out about one project.
type Report struct {
	SchemaVersion int     `json:"schemaVersion"`
	Command       Command `json:"command"`
	Project       string  `json:"project"`
	// Directory is the project's folder in its git repository, unless that is the top.
	Directory string  `json:"directory,omitempty"`
	Verdict   Verdict `json:"verdict"`
	// Strict says that a warning or an incomplete verdict fails the run.
	Strict bool `json:"strict,omitempty"`
	// Reused says that the results are those of an earlier assess, whose inputs were all the same.
	Reused bool `json:"reused,omitempty"`
	// Breaking is true for a breaking change, be it asked for or accepted.
	Breaking bool      `json:"breaking"`
	Against  string    `json:"against,omitempty"`
	Written  bool      `json:"written"`
	Server   *Server   `json:"server,omitempty"`
	Tools    []Tool    `json:"tools"`
	Kinds    []Kind    `json:"kinds"`
	Changes  []Change  `json:"changes"`
	Checks   []Result  `json:"checks"`
	Findings []Finding `json:"findings"`
	// Mended are the findings that the ref has, at its own lines, and that are gone.
	Mended    []Finding  `json:"mended,omitempty"`
	Snippet   string     `json:"snippet,omitempty"`
	Study     *Study     `json:"study,omitempty"`
	Rehearsed *Rehearsed `json:"rehearsed,omitempty"`
	Writes    *Writes    `json:"writes,omitempty"`
}

// Command is the one that wrote a report.
type Command string

// The commands that write a report.
const (
	CommandAssess   Command = "assess"
	CommandMigrate  Command = "migrate"
	CommandCheck    Command = "check"
	CommandStudy    Command = "study"
	CommandRehearse Command = "rehearse"
	CommandWrites   Command = "writes"
)

// Server is where the proof ran.
type Server struct {
	Backend string `json:"backend"`
	Version string `json:"version"`
}

// Tool is a program or library whose version bears on the result.
type Tool struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

func (t Tool) String() string { return t.Name + " " + t.Version }

// Kind is one version of one CRD.
type Kind struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
	Scope   string `json:"scope"`
	// Unserved marks a version that the CRD has and does not serve, so that nothing can be applied to it.
	Unserved bool `json:"unserved,omitempty"`
	// Builders is the import path of the Kind's builders.
	Builders string `json:"builders,omitempty"`
	// Proven means that its builder's JSON was applied and read back, and that
	// none of its checks failed.
	Proven bool `json:"proven"`
	// Fields counts the schema's leaves, and Exercised those that went through
	// a setter to the server and came back.
	Fields    int `json:"fields"`
	Exercised int `json:"fieldsExercised"`
}

// Subject is how checks name the Kind.
func (k Kind) Subject() string { return k.Group + "/" + k.Version + " " + k.Kind }

// Change is one file that the migration touches.
type Change struct {
	Path      string `json:"path"`
	Action    string `json:"action"`
	Generated bool   `json:"generated"`
	Added     int    `json:"linesAdded"`
	Removed   int    `json:"linesRemoved"`
}

// Part is what one step has to say.
type Part struct {
	Kinds    []Kind
	Checks   []Result
	Findings []Finding
}

// PartOf is the part that holds these results and nothing else.
func PartOf(results ...Result) Part { return Part{Checks: results} }

// Join puts parts together.
func Join(parts ...Part) Part {
	var all Part
	for _, part := range parts {
		all.Kinds = append(all.Kinds, part.Kinds...)
		all.Checks = append(all.Checks, part.Checks...)
		all.Findings = append(all.Findings, part.Findings...)
	}
	return all
}
