package judge

import (
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

// difference is a spot at which a step has left the builds apart.
type difference struct {
	state.Spot
	how disagreement
}

type disagreement int

// Each is said of the build that is judged. The last two are of a value that differs from run to run.
const (
	agrees disagreement = iota
	lacks
	adds
	differs
	renews
	keeps
)

// differences finds what a step has left otherwise than the old build does. One that the step before
// has shown is not shown again, and neither is one that a trial is about.
func (j *Judgement) differences(now moment) []fault {
	olds := j.finished(now.Name)
	if now.After == nil || now.TrialsOnly || len(olds) == 0 {
		return nil
	}
	old := olds[0]
	var found []difference
	for _, id := range touched(old, now) {
		paths := []state.Path{""}
		if old.After[id] != nil && now.After[id] != nil {
			paths = state.Paths(old.After[id], now.After[id])
		}
		for _, path := range paths {
			at := state.Spot{Object: id, Path: path}
			how := j.compare(old, now, at)
			if how == agrees || j.isIgnored(at) || j.noise.comesAndGoes(at) || isUnderTrial(at, olds, now) {
				continue
			}
			switch {
			case path == "":
			case how == lacks:
				at.Path = now.After[id].TopmostMissing(path)
			case how == adds:
				at.Path = old.After[id].TopmostMissing(path)
			}
			if d := (difference{at, how}); !slices.Contains(found, d) {
				found = append(found, d)
			}
		}
	}
	var faults []fault
	for _, d := range found {
		if f, matters := j.faultOfDifference(old, now, d); matters {
			faults = append(faults, f)
		}
	}
	return faults
}

func (j *Judgement) compare(old, now moment, at state.Spot) disagreement {
	if recording.NeighbourMark.MatchString(string(at.Path)) {
		return agrees // it has a trial, or is a copy of what has one
	}
	how := j.compareValues(old, old.After, now, now.After, at)
	if how != agrees {
		if how == j.compareValues(old, old.Before, now, now.Before, at) && !now.changes(at) {
			return agrees
		}
		return how
	}
	// A second has passed before a restart, so only there does a time show whether it was written again.
	isTime := strings.Contains(now.comparable(now.After, at), anyTime) && now.Name == recording.StepRestart
	hasBoth := old.Before[at.Object].Leaf(at.Path) != "" && now.Before[at.Object].Leaf(at.Path) != "" &&
		now.After[at.Object].Leaf(at.Path) != ""
	switch {
	case at.Path.IsOrder():
	case !j.noise.varies(at, now.After[at.Object].Leaf(at.Path)) && !isTime:
	case !hasBoth || j.noise.changes[at] || old.changes(at) == now.changes(at):
	case now.changes(at):
		return renews
	case !isTime && at.Path != state.UID:
		return keeps
	}
	return agrees
}

func (j *Judgement) compareValues(
	old moment, oldObjects state.State, now moment, objects state.State, at state.Spot,
) disagreement {
	was, is := old.comparable(oldObjects, at), now.comparable(objects, at)
	oldObject, object := oldObjects[at.Object], objects[at.Object]
	switch {
	case oldObject != nil && object == nil:
		return lacks
	case oldObject == nil && object != nil:
		return adds
	case was == is:
		return agrees
	case at.Path.IsOrder():
		// Other leaves say which items there are.
		if now.Check == recording.SameResult && !j.noise.values[at] && slices.Equal(sortedItems(was), sortedItems(is)) {
			return differs
		}
		return agrees
	case is == "" && was == "{}" && object.Has(at.Path), was == "" && is == "{}" && oldObject.Has(at.Path):
		return agrees // the leaves inside it say more
	case is == "":
		return lacks
	case was == "":
		return adds
	case j.noise.varies(at, was) && j.noise.varies(at, is), recording.NeighbourMark.MatchString(was + is):
		return agrees
	}
	return differs
}

func sortedItems(list string) []string {
	return slices.Sorted(strings.SplitSeq(strings.Trim(list, "[]"), ","))
}

// isUnderTrial reports whether something at a spot has gone wrong in a way that leaves nothing to compare.
// A loop of the new build does not: what it overwrites is lost all the same.
func isUnderTrial(at state.Spot, olds []moment, now moment) bool {
	covers := func(trial recording.Trial) bool {
		switch trial.Question {
		case recording.Repairs:
			return trial.Grade == recording.Wrong && at.Within(trial.Spot)
		case recording.BringsBack, recording.KeepsFinalizer:
			return at.Object == trial.Object
		}
		return false
	}
	return slices.ContainsFunc(now.Trials, covers) || slices.ContainsFunc(olds, func(old moment) bool {
		return slices.ContainsFunc(old.Trials, covers) || old.loopsAt(at)
	})
}

func (m moment) loopsAt(at state.Spot) bool {
	return slices.ContainsFunc(m.Trials, func(trial recording.Trial) bool {
		return (trial.Question == recording.Loops || trial.Question == recording.Restless) && at.Within(trial.Spot)
	})
}

func (m moment) errs(sample recording.Subject) bool {
	return slices.ContainsFunc(m.Trials, func(t recording.Trial) bool {
		return t.Sample == sample && t.Question == recording.Errs
	})
}
