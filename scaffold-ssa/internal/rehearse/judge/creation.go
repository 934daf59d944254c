package judge

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file holds a sample's children to those of a sample that the same build was given, with the same content, on an
// empty cluster. An edit or an upgrade must lead to the same children as a creation.

// creation names the steps that have created a sample with one content.
type creation struct {
	byNew   bool
	sample  run.Subject
	content string
}

func (j *Judgement) noteCreations(step Step) {
	for sample, description := range step.Descriptions {
		if description.IsCreation && step.After != nil && !step.SkipsComparison {
			key := creation{step.Builds.RunsNew(), sample, step.Contents[sample]}
			j.creations[key] = append(j.creations[key], step)
		}
	}
}

// creationOf is zero if the build has never been given that content as a new sample.
func (j *Judgement) creationOf(byNew bool, sample run.Subject, content string) Step {
	if steps := j.creations[creation{byNew, sample, content}]; len(steps) > 0 {
		return steps[0]
	}
	return Step{}
}

// objectsOf lists a sample and its children, as far as any of the steps has left them.
func objectsOf(sample run.Subject, steps ...Step) []run.ID { return idsOf(sample, false, steps) }

// dependentsOf lists the Pods and the claims of a sample's workloads.
func dependentsOf(sample run.Subject, steps ...Step) []run.ID { return idsOf(sample, true, steps) }

func idsOf(sample run.Subject, areDependents bool, steps []Step) []run.ID {
	all := run.State{}
	for _, step := range steps {
		for id, object := range step.After {
			isOfSort := step.Run.SampleOf[id] == sample && object.IsDependent() == areDependents
			if isOfSort && (!step.Run.Inputs[id] || step.Run.IsSample(id)) {
				all[id] = nil
			}
		}
	}
	return all.IDs()
}

func (s Step) hasChildren(sample run.Subject) bool { return len(objectsOf(sample, s)) > 1 }

// Unlike lists the differences between the objects after two steps, whatever has led to them.
func (j *Judgement) Unlike(other, now Step, ids []run.ID) []Difference {
	return differencesIn(other, now, ids, func(at run.Location) How {
		how := j.compareValues(other, other.After, now, now.After, at)
		if how == agrees || j.IsIgnored(at) || j.noise.comesAndGoes(at) {
			return agrees
		}
		return how
	})
}

// unlikeCreation lists how a sample's children differ from those of its creation, which it also returns.
// That is zero if it is no measure: there was none, it did not get through, or it made no children, as when paused.
func (j *Judgement) unlikeCreation(step Step, sample run.Subject) (Step, []Difference) {
	created := j.creationOf(step.Builds.RunsNew(), sample, step.Contents[sample])
	hasGotThrough := created.Step != nil && created.Rests[sample].IsDone && !created.HasDialled(sample)
	if !hasGotThrough || !created.hasChildren(sample) {
		return Step{}, nil
	}
	// A sample's own status may tell its history, and so may children with generated names, such as past Jobs.
	ids := slices.DeleteFunc(objectsOf(sample, created, step), func(id run.ID) bool {
		return step.Run.IsSample(id) || strings.Contains(id.Name, "*")
	})
	return created, slices.DeleteFunc(j.Unlike(created, step, ids), func(d Difference) bool {
		return d.Path.IsOrder() || (d.How == Differs && j.noise.ofCreations[d.Location])
	})
}

var leftBehind = DefineRule(RankLeftBehind, "left-behind",
	"A child of the old build stays after the upgrade, though the new build no longer makes it.")

type leftOver struct {
	*run.Run
	Difference
	isOld bool
}

// judgeAgainstCreation finds what the old build's run cannot show: a flaw that both builds have, and a change that
// reaches new samples but not this one. Where new samples get the same from both, judgeDifferences has the finding.
func (j *Judgement) judgeAgainstCreation(now Step) []Finding {
	if !now.MatchesCreation || now.After == nil || !now.Builds.RunsNew() {
		return nil
	}
	var findings []Finding
	for _, sample := range slices.Sorted(maps.Keys(now.Descriptions)) {
		created, differences := j.unlikeCreation(now, sample)
		var old, oldCreation Step
		var ofOld []Difference
		if olds := j.FinishedByOld(now.Name); len(olds) > 0 && len(differences) > 0 {
			old = olds[0]
			oldCreation, ofOld = j.unlikeCreation(old, sample)
		}
		for _, d := range differences {
			isOld := slices.ContainsFunc(ofOld, func(other Difference) bool { return other.Overlaps(d.Location) })
			if oldCreation.Step != nil && !isOld {
				if !j.ChangesOnCreation(now, sample, d.Location) && !j.wasMeantBefore(now, sample, d.Location) {
					continue
				}
				isOld = j.ignoresEdit(old, sample, ofOld) && j.followsElsewhere(now, created, d.Location)
			}
			// What an edit has left stays for all later steps.
			sighting := leftOver{now.Run, d, isOld}
			if j.leftOvers[sighting] {
				continue
			}
			j.leftOvers[sighting] = true
			f := j.findingAgainstCreation(Comparison{j, d, sample, created, now})
			if isOld {
				f.SetOld()
			} else if oldCreation.Step == nil && f.Severity == report.Error {
				f.Severity = report.Warning // nothing says that the old build did better
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// wasMeantBefore reports whether the builds had a reason to differ at a location in the step before: the sample had a
// field or a value there that only the new build knows. If that is not taken back, no step brings the difference about.
func (j *Judgement) wasMeantBefore(now Step, sample run.Subject, at run.Location) bool {
	before := now.previous()
	content := before.contentOf(sample)
	isNewOnly := j.creationOf(false, sample, content).Step == nil && j.creationOf(true, sample, content).Step != nil
	return isNewOnly || j.ChangesOnCreation(before, sample, at)
}

// ignoresEdit reports whether an edit calls for a change of a child that the build has left as it was, as an operator
// does that refuses to scale down. differences are those from the sample's creation.
func (j *Judgement) ignoresEdit(step Step, sample run.Subject, differences []Difference) bool {
	_, earlier := j.unlikeCreation(step.previous(), sample)
	return !step.IsTakeOver && slices.ContainsFunc(differences, func(d Difference) bool {
		return step.leaves(d.Object) && !slices.Contains(earlier, d)
	})
}

// followsElsewhere reports whether the new build has left a child as it was in this step, and after another edit has
// made the very change that is missing. So it is the edit that it ignores, and not the field.
func (j *Judgement) followsElsewhere(now, created Step, at run.Location) bool {
	agree := func(a, b run.State) bool {
		return (a[at.Object] == nil) == (b[at.Object] == nil) &&
			(at.Path == "" || a[at.Object].JSON(at.Path) == b[at.Object].JSON(at.Path))
	}
	return now.leaves(at.Object) && slices.ContainsFunc(StepsOf(j.Runs...), func(s Step) bool {
		isEdit := s.Builds.RunsNew() && s.MatchesCreation && !s.IsTakeOver && s.After != nil
		return isEdit && agree(s.Before, now.After) && agree(s.After, created.After)
	})
}

func (s Step) leaves(id run.ID) bool { return len(run.Changed(s.Before[id], s.After[id])) == 0 }

func (j *Judgement) findingAgainstCreation(c Comparison) Finding {
	rule, message := j.Checks[c.New.Check].Rule, c.Describe("for a sample that is created so")
	isLeft := c.Path == "" && c.How == Adds
	if isLeft && c.New.Builds == run.OldThenNew && !c.isMadeBy(true, c.Object) {
		rule = leftBehind
		const format = "%s is left behind %s; the new build neither makes it nor deletes it"
		message = fmt.Sprintf(format, j.Redact.ID(c.Object), c.New.When(c.Sample))
	}
	f := c.finding(rule, message, historyMayShow)
	f.Key += " against its creation"
	f.reference = c.Old
	f.Observed.Old = "" // it is not the old build's
	switch {
	case f.Fix != makeItSame:
	case isLeft:
		f.Fix = "delete it once it is no longer wanted"
	default:
		f.Fix = "write it in every reconcile: also in an object that exists, and when the spec no longer sets it"
	}
	return f
}

// isMadeBy reports whether a build has made an object for any sample on an empty cluster.
func (j *Judgement) isMadeBy(newBuild bool, id run.ID) bool {
	for key, steps := range j.creations {
		if key.byNew == newBuild && steps[0].After[id] != nil {
			return true
		}
	}
	return false
}

// historyMayShow has the ways in which a sample's children may rightly differ from those of a new one.
var historyMayShow = []Exception{
	{"the server does not let this field change, so it keeps the value of the creation", report.Note, isImmutable},
	{"the new build goes on using the object under its old name", report.Note, keepsOldName},
	{"a finalizer is harmless while it is released, which the check deletion tries", report.Note, isOldFinalizer},
	{"the object may hold data, and may be kept for that reason", report.Warning, isKeptData},
}

// immutableFields has the fields of built-in Kinds that cannot be changed.
var immutableFields = regexp.MustCompile(`^(` +
	`(Deployment|DaemonSet|ReplicaSet|StatefulSet|Job)\.spec\.selector|Job\.spec\.template|` +
	`StatefulSet\.spec\.(volumeClaimTemplates|serviceName|podManagementPolicy)|Service\.spec\.clusterIPs?|` +
	`PersistentVolumeClaim\.spec\.(accessModes|storageClassName|selector|volumeMode|dataSource|dataSourceRef)|` +
	`(Cluster)?RoleBinding\.roleRef|Secret\.type)($|[.\[])`)

// IsImmutable reports whether the server refuses every change of a field.
func IsImmutable(at run.Location) bool {
	return !at.Object.IsCustom() && immutableFields.MatchString(at.Path.In(at.Object.Kind))
}

// isImmutable holds only if the manager gets through. It includes a label that a selector which stays still needs.
func isImmutable(c Comparison) bool {
	selected := run.PathOf("spec", "selector", "matchLabels").Append(c.Path.LastElement())
	isSelected := c.Path.Parent() == run.PathOf("spec", "template", "metadata", "labels") &&
		c.New.After[c.Object].Leaf(selected) != c.Old.After[c.Object].Leaf(selected)
	return (IsImmutable(c.Location) || isSelected) && c.New.Rests[c.Sample].IsDone
}

// keepsOldName holds if a new sample gets an object under a new name, and an old one still has its object of that Kind
// instead. That explains the one, the lack of the other, and a field that names the one in the place of the other.
func keepsOldName(c Comparison) bool {
	ids := objectsOf(c.Sample, c.Old, c.New)
	for _, kept := range ids {
		for _, renamed := range ids {
			isPair := kept.Kind == renamed.Kind && c.Old.After[kept] == nil && c.New.After[renamed] == nil
			if !isPair || c.isMadeBy(true, kept) || !c.New.Rests[c.Sample].IsDone {
				continue
			}
			fresh, is := c.Old.After[c.Object].JSON(c.Path), c.New.After[c.Object].JSON(c.Path)
			namesIt := c.How == Differs && strings.ReplaceAll(fresh, renamed.Name, kept.Name) == is
			if c.Object == kept || c.Object == renamed || namesIt {
				return true
			}
		}
	}
	return false
}

func isOldFinalizer(c Comparison) bool { return c.How == Adds && c.Path.Within(run.Finalizers) }

// isKeptData holds for a Secret or a volume that stays when an edit no longer calls for it.
func isKeptData(c Comparison) bool {
	return c.Path == "" && c.How == Adds && (c.Object.IsSecret() || isStorage(c.Object)) && c.isMadeBy(true, c.Object)
}
