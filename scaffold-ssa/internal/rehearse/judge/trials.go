package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// trials compares the grades of a step with the old build's.
func (j *Judgement) trials(now moment) []fault {
	var faults []fault
	for _, trial := range now.Trials {
		if j.noise.comesAndGoes(trial.Spot) || (isAboutField(trial) && j.isIgnored(trial.Spot)) {
			continue
		}
		oldGrade, wasTried := j.oldGrade(now, trial)
		var f fault
		switch {
		case trial.Question == recording.Spares && trial.Grade < recording.Wrong && oldGrade == recording.Wrong:
			f = j.spared(now, trial)
		case trial.Grade == recording.Right:
			continue
		case trial.Question == recording.Floods && now.Cast.RunsNew():
			f = j.faultOfTrial(now, trial) // whatever the old build does, since the run has ended there
		case wasTried && trial.Grade > oldGrade:
			f = j.faultOfTrial(now, trial)
			f.Message += "; not so with the old build"
			if trial.Unowned {
				f = j.unowned(now, trial)
			}
		case j.isUsual(now, trial):
			continue
		default:
			f = j.faultOfTrial(now, trial)
			if wasTried {
				f.Message += "; the old build is no better"
			}
			if j.HasOld || !j.failsAlone(now, trial) {
				f.Severity = report.Warning
			}
		}
		faults = append(faults, f)
	}
	return faults
}

func isAboutField(trial recording.Trial) bool {
	others := []recording.Question{recording.Crashes, recording.Errs, recording.Waits, recording.Floods}
	return !slices.Contains(others, trial.Question)
}

// isUndisturbed is true for the steps in which the samples and their children are as they should be.
func isUndisturbed(step *recording.Step) bool {
	return step.Name == recording.StepInstall || step.Name == recording.StepRestart
}

// oldGrade is the worst that the old build has got, since only what it always gets right can be held against the new.
func (j *Judgement) oldGrade(now moment, trial recording.Trial) (grade recording.Grade, wasTried bool) {
	plays := j.olds[now.Name]
	isAlwaysTried := trial.Question != recording.Repairs && trial.Question != recording.Spares
	if isAlwaysTried {
		wasTried = len(j.finished(now.Name)) > 0
		plays = slices.Concat(plays, j.olds[recording.StepInstall], j.olds[recording.StepRestart])
	}
	for _, play := range plays {
		for _, old := range play.Trials {
			isWorse := old.Question == recording.Loops && trial.Question == recording.Restless
			if (old.Question == trial.Question || isWorse) && old.Sample == trial.Sample && old.Spot == trial.Spot {
				grade = max(grade, old.Grade)
				wasTried = true
			}
		}
	}
	return grade, wasTried
}

// isUsual is true for what is no fault unless the old build has done better.
func (j *Judgement) isUsual(now moment, trial recording.Trial) bool {
	if now.Cast == recording.NewThenOld {
		return true // it is the old build that runs
	}
	switch trial.Question {
	case recording.Errs:
		return !isUndisturbed(now.Step) // our own edit may well be one that cannot work
	case recording.Repairs:
		_, isRefused := lastRefusal(now.Requests, trial.Sample)
		mayBeSetOnce := j.noise.values[trial.Spot] || (trial.Path.Within(status) && !isRefused)
		return trial.Grade == recording.Partly || trial.Unowned || mayBeSetOnce
	}
	return false
}

// failsAlone is true for what needs no old build to be called a failure.
func (j *Judgement) failsAlone(now moment, trial recording.Trial) bool {
	if trial.Question != recording.Errs {
		return trial.Question == recording.Crashes || trial.Question == recording.Loops
	}
	// One sample may fail for want of something that the rehearsal lacks, and one that the search has made
	// may be nonsense. Neither excuses a refused request, or a controller that never gets through a reconcile.
	works := func(s recording.Sample) bool { return !now.errs(s.Subject()) && sentAny(now, s.Subject()) }
	i := slices.IndexFunc(j.Samples, func(s recording.Sample) bool { return s.Subject() == trial.Sample })
	if i < 0 || j.Samples[i].Searched {
		return !slices.ContainsFunc(j.Samples, works)
	}
	_, isRefused := lastRefusal(now.Requests, trial.Sample)
	return isRefused || !slices.ContainsFunc(j.Samples, func(s recording.Sample) bool {
		return s.Kind.CRD == j.Samples[i].Kind.CRD && works(s)
	})
}

func (j *Judgement) faultOfTrial(now moment, trial recording.Trial) fault {
	when := now.when(trial.Sample)
	at := j.shown.spot(trial.Spot)
	object, path := at.Object, at.Path
	detail := j.shown.message(trial.Detail, 400)
	check, rule := recording.Settles, reconcileFails
	var message string
	var why explanation
	switch trial.Question {
	case recording.Crashes:
		rule, message = managerCrashes, when+", "+detail
		why.fix = "mend the manager; to see it fail, run it against a test cluster"
	case recording.Errs:
		message = fmt.Sprintf("%s: each reconcile fails %s: %s", object, when, detail)
		why = j.explainError(now, trial.Sample)
	case recording.Waits:
		message = fmt.Sprintf("%s: a reconcile waits without end %s, and was left behind", object, when)
		why = explainWait()
	case recording.Loops, recording.Restless:
		rule, message = writeLoop, fmt.Sprintf("%s: %s changes in every reconcile %s", object, path, when)
		if path == "" {
			message = fmt.Sprintf("%s is made or deleted in every reconcile %s", object, when)
		}
		if trial.Question == recording.Loops {
			message += ", and each write sets off the next"
		}
		why = explainLoop(now, trial.Spot)
	case recording.Floods:
		rule, message = writeLoop, fmt.Sprintf("%s, the manager %s", when, trial.Detail)
		why = explanation{
			cause: "each reconcile, or each turn of a loop, gives the object a new name",
			fix:   "derive the name from the owner's, or list what is there before creating more",
		}
	case recording.RollsOut:
		check, rule = now.Check, ruleOfCheck[now.Check]
		message = fmt.Sprintf("%s rolls its Pods out %s, as %s changes", object, when, path)
		why = j.explainDifference(now, trial.Sample, difference{trial.Spot, differs})
	case recording.Repairs:
		check, rule, message = recording.Drift, driftStays, j.unrepaired(trial)
		why = j.explainDrift(now, trial)
	case recording.Spares:
		check, rule = recording.Neighbours, neighbourLoses
		fate := "is removed"
		if trial.Grade == recording.Partly {
			fate = "becomes the operator's too, so that its owner can no longer take it back"
		}
		message = fmt.Sprintf("%s: %s, which the field manager %q has added, %s", object, path, detail, fate)
		why = j.explainLoss(now, trial)
	case recording.KeepsFinalizer:
		check, rule = recording.Deletion, deletionDiffers
		message = fmt.Sprintf("%s keeps %s %s %s", object, path, j.shown.value(now.After, trial.Spot), when)
		why = j.explainDifference(now, trial.Sample, difference{trial.Spot, adds})
	case recording.BringsBack:
		check, rule = recording.Deletion, deletionDiffers
		message = fmt.Sprintf("%s is brought back, with a new %s, %s", object, path, when)
		why = explainReturn(now, trial.Spot)
	}
	if now.Cast == recording.NewThenOld {
		check = recording.Rollback
	}
	if !isAboutField(trial) {
		trial.Path = ""
	}
	f := j.newFault(now, check, trial.Sample, rule, trial.Spot, message, why)
	f.key += string(trial.Question)
	if rule == managerCrashes || rule == writeLoop {
		f.step = ""
	}
	if !isAboutField(trial) {
		f.Observed.Old, f.Observed.New = "", ""
		f.Fact = report.Digest(f.Fact, string(trial.Question), trial.At.String())
	}
	if trial.At.File != "" && now.Cast.RunsNew() {
		f.Position = trial.At
	}
	return f
}

func (j *Judgement) unrepaired(trial recording.Trial) string {
	at := j.shown.spot(trial.Spot)
	what := fmt.Sprintf("%s: after someone has edited %s, it is", at.Object, at.Path)
	if trial.Path == "" {
		what = fmt.Sprintf("after someone has deleted %s, it is", at.Object)
	}
	if trial.Grade == recording.Partly {
		return what + " repaired only when something else sets off a reconcile"
	}
	return what + " not repaired"
}

func (j *Judgement) spared(now moment, trial recording.Trial) fault {
	at := j.shown.spot(trial.Spot)
	message := fmt.Sprintf("%s: %s, which another manager has added, stays; the old build removed it",
		at.Object, at.Path)
	why := explanation{
		cause: "an apply removes only what its own manager has set",
		fix:   "tell users, if they rely on the operator to undo such additions",
	}
	f := j.newFault(now, recording.Neighbours, trial.Sample, behaviourChanges, trial.Spot, message, why)
	f.Fact = report.Digest(f.Rule, why.cause)
	// Both visits of the neighbours say the same.
	f.key = recording.NeighbourMark.ReplaceAllString(f.key, "")
	return f
}

func (j *Judgement) unowned(now moment, trial recording.Trial) fault {
	why := explanation{
		cause: "the field has its default, and no apply sets it",
		fix:   "set it in the apply, if the operator is to decide it",
	}
	message := strings.TrimSuffix(j.unrepaired(trial), " not repaired") + " left alone; the old build put it back"
	return j.newFault(now, recording.Drift, trial.Sample, behaviourChanges, trial.Spot, message, why)
}
