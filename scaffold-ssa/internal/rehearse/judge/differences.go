package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
)

// Difference is a location at which a step has left the two builds apart.
type Difference struct {
	run.Location
	How How
}

// How says what the build that is judged does, compared with the old one.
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

// Comparison is a difference with the two steps that show it.
type Comparison struct {
	Difference
	Sample   run.Subject
	Old, New Step
}

// judgeDifferences compares the objects after a step with the old build's, leaf by leaf.
// A part that is missing as a whole is one difference.
func (j *Judgement) judgeDifferences(now Step) []Finding {
	olds := j.FinishedByOld(now.Name)
	if now.After == nil || now.SkipsComparison || len(olds) == 0 {
		return nil
	}
	old := olds[0]
	var found []Difference
	for _, id := range touched(old, now) {
		paths := []run.Path{""}
		if old.After[id] != nil && now.After[id] != nil {
			paths = run.Paths(old.After[id], now.After[id])
		}
		for _, path := range paths {
			at := run.Location{Object: id, Path: path}
			how := j.compare(old, now, at)
			if how == agrees || j.isIgnored(at) || j.noise.comesAndGoes(at) || j.isCovered(at, olds, now) {
				continue
			}
			switch how {
			case Lacks:
				at.Path = now.After[id].TopmostMissing(path)
			case Adds:
				at.Path = old.After[id].TopmostMissing(path)
			}
			if d := (Difference{at, how}); !slices.Contains(found, d) {
				found = append(found, d)
			}
		}
	}
	var findings []Finding
	isIrrelevant := j.Checks[now.Check].IsIrrelevant
	for _, d := range found {
		if c := (Comparison{d, j.sampleOf(d.Object), old, now}); isIrrelevant == nil || !isIrrelevant(c) {
			findings = append(findings, j.findingOfDifference(c))
		}
	}
	return findings
}

// compare returns only a difference that this step has brought about, so that each is reported once.
func (j *Judgement) compare(old, now Step, at run.Location) How {
	if run.NeighbourMark.MatchString(string(at.Path)) {
		return agrees // a neighbour's addition has an outcome, and a copy of one would only repeat that
	}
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
		if j.Checks[now.Check].ComparesOrder && !j.noise.values[at] && slices.Equal(sortedItems(was), sortedItems(is)) {
			return Differs
		}
		return agrees
	case is == "" && was == "{}" && object.Has(at.Path), was == "" && is == "{}" && oldObject.Has(at.Path):
		return agrees // one struct is empty and the other is not, so the leaves inside it say more
	case is == "":
		return Lacks
	case was == "":
		return Adds
	case j.noise.varies(at, was) && j.noise.varies(at, is), run.NeighbourMark.MatchString(was + is):
		return agrees
	}
	return Differs
}

func sortedItems(list string) []string {
	return slices.Sorted(strings.SplitSeq(strings.Trim(list, "[]"), ","))
}

// compareRenewal is for a value that cannot be compared, since it is random or a time.
// Such a value must still change in the same steps under both builds.
func (j *Judgement) compareRenewal(old, now Step, at run.Location) How {
	// Only before a restart is a second sure to have passed, so only there does a time show that it was written again.
	isTime := now.IsTime(now.After, at) && now.Name == run.StepRestart
	isInBoth := old.Before.Leaf(at) != "" && now.Before.Leaf(at) != "" && now.After.Leaf(at) != ""
	switch {
	case at.Path.IsOrder():
	case !j.noise.varies(at, now.After.Leaf(at)) && !isTime:
	case !isInBoth || j.noise.changes[at] || old.Changes(at) == now.Changes(at):
	case now.Changes(at):
		return Renews
	case !isTime && at.Path != run.UID:
		return Keeps
	}
	return agrees
}

// isCovered reports whether something has gone wrong at a location in a way that leaves nothing to compare.
// A loop of the old build does that. One of the new build does not: what it overwrites is lost all the same.
func (j *Judgement) isCovered(at run.Location, olds []Step, now Step) bool {
	covers := func(step Step) bool {
		return slices.ContainsFunc(j.outcomes[step.Step], func(o Outcome) bool { return at.Within(o.Covers) })
	}
	return covers(now) || slices.ContainsFunc(olds, func(old Step) bool { return covers(old) || old.KeepsChanging(at) })
}

// harmlessAnywhere lists what makes a difference a note in every check.
var harmlessAnywhere = []func(Comparison) bool{isOrderOutsidePods, getsFurther}

// isOrderOutsidePods holds for another order of a list, unless that rolls Pods out. Such lists often come from Go
// maps, and every run of the old build may by chance have had the likeliest order.
func isOrderOutsidePods(c Comparison) bool {
	return c.Path.IsOrder() && !c.Path.Within(run.PodTemplate)
}

// getsFurther holds for what the new build adds, or says in the status, where the old build's reconcile failed.
func getsFurther(c Comparison) bool {
	succeedsNow := c.Old.ReconcileFails(c.Sample) && !c.New.ReconcileFails(c.Sample) && c.New.HasWrittenFor(c.Sample)
	return succeedsNow && (c.How == Adds || c.Path.Within(run.Status))
}

func (j *Judgement) findingOfDifference(c Comparison) Finding {
	criteria := j.Checks[c.New.Check]
	was, is := j.Redact.Value(c.Old.After, c.Location), j.Redact.Value(c.New.After, c.Location)
	when, other := c.New.When(c.Sample), cmp.Or(criteria.OtherRun, "with the old build")
	at := j.Redact.Location(c.Location)
	var message string
	switch {
	case c.Path == "" && c.How == Lacks:
		message = fmt.Sprintf("%s is missing %s; it is there %s", at.Object, when, other)
	case c.Path == "":
		message = fmt.Sprintf("%s is there %s; it is not %s", at.Object, when, other)
	case c.Path == run.UID:
		message = fmt.Sprintf("%s is deleted and made again %s; it stays %s", at.Object, when, other)
	case c.How == Renews:
		message = fmt.Sprintf("%s: %s gets a new value %s; it stays %s", at.Object, at.Path, when, other)
	case c.How == Keeps:
		message = fmt.Sprintf("%s: %s keeps its value %s; it gets a new one %s", at.Object, at.Path, when, other)
	case was == is: // both are hidden, or they differ only in the part that is cut off
		message = fmt.Sprintf("%s: %s has another value %s than it has %s", at.Object, at.Path, when, other)
	default:
		message = fmt.Sprintf("%s: %s is %s %s; it is %s %s", at.Object, at.Path, is, when, was, other)
	}
	rule, why := criteria.Rule, j.ExplainDifference(c.New, c.Sample, c.Difference)
	holds := func(isHarmless func(Comparison) bool) bool { return isHarmless != nil && isHarmless(c) }
	if holds(criteria.IsHarmless) || slices.ContainsFunc(harmlessAnywhere, holds) {
		rule, why.Fix = BehaviourChanges, "tell users, if they may rely on what the old build did"
	}
	return j.NewFinding(c.New, c.Sample, rule, c.Location, message, why)
}
