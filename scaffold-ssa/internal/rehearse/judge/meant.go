package judge

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file tells a difference that a release may mean from harm. With --expect-changes, only harm is an error.
// A change is meant as far as it shows on an empty cluster. That an upgraded cluster comes to the same is then
// up to creation.go.

// changesOf lists how the builds differ for a sample that is created with the content that it has in a step.
func (j *Judgement) changesOf(step Step, sample run.Subject) []Difference {
	content := step.contentOf(sample)
	key := creation{sample: sample, content: content}
	changes, isKnown := j.changes[key]
	if old, now := j.creationOf(false, sample, content), j.creationOf(true, sample, content); !isKnown {
		if old.Step != nil && now.Step != nil {
			changes = j.Unlike(old, now, append(objectsOf(sample, old, now), dependentsOf(sample, old, now)...))
		}
		j.changes[key] = changes
	}
	return changes
}

// ChangesOnCreation reports whether the builds differ at a location, for a new sample with the content of this step.
func (j *Judgement) ChangesOnCreation(step Step, sample run.Subject, at run.Location) bool {
	return slices.ContainsFunc(j.changesOf(step, sample), func(d Difference) bool { return d.Overlaps(at) })
}

// ChangesAnything is [Judgement.ChangesOnCreation] for any of the sample's objects.
func (j *Judgement) ChangesAnything(step Step, sample run.Subject) bool {
	return len(j.changesOf(step, sample)) > 0
}

// HasNewField reports whether a sample's user has set a field that only the new build's CRD keeps.
func (j *Judgement) HasNewField(step Step, sample run.Subject) bool {
	content, _ := jsonobj.Decode([]byte(step.Contents[sample])) // a deleted sample has none
	return slices.ContainsFunc(j.changesOf(step, sample), func(d Difference) bool {
		return d.How == Adds && step.Run.IsSample(d.Object) && run.NewObject(content).Has(d.Path)
	})
}

// ChangedContents picks variations of a sample that the old build has taken, and that show a change which the sample
// itself does not: first those that the new build refuses, and then those with the most changes.
func (j *Judgement) ChangedContents(sample run.Subject, most int) []string {
	install := j.firstInstall(false)
	if install.Step == nil {
		return nil
	}
	var known []string
	newChanges := func(old Step) []string {
		var changes []string
		for _, d := range j.changesOf(old, sample) {
			changes = append(changes, fmt.Sprint(d))
		}
		for _, now := range StepsOf(j.Runs...) {
			if refusal, isRefused := now.Refusals[sample]; isRefused && now.Name == old.Name && now.Builds.RunsNew() {
				const weight = 100
				changes = slices.Repeat([]string{refusalCause(refusal.Reason, "")}, weight)
			}
		}
		return slices.DeleteFunc(changes, func(change string) bool { return slices.Contains(known, change) })
	}
	known = newChanges(install)
	candidates := slices.DeleteFunc(StepsOf(j.Runs...), func(old Step) bool {
		isVariation := old.MayBeRefused && old.Descriptions[sample].IsCreation && old.Builds == run.OldAlone
		return !isVariation || j.HasNewField(old, sample) || len(newChanges(old)) == 0
	})
	var contents []string
	for len(contents) < most && len(candidates) > 0 {
		best := slices.MaxFunc(candidates, func(a, b Step) int {
			return cmp.Compare(len(newChanges(a)), len(newChanges(b)))
		})
		if len(newChanges(best)) == 0 {
			break
		}
		contents, known = append(contents, best.Contents[sample]), append(known, newChanges(best)...)
	}
	return contents
}

// buildsDiffer reports whether any sample gets something else from the new build on an empty cluster.
func (j *Judgement) buildsDiffer() bool {
	for key, steps := range j.creations {
		if key.byNew && len(j.changesOf(steps[0], key.sample)) > 0 {
			return true
		}
	}
	return false
}

// isOfCreation reports whether a difference shows on an empty cluster.
func (c Comparison) isOfCreation() bool {
	isCreated := c.New.Descriptions[c.Sample].IsCreation
	if c.Sample == "" { // such as the manager's own certificates, or one object for all samples
		isCreated = slices.ContainsFunc(slices.Collect(maps.Values(c.New.Descriptions)), func(d run.Description) bool {
			return d.IsCreation
		})
	}
	return isCreated && c.New.Builds == run.NewAlone
}

// severityIfMeant is empty for harm.
func (c Comparison) severityIfMeant() report.Severity {
	object := run.Location{Object: c.Object}
	isWritten := c.New.After[c.Object].JSON(c.Path) != c.New.Before[c.Object].JSON(c.Path)
	switch {
	case c.losesData(), c.ignoresSetting():
		return ""
	case c.isOfCreation():
		return report.Note
	case c.Path == run.UID && c.ChangesOnCreation(c.New, c.Sample, object):
		return report.Warning // an immutable field can change in no other way
	case c.How == Renews && c.ChangesAnything(c.New, c.Sample):
		return report.Warning // such as a hash of all that has changed, and of a password
	case c.ChangesOnCreation(c.New, c.Sample, c.Location), c.isMeantForAll():
		return report.Off // the diff has it
	case c.New.Before[c.Object] == nil && !c.New.MatchesCreation && !c.New.IsTakeOver &&
		c.ChangesAnything(c.New, c.Sample):
		return report.Off // such as the child of a twin, which has the sample's changes under another name
	case run.NeighbourMark.MatchString(string(c.Path)):
		return report.Note // one build copies a sample's labels to its children
	case c.Path.Within(run.Status) && c.How != Lacks && isWritten:
		return report.Note // the new build says something else of what has happened
	}
	return ""
}

// isMeantForAll is for an object that belongs to no sample, or that follows other samples than its own.
func (c Comparison) isMeantForAll() bool {
	_, isDescribed := c.New.Descriptions[c.Sample]
	old, now := c.firstInstall(false), c.firstInstall(true)
	return !isDescribed && old.Step != nil && now.Step != nil &&
		slices.ContainsFunc(c.Unlike(old, now, []run.ID{c.Object}), func(d Difference) bool {
			return d.Overlaps(c.Location)
		})
}

// isStorage is true for the Kinds whose deletion destroys what is stored in them.
func isStorage(id run.ID) bool {
	kinds := []string{"PersistentVolumeClaim", "PersistentVolume", "Namespace", "CustomResourceDefinition"}
	return slices.Contains(kinds, id.Kind) && !id.IsCustom()
}

// losesData reports whether a step has taken away what no reconcile can make again: a volume, what a user has
// written, or a generated value such as a password that no other object has taken over.
func (c Comparison) losesData() bool {
	before := c.New.Before[c.Object]
	isGone := (c.Path == "" && c.How == Lacks) || (c.Path == run.UID && c.How == Renews)
	switch {
	case before == nil || c.How == Adds || c.How == Keeps:
		return false
	case isGone && (isStorage(c.Object) || c.New.Run.IsSample(c.Object) || c.New.Run.Inputs[c.Object]):
		return true
	case c.Path == "" && c.Object.Kind == "StatefulSet" && c.New.Contents[c.Sample] != "":
		return before.Has(run.PathOf("spec", "volumeClaimTemplates")) // under another name, it gets empty volumes
	case c.New.Run.IsSample(c.Object):
		content, _ := jsonobj.Decode([]byte(c.New.Contents[c.Sample])) // a deleted sample has none
		return c.New.IsTakeOver && run.NewObject(content).Has(c.Path) &&
			before.JSON(c.Path) != c.New.After[c.Object].JSON(c.Path)
	}
	return slices.ContainsFunc(run.Paths(before), func(p run.Path) bool {
		at := run.Location{Object: c.Object, Path: p}
		isGenerated := p.Within(run.PathOf("data")) && c.noise.values[at]
		return (isGone || p.Within(c.Path)) && isGenerated && !holds(c.New.After, before.Leaf(p))
	})
}

// holds reports whether any Secret or ConfigMap has a value.
func holds(objects run.State, value string) bool {
	for _, object := range objects {
		data, _ := object.Object["data"].(jsonobj.Object)
		for _, entry := range data {
			if string(jsonobj.Encode(entry)) == value {
				return true
			}
		}
	}
	return false
}

// ignoresSetting reports whether a text that a sample's user has written reached its children under the old build,
// and reaches none under the new one, though the new CRD still takes it. No diff would tell that user.
func (c Comparison) ignoresSetting() bool {
	was, sample := c.Old.After[c.Object], c.New.After[c.New.Run.Samples[c.Sample]]
	if !c.isOfCreation() || c.How != Lacks || c.Path == "" || c.New.Run.IsSample(c.Object) || sample == nil {
		return false
	}
	var children strings.Builder
	for _, id := range objectsOf(c.Sample, c.New) {
		if !c.New.Run.IsSample(id) {
			children.Write(jsonobj.Encode(c.New.After[id].Object))
		}
	}
	spec := string(jsonobj.Encode(jsonobj.Content(sample.Object)))
	return slices.ContainsFunc(run.Paths(was), func(p run.Path) bool {
		leaf := was.Leaf(p)
		text := strings.Trim(leaf, `"`)
		isSetting := p.Within(c.Path) && text != leaf && c.Old.isGiven(c.Location, leaf) && strings.Contains(spec, leaf)
		// It may have moved into a Secret.
		return isSetting && !strings.Contains(children.String(), text) &&
			!strings.Contains(children.String(), base64.StdEncoding.EncodeToString([]byte(text)))
	})
}
