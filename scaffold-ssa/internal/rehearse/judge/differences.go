package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Difference is a location at which two sets of objects are apart.
type Difference struct {
	run.Location
	How How
}

// How says what the build that is judged does, compared with the other run.
type How int

const (
	agrees How = iota
	Lacks
	Adds
	Differs
	// Renews and Keeps are for a value that differs in every run, such as a password:
	// the step gives it a new value under one build, and leaves it under the other.
	Renews
	Keeps
)

// Comparison is a difference with the two steps that show it. Old is the one that New is held to.
type Comparison struct {
	*Judgement
	Difference
	Sample   run.Subject
	Old, New Step
}

// judgeDifferences compares the objects after a step with the old build's, leaf by leaf.
func (j *Judgement) judgeDifferences(now Step) []Finding {
	olds := j.FinishedByOld(now.Name)
	if now.After == nil || now.SkipsComparison || now.IsTrial || len(olds) == 0 {
		return nil
	}
	old := olds[0]
	ids := slices.DeleteFunc(touched(old, now), func(id run.ID) bool {
		// What an actor has made for one build alone is none of the manager's doing.
		isOneSided := old.Run.Inputs[id] != now.Run.Inputs[id] && (old.After[id] == nil) != (now.After[id] == nil)
		return isOneSided || j.HaveParted(old, now, j.sampleOf(id))
	})
	var findings []Finding
	for _, d := range differencesIn(old, now, ids, func(at run.Location) How {
		how := j.compare(old, now, at)
		if how == agrees || j.IsIgnored(at) || j.noise.comesAndGoes(at) || j.isCovered(at, olds, now) {
			return agrees
		}
		return how
	}) {
		if f := j.findingOfDifference(Comparison{j, d, j.sampleOf(d.Object), old, now}); f.Severity != report.Off {
			findings = append(findings, f)
		}
	}
	return findings
}

// Diverges lists how some objects differ after two steps of one build that have started alike. The order of a list
// does not count, since it often follows that of the writes, or of a Go map.
func (j *Judgement) Diverges(other, now Step, ids []run.ID) []Difference {
	return differencesIn(other, now, ids, func(at run.Location) How {
		how := j.compareValues(other, other.After, now, now.After, at)
		// A value that differs in every run, such as a password, must still stay where it stays in the other.
		isRenewed := at.Path != "" && !now.IsTime(now.After, at) && now.Changes(at) && !other.Changes(at) &&
			other.Before.Leaf(at) != "" && other.Before.Leaf(at) != now.Before.Leaf(at) && !at.Path.IsGeneration()
		isReordered := how == Differs && haveSameItems(other.Comparable(other.After, at), now.Comparable(now.After, at))
		switch {
		case j.IsIgnored(at) || j.noise.comesAndGoes(at) || at.Path.IsOrder() || isReordered:
			return agrees
		case isRenewed && (how == Differs || how == agrees && (at.Path == run.UID || j.noise.values[at])):
			return Renews
		}
		return how
	})
}

// differencesIn asks compare about each leaf that may differ. A part that is missing as a whole is one difference.
func differencesIn(old, now Step, ids []run.ID, compare func(run.Location) How) []Difference {
	var found []Difference
	for _, id := range ids {
		was, is := old.After[id], now.After[id]
		paths := []run.Path{""}
		switch {
		case was != nil && is != nil:
			paths = append(run.Changed(was, is), is.Generations()...)
		case followsWorkload(old, now, id):
			continue
		}
		for _, path := range paths {
			d := Difference{Location: run.Location{Object: id, Path: path}}
			switch d.How = compare(d.Location); d.How {
			case agrees:
				continue
			case Lacks:
				d.Path = is.TopmostMissing(path)
			case Adds:
				d.Path = was.TopmostMissing(path)
			}
			if !slices.Contains(found, d) {
				found = append(found, d)
			}
		}
	}
	return found
}

// followsWorkload is for an object that only one of two steps has left. If Kubernetes has created it, the difference is
// in its workload, unless both steps have found it and it is a claim or an orphan.
func followsWorkload(old, now Step, id run.ID) bool {
	left := cmp.Or(old.After[id], now.After[id])
	wasInBoth := old.Before[id] != nil && now.Before[id] != nil
	return left.IsDependent() && (!wasInBoth || (!id.IsClaim() && len(left.GetOwnerReferences()) > 0))
}

// HaveParted reports whether the builds were given different things to do for a sample in a step, which leaves nothing
// to compare. That is so if the server has refused its user's write under one build only, which is a finding of its
// own, or if an outcome that decides all else has differed.
func (j *Judgement) HaveParted(old, now Step, sample run.Subject) bool {
	gradeIn := func(step Step) (grade Grade) {
		for _, o := range j.outcomes[step.Step] {
			if o.Sample == sample && o.Question.DecidesStep {
				grade = max(grade, o.Grade)
			}
		}
		return grade
	}
	return old.After != nil && now.After != nil &&
		(old.Contents[sample] != now.Contents[sample] || gradeIn(old) != gradeIn(now))
}

// compare returns only a difference that this step has brought about, so that each is reported once.
func (j *Judgement) compare(old, now Step, at run.Location) How {
	how := j.compareValues(old, old.After, now, now.After, at)
	if how == agrees {
		return j.compareRenewal(old, now, at)
	}
	if how == j.compareValues(old, old.Before, now, now.Before, at) && !now.Changes(at) {
		return agrees
	}
	return how
}

func (j *Judgement) compareValues(old Step, oldObjects run.State, now Step, objects run.State, at run.Location) How {
	was, is := old.Comparable(oldObjects, at), now.Comparable(objects, at)
	oldObject, object := oldObjects[at.Object], objects[at.Object]
	switch {
	case oldObject != nil && object == nil:
		return Lacks
	case oldObject == nil && object != nil:
		return Adds
	case was == is:
		return agrees
	case at.Path.IsOrder():
		// If the items are not the same, their own leaves say so.
		if j.Checks[now.Check].ComparesOrder && !j.noise.values[at] && sortedItems(was) == sortedItems(is) {
			return Differs
		}
		return agrees
	case is == "" && isEmpty(was) && object.Has(at.Path), was == "" && isEmpty(is) && oldObject.Has(at.Path):
		return agrees // one struct or list is empty and the other is not, so the leaves inside it say more
	case is == "":
		return Lacks
	case was == "":
		return Adds
	case j.noise.values[at] && (j.noise.givenValues[at] || !old.isGiven(at, was)):
		return agrees
	}
	return Differs
}

func isEmpty(leaf string) bool { return leaf == "{}" || leaf == "[]" }

func haveSameItems(was, is string) bool {
	return strings.HasPrefix(is, "[") && sortedItems(was) == sortedItems(is)
}

func sortedItems(list string) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(strings.Trim(list, "[]"), ",")), ",")
}

// compareRenewal is for a value that cannot be compared, since it is random, a time, or handed out by the server.
// Such a value must still change in the same steps under both builds.
func (j *Judgement) compareRenewal(old, now Step, at run.Location) How {
	// Only before this restart is a second sure to have passed, so only there does a time show that it was written
	// again.
	isTime := now.Name == run.StepRestart && now.IsTime(now.After, at)
	isInBoth := old.Before.Leaf(at) != "" && now.Before.Leaf(at) != "" && now.After.Leaf(at) != ""
	switch {
	case at.Path.IsOrder(), old.HasDeleted(at.Object) != now.HasDeleted(at.Object):
	case !j.noise.values[at] && !now.isHandedOut(at) && !isTime:
	case !isInBoth || j.noise.changes[at] || old.Changes(at) == now.Changes(at):
	case now.Changes(at):
		return Renews
	case !isTime:
		return Keeps
	}
	return agrees
}

// isCovered reports whether an outcome already says what has become of a location.
// A loop of the old build does that too. One of the new build does not: what it overwrites is lost all the same.
func (j *Judgement) isCovered(at run.Location, olds []Step, now Step) bool {
	covers := func(step Step) bool {
		return slices.ContainsFunc(j.outcomes[step.Step], func(o Outcome) bool { return at.Within(o.Covers) })
	}
	return covers(now) || slices.ContainsFunc(olds, func(old Step) bool { return covers(old) || old.KeepsChanging(at) })
}

func (j *Judgement) findingOfDifference(c Comparison) Finding {
	criteria := j.Checks[c.New.Check]
	message := c.Describe(cmp.Or(criteria.OtherRun, "with the old build"))
	f := c.finding(criteria.Rule, message, slices.Concat(criteria.Exceptions, exceptions))
	if f.Severity == report.Error {
		f.losesData = c.losesData()
		f.IfMeant = c.severityIfMeant()
		f.isOfCreation = c.isOfCreation()
	}
	// A reconcile may fail by the clock, and a list may get its order from a Go map.
	f.mayBeChance = f.Severity == report.Note && (getsFurther(c) || c.Path.IsOrder())
	return f
}

// Describe says what differs. other names the run that is compared with.
func (c Comparison) Describe(other string) string {
	was, is := c.Redact.Values(c.Old.After, c.New.After, c.Location)
	when, at := c.New.When(c.Sample), c.Redact.Location(c.Location)
	switch {
	case c.Path == "" && c.How == Lacks:
		return fmt.Sprintf("%s is missing %s; it is there %s", at.Object, when, other)
	case c.Path == "":
		return fmt.Sprintf("%s is there %s; it is not %s", at.Object, when, other)
	case c.Path == run.UID && c.How == Renews:
		return fmt.Sprintf("%s is deleted and made again %s; it stays %s", at.Object, when, other)
	case c.Path == run.UID:
		return fmt.Sprintf("%s stays %s; it is deleted and made again %s", at.Object, when, other)
	case c.How == Renews:
		return fmt.Sprintf("%s: %s gets a new value %s; it stays %s", at.Object, at.Path, when, other)
	case c.How == Keeps:
		return fmt.Sprintf("%s: %s keeps its value %s; it gets a new one %s", at.Object, at.Path, when, other)
	case was == is: // both are hidden
		return fmt.Sprintf("%s: %s has another value %s than it has %s", at.Object, at.Path, when, other)
	}
	return fmt.Sprintf("%s: %s is %s %s; it is %s %s", at.Object, at.Path, is, when, was, other)
}

// finding is an error of a rule, unless one of the exceptions holds.
func (c Comparison) finding(rule report.Rule, message string, exceptions []Exception) Finding {
	why := c.ExplainDifference(c.New, c.Sample, c.Difference)
	severity := report.Error
	if i := slices.IndexFunc(exceptions, func(e Exception) bool { return e.Holds(c) }); i >= 0 {
		severity = exceptions[i].Severity
		why = Explanation{Cause: exceptions[i].Reason, Fix: TellUsers, Requests: why.Requests}
	}
	if severity == report.Note {
		rule = BehaviourChanges
	}
	f := c.NewFinding(c.New, c.Sample, rule, c.Location, message, why)
	f.Severity = severity
	f.Observed.Old, f.Observed.New = c.Redact.Values(c.Old.After, c.New.After, c.Location)
	f.causes = append(f.causes, c.causes(why)...)
	f.isWholeObject = c.Path == ""
	return f
}

// TellUsers is the fix of a finding that is no fault.
const TellUsers = "tell users, if they may rely on what the old build did"
