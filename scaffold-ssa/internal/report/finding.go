package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Finding is something that a rule found in the project. Create one with [Rule.Found].
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Position
	// Field names what the finding is about, such as "Widget.spec.ports".
	Field string `json:"field,omitempty"`
	// Change says in a few words what has changed since the git ref. Accept entries in the config match on it.
	Change  string `json:"change,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// Accepted is the reason from the config's accept entry, if one matches the finding.
	Accepted string  `json:"accepted,omitempty"`
	Applies  []Apply `json:"applies,omitempty"`
	// Witness is an object, as YAML for kubectl, that reproduces the finding on a server.
	Witness string `json:"witness,omitempty"`
	// Observed is what a rehearsal saw.
	Observed *Observation `json:"observed,omitempty"`
	// Fact is a key shared by findings with the same cause, such as one changed field in a type
	// that three Kinds embed. The formats for people show such findings as one entry.
	Fact string `json:"fact,omitempty"`
	// New says that the git ref does not have the finding. It is nil in a run without a ref.
	New *bool `json:"new,omitempty"`
}

// Apply is one of the requests that reproduce a finding on a server.
type Apply struct {
	Manager string          `json:"manager"`
	CRD     string          `json:"crd"`
	Object  json.RawMessage `json:"object"`
	Result  string          `json:"result"`
}

// IsOpen reports whether the finding has this severity and is not accepted.
func (f Finding) IsOpen(severity Severity) bool { return f.Severity == severity && f.Accepted == "" }

// IsOld reports whether the git ref has the finding too.
func (f Finding) IsOld() bool { return f.New != nil && !*f.New }

// FactOf returns f.Fact, or derives one that is the same for findings which differ only in position and field.
func FactOf(f Finding) string {
	if f.Fact != "" {
		return f.Fact
	}
	if f.Change != "" {
		// Kinds that share a type have the same change under different paths.
		return Digest(f.Rule, f.Change, f.Field[strings.LastIndex(f.Field, ".")+1:])
	}
	return Digest(f.Rule, strings.ReplaceAll(f.Message, f.Field, ""), f.Fix)
}

// Digest returns a short hash of a list of strings.
func Digest(texts ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}

// Rank returns a sort key for the severity: lowest for errors, and highest for accepted findings.
func (f Finding) Rank() int {
	order := []Severity{Error, Warning, Note, Off}
	if f.Accepted != "" {
		return len(order)
	}
	return slices.Index(order, f.Severity)
}

// SortFindings puts the most important findings first.
func SortFindings(findings []Finding) { slices.SortFunc(findings, compareFindings) }

func compareFindings(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.Rank(), b.Rank()),
		compareRules(RuleNamed(a.Rule), RuleNamed(b.Rule)),
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Field, b.Field),
		cmp.Compare(a.Message, b.Message),
		cmp.Compare(a.Change, b.Change),
	)
}
