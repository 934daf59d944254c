package report

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Finding is a fact about the project. [Rule.Found] makes one.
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

// IsOpen reports whether the finding has this severity and is not accepted.
func (f Finding) IsOpen(severity Severity) bool { return f.Severity == severity && f.Accepted == "" }

// Rank orders findings by how much they matter: errors first, and the accepted last.
func (f Finding) Rank() int {
	order := []Severity{Error, Warning, Note}
	if f.Accepted != "" {
		return len(order)
	}
	return slices.Index(order, f.Severity)
}

// SortFindings puts the most important first.
func SortFindings(findings []Finding) { slices.SortFunc(findings, compareFindings) }

func compareFindings(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(a.Rank(), b.Rank()),
		compareRules(RuleNamed(a.Rule), RuleNamed(b.Rule)),
		cmp.Compare(a.File, b.File),
		cmp.Compare(a.Line, b.Line),
		cmp.Compare(a.Field, b.Field),
		cmp.Compare(a.Message, b.Message),
	)
}
