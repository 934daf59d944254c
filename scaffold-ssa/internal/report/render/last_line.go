package render

import (
	"fmt"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// lastLine ends a report as "outcome: what to do next". It always agrees with the exit status.
type lastLine struct {
	// outcome is the verdict, or clearer words where the verdict alone would mislead, as under --strict.
	outcome string
	next    string
	color   string
}

func lastLineOf(r *report.Report) lastLine {
	entries := entriesOf(r.Findings)
	breaks := countEntries(entries, isBreaking)
	notPassed := len(r.Checks) - r.CountChecks(report.Passed)
	notWaived := report.CountIf(r.Checks, func(c report.Result) bool {
		return c.Status != report.Passed && c.DecidedBy != report.WaivedFindings
	})

	switch {
	case r.Verdict == report.VerdictFailed:
		return lastLine{string(r.Verdict), failureSummary(r, entries), red}
	case !r.OK(r.Strict):
		warnings := countEntries(entries, func(f report.Finding) bool { return f.IsOpen(report.Warning) })
		next := fmt.Sprintf("%s, and %s not passed; mend them, or leave the flag out",
			report.Count(warnings, "warning"), report.Count(notPassed, "check"))
		if r.Rehearsed != nil && r.Rehearsed.Unseen != nil {
			next = fmt.Sprintf("%s, and %s not seen; mend them, or leave the flag out",
				report.Count(warnings, "warning"), report.Count(len(r.Rehearsed.Unseen), "thing"))
		}
		return lastLine{"failed under --strict", next, red}
	case r.Rehearsed != nil && (r.Verdict == report.VerdictPassed || len(r.Rehearsed.Unseen) > 0):
		return rehearsalsLastLine(r)
	case r.Verdict == report.VerdictPassed:
		return lastLine{string(r.Verdict), nextAction(r), green}
	}

	tellUsers := func(noun string) string {
		if breaks == 0 {
			return "tell users of the breaks that the config turns off"
		}
		return "tell users of " + report.Count(breaks, noun)
	}
	switch {
	case notWaived == 0 && notPassed > 0 && r.Breaking:
		return lastLine{"nothing failed", tellUsers("accepted breaking change") + " when you release", green}
	case notWaived == 0 && notPassed > 0:
		return lastLine{"nothing failed", "the config waives what did not pass; " + nextAction(r), green}
	case r.Breaking:
		next := tellUsers("breaking change") + " when you release, and see what was not passed above"
		return lastLine{"nothing failed", next, yellow}
	}
	next := "nothing failed, but see above what " + report.Count(notWaived, "check") + " could not show"
	if r.Written || isProposal(r) {
		next += "; " + nextAction(r)
	}
	return lastLine{string(r.Verdict), next, yellow}
}

func failureSummary(r *report.Report, entries []entry) string {
	errors := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !e[0].IsOpen(report.Error) })
	breaks := countEntries(errors, isBreaking)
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
	case r.Rehearsed != nil && r.Rehearsed.FailsOnlyOnChanges:
		next = report.Count(len(errors), "error") +
			", and no harm; if the builds are meant to differ, use --expect-changes"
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

func isBreaking(f report.Finding) bool { return report.RuleNamed(f.Rule).IsBreaking() }

// isProposal reports whether the report describes a change that migrate would make.
func isProposal(r *report.Report) bool {
	return r.Command == report.CommandAssess && len(r.Changes) > 0
}

func nextAction(r *report.Report) string {
	switch {
	case r.Written:
		return "the change is written; review it and commit it"
	case isProposal(r):
		return "run scaffold-ssa migrate to make the change"
	case r.Command == report.CommandWrites && r.CountOpen(report.Warning) > 0:
		return "every call is listed; see the warnings above"
	case r.Command == report.CommandWrites && r.Writes != nil && r.Writes.Totals.Convert+r.Writes.Totals.Rehearse > 0:
		return "every call is listed; convert one group, and then run scaffold-ssa rehearse --against HEAD"
	case r.Against != "":
		return "no change since " + report.Clip(r.Against, 40) + " breaks users; nothing to do"
	}
	return "nothing to do"
}
