package judge

import (
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Each is an error where the old build did right. What both builds get wrong is a warning.
// A fault often shows in several checks, so those that are nearest to its cause rank first.
var (
	permissionRefused = define(1, "permission-refused", "The operator's own RBAC refuses one of its requests.")
	managerCrashes    = define(2, "manager-crashes", "The manager exits, panics or hangs.")
	writeLoop         = define(3, "write-loop", "A field changes in every reconcile, or objects are made without end.")
	upgradeChanges    = define(4, "upgrade-changes", "The upgrade loses or re-creates something, or rolls Pods out.")
	resultDiffers     = define(5, "result-differs", "On an empty cluster, the builds leave different objects.")
	neighbourLoses    = define(6, "neighbour-loses", "What another manager has added is removed, or taken over.")
	notFollowed       = define(7, "edit-not-followed", "The children do not follow when a field is dropped or changed.")
	driftStays        = define(8, "drift-stays", "An edited status, or an edited or deleted child, is not repaired.")
	deletionDiffers   = define(9, "deletion-incomplete", "A finalizer stays, or a deleted object is brought back.")
	rollbackChanges   = define(10, "rollback-changes", "Going back to the old build loses a field or an object.")
	reconcileFails    = define(11, "reconcile-fails", "A reconcile keeps returning an error, or waits without end.")

	behaviourChanges = report.Define(report.Rule{
		Name:     "behaviour-changes",
		Topic:    report.Rehearsal,
		Severity: report.Note,
		Rank:     12,
		Summary:  "The new build differs and loses nothing, as when it leaves an addition alone.",
	})
)

func define(rank int, name, summary string) report.Rule {
	rule := report.Rule{Name: name, Topic: report.Rehearsal, Severity: report.Error, Rank: rank, Summary: summary}
	return report.Define(rule)
}

// ruleOfCheck has the rule for a difference that a check's step has led to.
var ruleOfCheck = map[recording.Check]report.Rule{
	recording.SameResult: resultDiffers,
	recording.Upgrade:    upgradeChanges,
	recording.Removal:    notFollowed,
	recording.Drift:      driftStays,
	recording.Neighbours: neighbourLoses,
	recording.Deletion:   deletionDiffers,
	recording.Rollback:   rollbackChanges,
}
