package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// sharedFaults are those that a comparison cannot show, since the old build has them too, or there is none.
func (j *Judgement) sharedFaults(now moment) []fault {
	var find func(moment) []difference
	switch {
	case now.After == nil:
		return nil
	case now.Name == recording.StepRestart && now.Check == recording.Upgrade:
		find = j.lostAtRestart
	case now.Name == recording.StepDropAll:
		find = j.leftOver
	default:
		return nil
	}
	var ofOld []difference
	for _, old := range j.finished(now.Name) {
		ofOld = append(ofOld, find(old)...)
	}

	var faults []fault
	for _, d := range find(now) {
		if (j.HasOld && !slices.Contains(ofOld, d)) || j.isIgnored(d.Spot) || j.noise.comesAndGoes(d.Spot) {
			continue
		}
		sample := j.ownerOf(d.Object)
		at := j.shown.spot(d.Spot)
		what := at.Object.String()
		if at.Path != "" {
			what += ": " + at.Path.String()
		}
		message := fmt.Sprintf("%s is lost or changed %s", what, now.when(sample))
		if d.how == adds {
			message = fmt.Sprintf("%s stays %s, though a sample that never had them gets none", what, now.when(sample))
		}
		if j.HasOld {
			message += "; the old build is no better"
		}
		why := j.explainDifference(now, sample, d)
		if why.fix == makeItSame {
			why.fix = "have each reconcile come to the same result, whatever came before it"
		}
		f := j.newFault(now, now.Check, sample, ruleOfCheck[now.Check], d.Spot, message, why)
		f.Severity = report.Warning
		faults = append(faults, f)
	}
	return faults
}

// lostAtRestart leaves out the status and times, which may well follow a restart.
func (*Judgement) lostAtRestart(m moment) []difference {
	var found []difference
	for _, id := range m.Before.IDs() {
		if m.After[id].Leaf(state.UID) != m.Before[id].Leaf(state.UID) {
			found = append(found, difference{state.Spot{Object: id}, lacks})
			continue
		}
		for _, path := range state.Changed(m.Before[id], m.After[id]) {
			at := state.Spot{Object: id, Path: path}
			isTime := strings.Contains(m.comparable(m.Before, at), anyTime)
			if m.changes(at) && !path.Within(status) && !path.IsOrder() && !isTime && !m.loopsAt(at) {
				found = append(found, difference{at, differs})
			}
		}
	}
	return found
}

// leftOver is what the whole samples have led to, and is still there once they are as small as others that have not.
func (j *Judgement) leftOver(m moment) []difference {
	var small *recording.Step
	for _, run := range j.Recordings {
		if run.Steps[0].Name == recording.StepInstallSmall {
			small = run.Steps[0]
		}
	}
	if small == nil || small.After == nil {
		return nil
	}
	whole := m.run.Steps[0].After
	var found []difference
	for _, id := range whole.IDs() {
		sample := m.run.Owners[id]
		_, isDropped := m.Did[sample]
		_, isTaken := small.Did[sample]
		isTroubled := slices.ContainsFunc(slices.Concat(m.Trials, small.Trials), func(t recording.Trial) bool {
			return t.Sample == sample
		})
		if !isDropped || !isTaken || m.After[id] == nil || isTroubled {
			continue
		}
		if small.After[id] == nil {
			found = append(found, difference{state.Spot{Object: id}, adds})
			continue
		}
		for _, path := range state.Paths(whole[id]) {
			at := state.Spot{Object: id, Path: path}
			if m.comparable(m.After, at) == "" || small.After[id].Has(path) || path.IsOrder() {
				continue
			}
			at.Path = small.After[id].TopmostMissing(path)
			if d := (difference{at, adds}); !slices.Contains(found, d) {
				found = append(found, d)
			}
		}
	}
	return found
}
