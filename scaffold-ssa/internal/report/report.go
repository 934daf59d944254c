// Package report defines what a run tells its user: the [Report] and its JSON form, the [Progress] of
// the steps, and the error for bad input ([Problem]). It must not know how a result comes about,
// or how it is shown to people: package render does that.
package report

import (
	"bytes"
	_ "embed" // for the schema
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// SchemaVersion is the version of the JSON form. Fields are only ever added to it.
const SchemaVersion = 1

// Report is the result of one command on one project.
type Report struct {
	SchemaVersion int     `json:"schemaVersion"`
	Command       Command `json:"command"`
	Project       string  `json:"project"`
	// Directory is the project's path in its git repository. It is empty at the top.
	Directory string  `json:"directory,omitempty"`
	Verdict   Verdict `json:"verdict"`
	// Strict says that a warning or an incomplete verdict fails the run.
	Strict bool `json:"strict,omitempty"`
	// Reused says that the results come from an earlier assess with the same inputs.
	Reused bool `json:"reused,omitempty"`
	// Breaking says that a breaking change was found, even if the user asked for it, accepted it or turned it off.
	Breaking bool      `json:"breaking"`
	Against  string    `json:"against,omitempty"`
	Written  bool      `json:"written"`
	Server   *Server   `json:"server,omitempty"`
	Tools    []Tool    `json:"tools"`
	Kinds    []Kind    `json:"kinds"`
	Changes  []Change  `json:"changes"`
	Checks   []Result  `json:"checks"`
	Findings []Finding `json:"findings"`
	// Fixed lists the findings of the git ref that have since been fixed. Their positions are in the ref's files.
	Fixed     []Finding  `json:"mended,omitempty"`
	Snippet   string     `json:"snippet,omitempty"`
	Study     *Study     `json:"study,omitempty"`
	Rehearsed *Rehearsed `json:"rehearsed,omitempty"`
	Writes    *Writes    `json:"writes,omitempty"`
}

// Schema is the JSON Schema of a report.
//
//go:embed report.schema.json
var Schema []byte

// Parse reads saved JSON: one report, or a list of them.
func Parse(data []byte) ([]*Report, error) {
	data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff")))
	if !bytes.HasPrefix(data, []byte("[")) {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	var reports []*Report
	if err := json.Unmarshal(data, &reports); err != nil {
		return nil, err
	}
	if len(reports) == 0 {
		return nil, errors.New("it holds no report")
	}
	for _, r := range reports {
		switch {
		case r == nil || r.SchemaVersion < 1:
			return nil, errors.New("it has no schemaVersion")
		case r.SchemaVersion > SchemaVersion:
			return nil, fmt.Errorf("its schemaVersion is %d, which needs a newer scaffold-ssa", r.SchemaVersion)
		case !slices.Contains([]Verdict{VerdictPassed, VerdictIncomplete, VerdictFailed}, r.Verdict):
			return nil, fmt.Errorf("its verdict is %q", r.Verdict)
		}
	}
	return reports, nil
}

// Command names the subcommand that wrote a report.
type Command string

const (
	CommandAssess   Command = "assess"
	CommandMigrate  Command = "migrate"
	CommandCheck    Command = "check"
	CommandStudy    Command = "study"
	CommandRehearse Command = "rehearse"
	CommandWrites   Command = "writes"
)

// Server describes the API server that the run used.
type Server struct {
	Backend string `json:"backend"`
	Version string `json:"version"`
}

// Tool is a program or library whose version can affect the result.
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
	// Unserved marks a version with "served: false", to which nothing can be applied.
	Unserved bool `json:"unserved,omitempty"`
	// Builders is the import path of the Kind's builders.
	Builders string `json:"builders,omitempty"`
	// Proven means that an object from the Kind's builder was applied and read back, and no check of the Kind failed.
	Proven bool `json:"proven"`
	// Fields counts the leaf fields of the schema. Exercised counts the leaf fields that were
	// set through a builder, applied, and read back from the server.
	Fields    int `json:"fields"`
	Exercised int `json:"fieldsExercised"`
}

// Subject returns the name that checks use for the Kind, such as "shop.example.com/v1 Widget".
func (k Kind) Subject() string { return k.Group + "/" + k.Version + " " + k.Kind }

// Change is one file that the migration touches.
type Change struct {
	Path      string `json:"path"`
	Action    string `json:"action"`
	Generated bool   `json:"generated"`
	Added     int    `json:"linesAdded"`
	Removed   int    `json:"linesRemoved"`
}

// Part is one step's contribution to a report.
type Part struct {
	Kinds    []Kind
	Checks   []Result
	Findings []Finding
}

func PartOf(results ...Result) Part { return Part{Checks: results} }

func Join(parts ...Part) Part {
	var all Part
	for _, part := range parts {
		all.Kinds = append(all.Kinds, part.Kinds...)
		all.Checks = append(all.Checks, part.Checks...)
		all.Findings = append(all.Findings, part.Findings...)
	}
	return all
}
