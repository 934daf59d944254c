package judge

import "github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"

// Criteria is what a check holds the runs to. Every check needs Passed, and one with steps of its own also a Rule.
//
// The objects after each of the check's steps are always compared with the old build's. A difference is an error of
// Rule, unless it is noise, or a named function explains it: one in [harmlessAnywhere], or IsHarmless or IsIrrelevant.
type Criteria struct {
	// Rule is that of a difference, and of a wrong outcome whose question names no other.
	Rule report.Rule
	// NeedsOldBuild skips the check without --against. A check without Outcomes and Findings
	// is skipped then in any case, since it would have nothing to look at.
	NeedsOldBuild bool
	// JudgesEveryStep is for a check without steps of its own, which looks at those of all other checks.
	JudgesEveryStep bool
	// NeedsOnlyInstall keeps the check from being limited by a run that halts later.
	NeedsOnlyInstall bool

	// Outcomes grades what needs no other run to be told right or wrong. It is asked about both builds.
	Outcomes func(Step) []Outcome
	// Findings is for what is neither an outcome nor a difference. It is not asked about the old build alone.
	Findings func(*Judgement, Step) []Finding

	// IsHarmless makes a difference a note, and IsIrrelevant drops it.
	IsHarmless, IsIrrelevant func(Comparison) bool
	// ComparesOrder makes it a difference if a list has the same items in another order.
	ComparesOrder bool
	// OtherRun names in a message the run that is compared with. The default is "with the old build".
	OtherRun string

	// IsTested says whether the steps that were played prove anything. If they do not, or if no step
	// did anything to a sample, the check is skipped, and NothingToTest is the reason.
	IsTested      func(Tested) bool
	NothingToTest string
	// Passed gives the evidence for a check without findings.
	Passed func(Tested) string
}

// DefineRule defines a rule whose findings are errors where the old build did right, and otherwise warnings.
// One fault often shows in several checks, so the rules that are nearest to a cause have the lowest ranks.
// Rules may share a rank, and docs/rules.md lists them in order.
func DefineRule(rank int, name, summary string) report.Rule {
	rule := report.Rule{Name: name, Topic: report.Rehearsal, Severity: report.Error, Rank: rank, Summary: summary}
	return report.Define(rule)
}

// BehaviourChanges is the rule of every harmless difference.
var BehaviourChanges = report.Define(report.Rule{
	Name:     "behaviour-changes",
	Topic:    report.Rehearsal,
	Severity: report.Note,
	Rank:     12,
	Summary:  "The new build differs and loses nothing, as when it leaves an addition alone.",
})
