// Package report holds the result of a run and renders it. It knows nothing of
// how a result comes about; every step speaks to the user through these types.
package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// SchemaVersion is the version of the JSON form. Fields are only ever added to it.
const SchemaVersion = 1

// Report is all that one run found out about one project.
type Report struct {
	SchemaVersion int     `json:"schemaVersion"`
	Command       string  `json:"command"`
	Project       string  `json:"project"`
	Verdict       Verdict `json:"verdict"`
	// Breaking is true for a breaking change, be it asked for or accepted.
	Breaking bool      `json:"breaking"`
	Against  string    `json:"against,omitempty"`
	Written  bool      `json:"written"`
	Server   *Server   `json:"server,omitempty"`
	Tools    []Tool    `json:"tools"`
	Kinds    []Kind    `json:"kinds"`
	Changes  []Change  `json:"changes"`
	Checks   []Check   `json:"checks"`
	Findings []Finding `json:"findings"`
	Snippet  string    `json:"snippet,omitempty"`
	Study    *Study    `json:"study,omitempty"`
}

// Verdict sums up the checks.
type Verdict string

// The verdicts. Incomplete means that a check was skipped or limited.
const (
	VerdictPassed     Verdict = "passed"
	VerdictIncomplete Verdict = "incomplete"
	VerdictFailed     Verdict = "failed"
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

// Kind is one version of one CRD.
type Kind struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
	Scope   string `json:"scope"`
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

// Status is the outcome of a check.
type Status string

// The statuses. Limited means that the check holds but for what findings name.
const (
	Passed  Status = "passed"
	Limited Status = "limited"
	Skipped Status = "skipped"
	Failed  Status = "failed"
)

// Check is one claim about one subject, and the evidence for or against it.
type Check struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
	Status  Status `json:"status"`
	Reason  string `json:"reason"`
}

// Position is a line of a file, relative to the project. Line 0 is the whole file.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Errorf is an error at p that keeps the tool from its job, with the next step.
func (p Position) Errorf(next, format string, args ...any) error {
	return fmt.Errorf("%s: %s\n  %s", p, fmt.Sprintf(format, args...), next)
}

// Finding is a fact about the project.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Position
	// Field names what the finding is about, such as "Widget.spec.ports".
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// Accepted is the reason that the project gave for living with it.
	Accepted string  `json:"accepted,omitempty"`
	Applies  []Apply `json:"applies,omitempty"`
}

// Apply is one request that shows a finding on a server.
type Apply struct {
	Manager string          `json:"manager"`
	CRD     string          `json:"crd"`
	Object  json.RawMessage `json:"object"`
	Result  string          `json:"result"`
}

// Judge makes a check from the findings that speak against it.
func Judge(id, subject, evidence string, findings []Finding) Check {
	check := Check{ID: id, Subject: subject, Status: Passed, Reason: evidence}
	for _, f := range findings {
		switch {
		case f.Severity == Error && f.Accepted == "":
			return Check{ID: id, Subject: subject, Status: Failed, Reason: f.Message}
		case f.Severity != Note && check.Status == Passed:
			check.Status, check.Reason = Limited, "holds but for: "+f.Message
		}
	}
	return check
}

// Finish orders the report and works out what follows from its parts.
func (r *Report) Finish() {
	r.SchemaVersion = SchemaVersion
	r.Tools, r.Kinds, r.Changes = notNil(r.Tools), notNil(r.Kinds), notNil(r.Changes)
	r.Checks, r.Findings = notNil(r.Checks), notNil(r.Findings)
	slices.SortFunc(r.Kinds, func(a, b Kind) int { return cmp.Compare(a.Subject(), b.Subject()) })
	slices.SortStableFunc(r.Checks, func(a, b Check) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Reason, b.Reason))
	})
	SortFindings(r.Findings)
	r.Findings = slices.CompactFunc(r.Findings, func(a, b Finding) bool { return compareFindings(a, b) == 0 })

	r.Breaking = slices.ContainsFunc(r.Findings, func(f Finding) bool { return RuleNamed(f.Rule).Breaking })
	count := r.countChecks()
	switch {
	case count[Failed] > 0 || r.openFindings(Error) > 0:
		r.Verdict = VerdictFailed
	case count[Passed] > 0 && count[Passed] == len(r.Checks):
		r.Verdict = VerdictPassed
	default:
		r.Verdict = VerdictIncomplete
	}
}

// OK reports whether the run earns exit status 0.
func (r *Report) OK(strict bool) bool {
	if strict {
		return r.Verdict == VerdictPassed && r.openFindings(Warning) == 0
	}
	return r.Verdict == VerdictPassed || r.Verdict == VerdictIncomplete
}

// SortFindings puts the most important first.
func SortFindings(findings []Finding) { slices.SortFunc(findings, compareFindings) }

func compareFindings(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.rank(), b.rank()), cmp.Compare(ruleRank(a.Rule), ruleRank(b.Rule)), cmp.Compare(a.Rule, b.Rule),
		cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Message, b.Message))
}

// rank puts the most important first and the accepted last.
func (f Finding) rank() int {
	order := []Severity{Error, Warning, Note}
	if f.Accepted != "" {
		return len(order)
	}
	return slices.Index(order, f.Severity)
}

func (r *Report) countChecks() map[Status]int {
	count := map[Status]int{}
	for _, c := range r.Checks {
		count[c.Status]++
	}
	return count
}

func (r *Report) openFindings(severity Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity && f.Accepted == "" {
			n++
		}
	}
	return n
}

// notNil makes an empty list show as [] in JSON.
func notNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
