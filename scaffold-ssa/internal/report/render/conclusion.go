package render

import (
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// conclusion says in plain words what has happened, and what to do next. It agrees with the exit status.
type conclusion struct {
	// outcome is the verdict, unless that would mislead.
	outcome string
	next    string
	color   string
}

func conclude(r *report.Report) conclusion {
	entries := entriesOf(r.Findings)
	isBreak := func(f report.Finding) bool { return report.RuleNamed(f.Rule).IsBreaking() }
	breaks := countEntries(entries, isBreak)
	notPassed := len(r.Checks) - r.CountChecks(report.Passed)
	gaps := report.CountIf(r.Checks, func(c report.Result) bool {
		return c.Status != report.Passed && c.DecidedBy != report.WaivedFindings
	})

	switch {
	case r.Verdict == report.VerdictFailed:
		return conclusion{string(r.Verdict), whatFailed(r, entries), red}
	case !r.OK(r.Strict):
		warnings := countEntries(entries, func(f report.Finding) bool { return f.IsOpen(report.Warning) })
		next := fmt.Sprintf("%s, and %s not passed; mend them, or leave the flag out",
			report.Count(warnings, "warning"), report.Count(notPassed, "check"))
		return conclusion{"failed under --strict", next, red}
	case r.Verdict == report.VerdictPassed:
		return conclusion{string(r.Verdict), whatFollows(r), green}
	}

	tell := func(noun string) string {
		if breaks == 0 {
			return "tell users of the breaks that the config turns off"
		}
		return "tell users of " + report.Count(breaks, noun)
	}
	switch {
	case gaps == 0 && notPassed > 0 && r.Breaking:
		return conclusion{"nothing failed", tell("accepted breaking change") + " when you release", green}
	case gaps == 0 && notPassed > 0:
		return conclusion{"nothing failed", "the config waives what did not pass; " + whatFollows(r), green}
	case r.Breaking:
		next := tell("breaking change") + " when you release, and see what was not passed above"
		return conclusion{"nothing failed", next, yellow}
	}
	next := "nothing failed, but see above what " + report.Count(gaps, "check") + " could not show"
	if r.Written || isProposal(r) {
		next += "; " + whatFollows(r)
	}
	return conclusion{string(r.Verdict), next, yellow}
}

func whatFailed(r *report.Report, entries []entry) string {
	errors := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !e[0].IsOpen(report.Error) })
	breaks := countEntries(errors, func(f report.Finding) bool { return report.RuleNamed(f.Rule).IsBreaking() })
	unexplained := report.CountIf(r.Checks, func(c report.Result) bool {
		return c.Status == report.Failed && c.DecidedBy == ""
	})
	var next string
	switch others := len(errors) - breaks + unexplained; {
	case others == 0 && breaks > 0:
		next = report.Count(breaks, "breaking change") + "; undo each, or add its accept entry to .scaffold-ssa.yaml"
	case breaks > 0:
		next = report.Count(breaks, "breaking change") + " and " + report.Count(others, "other fault") +
			"; each has its next step above"
	case len(errors) > 0:
		next = report.Count(len(errors), "error") + "; first, " + errors[0][0].Fix
	default:
		next = report.Count(r.CountChecks(report.Failed), "check") + " did not hold; the reasons are above"
	}
	if r.Command == report.CommandMigrate {
		next += "; nothing was written"
	}
	return next
}

func isProposal(r *report.Report) bool {
	return r.Command == report.CommandAssess && len(r.Changes) > 0
}

func whatFollows(r *report.Report) string {
	switch {
	case r.Written:
		return "the change is written; review it and commit it"
	case isProposal(r):
		return "run scaffold-ssa migrate to make the change"
	case r.Command == report.CommandWrites && r.CountOpen(report.Warning) > 0:
		return "every call is listed; see the warnings above"
	case r.Command == report.CommandWrites && r.Writes != nil && r.Writes.Totals.Convert+r.Writes.Totals.Rehearse > 0:
		return "every call is listed; convert one group, and then run scaffold-ssa rehearse --against HEAD"
	case r.Command == report.CommandRehearse && r.Against != "":
		return "in all that was rehearsed, the manager does what that of " + report.Clip(r.Against, 40) + " did right"
	case r.Against != "":
		return "no change since " + report.Clip(r.Against, 40) + " breaks users; nothing to do"
	}
	return "nothing to do"
}
