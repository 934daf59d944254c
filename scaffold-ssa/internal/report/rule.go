package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Severity says how much a finding matters.
type Severity string

// The severities. An error that is not accepted fails the run.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
	// Off is for the findings of a rule that the project has turned off. No report has them.
	Off Severity = "off"
)

// Topic is the heading under which the manual lists a rule.
type Topic string

// The topics. A breaking change is one that breaks importers or stored objects.
const (
	BreakingChanges   Topic = "Breaking changes"
	OtherChanges      Topic = "Other changes"
	Rehearsal         Topic = "Rehearsal"
	GeneratedBuilders Topic = "Generated builders"
	APITypes          Topic = "API types"
	ControllerCode    Topic = "Controller code"
	ProjectLayout     Topic = "Project"
)

// topics has the most important first.
var topics = []Topic{
	BreakingChanges, OtherChanges, Rehearsal, GeneratedBuilders, APITypes, ControllerCode, ProjectLayout,
}

// Rule is a kind of finding. Each is defined beside the code that finds it.
type Rule struct {
	// Name is stable: users accept findings by it.
	Name     string
	Topic    Topic
	Severity Severity
	// Rank orders the rules of one topic, 1 first. Those without one follow, by name.
	Rank int
	// Summary is the rule's sentence in docs/rules.md and in SARIF.
	Summary string
	// NeedsMending marks a rule about the builders, for whose errors no accept entry is offered.
	NeedsMending bool
}

// defined is filled while the program initialises, and only read afterwards.
var defined = map[string]Rule{}

// Define makes a rule known to reports, the config file and the manual. It is
// for package-level variables and init functions.
func Define(rule Rule) Rule {
	if IsRule(rule.Name) || !slices.Contains(topics, rule.Topic) {
		panic("the rule " + rule.Name + " is defined twice, or has no topic")
	}
	defined[rule.Name] = rule
	return rule
}

// DefineBreaking is [Define] for a rule whose findings break users, and so are errors.
func DefineBreaking(rank int, name, summary string) Rule {
	return Define(Rule{Name: name, Topic: BreakingChanges, Severity: Error, Rank: rank, Summary: summary})
}

// IsRule reports whether a rule has this name.
func IsRule(name string) bool {
	_, ok := defined[name]
	return ok
}

// RuleNamed finds a rule. It also serves saved reports, which may name a rule of a later release.
func RuleNamed(name string) Rule {
	if rule, ok := defined[name]; ok {
		return rule
	}
	return Rule{Name: name, Severity: Warning, Summary: name}
}

// Rules lists every rule, the most important first.
func Rules() []Rule { return slices.SortedFunc(maps.Values(defined), compareRules) }

func compareRules(a, b Rule) int {
	const unranked = math.MaxInt
	return cmp.Or(
		cmp.Compare(slices.Index(topics, a.Topic), slices.Index(topics, b.Topic)),
		cmp.Compare(cmp.Or(a.Rank, unranked), cmp.Or(b.Rank, unranked)),
		cmp.Compare(a.Name, b.Name),
	)
}

// IsBreaking reports whether the rule's findings make a change a breaking one.
func (r Rule) IsBreaking() bool { return r.Topic == BreakingChanges }

// IsAboutChanges reports whether the rule compares two revisions, where the others judge one.
func (r Rule) IsAboutChanges() bool { return r.IsBreaking() || r.Topic == OtherChanges }

// Found returns f as a finding of this rule.
func (r Rule) Found(f Finding) Finding {
	f.Rule = r.Name
	f.Severity = r.Severity
	return f
}
