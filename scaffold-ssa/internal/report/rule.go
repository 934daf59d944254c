package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Severity says how much a finding matters. An error that is not accepted fails the run.
type Severity string

const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
	// Off marks the findings of a rule that the project has turned off. [Report.Finish] drops them.
	Off Severity = "off"
)

// Topic is the heading under which the manual lists a rule.
type Topic string

const (
	// BreakingChanges are changes that break importers or stored objects.
	BreakingChanges   Topic = "Breaking changes"
	OtherChanges      Topic = "Other changes"
	Rehearsal         Topic = "Rehearsal"
	GeneratedBuilders Topic = "Generated builders"
	APITypes          Topic = "API types"
	ControllerCode    Topic = "Controller code"
	ProjectLayout     Topic = "Project"
)

// topics lists every Topic, the most important first.
var topics = []Topic{
	BreakingChanges, OtherChanges, Rehearsal, GeneratedBuilders, APITypes, ControllerCode, ProjectLayout,
}

// Rule is a kind of finding. Each rule is defined beside the code that finds it.
type Rule struct {
	// Name is stable: users accept findings by it.
	Name     string
	Topic    Topic
	Severity Severity
	// Rank orders the rules of one topic, 1 first. Rules without a rank follow, sorted by name.
	Rank int
	// Summary is the rule's sentence in docs/rules.md and in SARIF.
	Summary string
	// MustFix marks a rule about the builders whose errors should be fixed, so reports suggest no accept entry.
	MustFix bool
}

// defined is filled while the program initialises, and only read afterwards.
var defined = map[string]Rule{}

// Define registers a rule for reports, the config file and the manual.
// Call it only from a package-level variable or an init function.
func Define(rule Rule) Rule {
	if IsRule(rule.Name) || !slices.Contains(topics, rule.Topic) {
		panic("the rule " + rule.Name + " is defined twice, or has no topic")
	}
	defined[rule.Name] = rule
	return rule
}

// DefineBreaking registers a rule of the topic BreakingChanges, whose findings are errors.
func DefineBreaking(rank int, name, summary string) Rule {
	return Define(Rule{Name: name, Topic: BreakingChanges, Severity: Error, Rank: rank, Summary: summary})
}

func IsRule(name string) bool {
	_, ok := defined[name]
	return ok
}

// RuleNamed looks up a rule. For an unknown name it returns a placeholder,
// since a saved report may name a rule of a later release.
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

// IsAboutChanges reports whether the rule compares two revisions, rather than looking at one.
func (r Rule) IsAboutChanges() bool { return r.IsBreaking() || r.Topic == OtherChanges }

// Found returns f with the rule's name and severity filled in.
func (r Rule) Found(f Finding) Finding {
	f.Rule = r.Name
	f.Severity = r.Severity
	return f
}
