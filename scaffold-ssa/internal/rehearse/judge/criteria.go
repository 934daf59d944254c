package judge

import "github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"

// Criteria is what a check holds the runs to. Every check needs Passed, and one with steps of its own also a Rule.
//
// The objects after each of the check's steps are always compared with the old build's. A difference is an error of
// Rule, unless it is noise, or an [Exception] explains it: one of the check's, or one in [exceptions].
type Criteria struct {
	// Rule is that of a difference, and of a wrong outcome whose question names no other.
	Rule report.Rule
	// NeedsOldBuild skips the check without --against. A check without Outcomes and Findings
	// is skipped then in any case, since it would have nothing to look at.
	NeedsOldBuild bool
	// NeedsPods skips it in a rehearsal in which none starts, and NeedsCollector limits it in one that collects no
	// garbage.
	NeedsPods, NeedsCollector bool
	// JudgesEveryStep is for a check without steps of its own, which looks at those of all other checks.
	// AlsoJudges picks only some of their steps.
	JudgesEveryStep bool
	AlsoJudges      func(Step) bool

	// Outcomes grades what needs no other run to be told right or wrong. It is asked about both builds.
	Outcomes func(Step) []Outcome
	// Findings is for what is neither an outcome nor a difference. It is not asked about the old build alone.
	Findings func(*Judgement, Step) []Finding

	Exceptions []Exception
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

// The ranks of the rules. Of the findings that have one cause, that with the lowest rank is shown, and a report lists
// its findings by rank too. So what stops a manager comes first, then harm to objects, and then mere differences.
const (
	RankNotInstalled = iota + 1
	RankForbidden
	RankCrash
	RankRefused
	RankFails
	RankLoop
	RankRecovery
	RankReadiness
	RankDeletion
	RankLeftBehind
	RankResult
	RankScaling
	RankNeighbours
	RankUpgrade
	RankEdit
	RankOwnership
	RankDrift
	RankCollision
	RankRollback
	RankOldCRDs
	rankHarmless
)

// DefineRule defines a rule whose findings are errors where the old build did right, and otherwise warnings.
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
	Rank:     rankHarmless,
	Summary:  "The new build differs and loses nothing, as when it leaves an addition alone.",
})
