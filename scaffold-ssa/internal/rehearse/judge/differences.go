package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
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
			if how == agrees || j.isIgnored(at) || j.noise.comesAndGoes(at) || isUnderTrial(at, append(olds, now)) {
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
		if now.Check == recording.SameResult && slices.Equal(sortedItems(was), sortedItems(is)) {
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

// isUnderTrial reports whether something at a spot has gone wrong in a way that needs no comparison.
func isUnderTrial(at state.Spot, plays []moment) bool {
	for _, play := range plays {
		for _, trial := range play.Trials {
			switch trial.Question {
			case recording.Repairs, recording.Loops, recording.Restless:
				if trial.Grade == recording.Wrong && at.Within(trial.Spot) {
					return true
				}
			case recording.BringsBack, recording.KeepsFinalizer:
				if at.Object == trial.Object {
					return true
				}
			}
		}
	}
	return false
}

func (j *Judgement) faultOfDifference(old, now moment, d difference) (f fault, matters bool) {
	sample := j.ownerOf(d.Object)
	rule := ruleOfCheck[now.Check]
	isNew := d.how == adds && !now.Before[d.Object].Has(d.Path)
	switch {
	case now.Check == recording.Rollback && d.how == adds:
		return fault{}, false // nothing is lost
	case now.Check == recording.Upgrade && isNew, now.Check == recording.Removal && followsFurther(old, now, sample, d):
		rule = behaviourChanges
	}

	was, is := j.Secrets.Show(old.After, d.Spot), j.Secrets.Show(now.After, d.Spot)
	when := now.when(sample)
	other := "with the old build"
	if now.Check == recording.Rollback {
		other = "where the new build has never run"
	}
	var message string
	switch {
	case d.Path == "" && d.how == lacks:
		message = fmt.Sprintf("%s is missing %s; it is there %s", d.Object, when, other)
	case d.Path == "":
		message = fmt.Sprintf("%s is there %s; it is not %s", d.Object, when, other)
	case d.Path == state.UID:
		message = fmt.Sprintf("%s is deleted and made again %s; it stays %s", d.Object, when, other)
	case d.how == renews:
		message = fmt.Sprintf("%s: %s gets a new value %s; it stays %s", d.Object, d.Path, when, other)
	case d.how == keeps:
		message = fmt.Sprintf("%s: %s keeps its value %s; it gets a new one %s", d.Object, d.Path, when, other)
	default:
		message = fmt.Sprintf("%s: %s is %s %s; it is %s %s", d.Object, d.Path, is, when, was, other)
	}
	return j.newFault(now, now.Check, sample, rule, d.Spot, message, j.explainDifference(now, sample, d)), true
}

// followsFurther reports whether the new build passes on an edit that the old one took no notice of.
// That is so if a leaf that the old build has left alone holds a name or a value from the edited field.
func followsFurther(old, now moment, sample recording.Subject, d difference) bool {
	if d.Path == "" || d.Path == state.UID || old.Before[d.Object].JSON(d.Path) != old.After[d.Object].JSON(d.Path) {
		return false
	}
	texts := []string{d.Path.String(), now.Before[d.Object].JSON(d.Path), now.After[d.Object].JSON(d.Path)}
	follows := false
	state.Walk(jsonobj.Object{"": now.Did[sample].Values}, func(at state.Place) bool {
		values := jsonobj.List{at.Value}
		if list, isList := at.Value.(jsonobj.List); isList {
			values = list
		}
		for _, value := range values {
			word, _ := value.(string)
			follows = follows || slices.ContainsFunc(texts, func(text string) bool {
				return text == string(jsonobj.Encode(value)) || (len(word) > 2 && strings.Contains(text, word))
			})
		}
		return true
	})
	return follows
}

// newFault is about a spot. Its position is that of the call that has led to it, or else its sample's file.
func (j *Judgement) newFault(
	now moment, check recording.Check, sample recording.Subject, rule report.Rule, at state.Spot,
	message string, why explanation,
) fault {
	observed := &report.Observation{Object: at.Object.String(), Path: at.Path.String(), Cause: why.cause}
	if now.After != nil && at.Object.Kind != "" {
		observed.New = j.Secrets.Show(now.After, at)
		if olds := j.finished(now.Name); len(olds) > 0 {
			observed.Old = j.Secrets.Show(olds[0].After, at)
		}
	}
	position := j.fileOf(sample)
	for _, request := range slices.Backward(why.requests) {
		observed.Requests = slices.Insert(observed.Requests, 0, j.describe(request, at))
		// The lines of the ref are not the work tree's.
		if len(request.Stack) > 0 && now.Cast.RunsNew() {
			position = request.Stack[0]
		}
	}
	finding := rule.Found(report.Finding{
		Position: position,
		Field:    at.Path.In(at.Object.Kind),
		Message:  message,
		Fix:      why.fix,
		Fact:     report.Digest(rule.Name, at.Object.Kind, why.cause),
		Observed: observed,
	})
	key := fmt.Sprintf("%s %s %q %q", check, rule.Name, sample, at)
	return fault{check: check, sample: sample, key: key, Finding: finding}
}

func (j *Judgement) fileOf(subject recording.Subject) report.Position {
	for _, sample := range j.Samples {
		if sample.Subject() == subject && !sample.Searched {
			return report.TopOf(sample.File)
		}
	}
	return report.TopOf("go.mod")
}
