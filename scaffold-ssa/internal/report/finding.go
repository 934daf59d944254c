package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Finding is a fact about the project. [Rule.Found] makes one.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Position
	// Field names what the finding is about, such as "Widget.spec.ports".
	Field string `json:"field,omitempty"`
	// Change says in few words what has changed since a ref. An accept entry can name it.
	Change  string `json:"change,omitempty"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// Accepted is the reason that the project gave for living with it.
	Accepted string  `json:"accepted,omitempty"`
	Applies  []Apply `json:"applies,omitempty"`
	// Witness is YAML for kubectl: an object that shows the finding on a server.
	Witness string `json:"witness,omitempty"`
	// Observed is the evidence of a rehearsal.
	Observed *Observation `json:"observed,omitempty"`
	// Fact is the same for findings that say one thing of several places, or in several ways.
	Fact string `json:"fact,omitempty"`
	// New says whether the ref was without it. A run that has no ref leaves it nil.
	New *bool `json:"new,omitempty"`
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

// IsOld reports whether the ref has the finding too.
func (f Finding) IsOld() bool { return f.New != nil && !*f.New }

// FactOf is the finding's Fact. One that has none yet shares it with the findings that
// differ from it only in their place.
func FactOf(f Finding) string {
	if f.Fact != "" {
		return f.Fact
	}
	if f.Change != "" {
		// Kinds that share a type have the same change under different paths.
		return Digest(f.Rule, f.Change, f.Field[strings.LastIndex(f.Field, ".")+1:])
	}
	return Digest(f.Rule, f.Statement(), f.Fix)
}

// Statement is the message without the name of what it is about.
func (f Finding) Statement() string {
	if f.Field == "" {
		return f.Message
	}
	return strings.ReplaceAll(f.Message, f.Field, "")
}

// Digest is a short name for a list of texts.
func Digest(texts ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}

// Rank orders findings by how much they matter: errors first, and the accepted last.
func (f Finding) Rank() int {
	order := []Severity{Error, Warning, Note, Off}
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
		cmp.Compare(a.Change, b.Change),
	)
}
