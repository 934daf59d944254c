package replay

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/celrule"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// The changed fields of a version share edgesPerVersion edge cases, and each gets from fewestEdges to mostEdges.
const (
	edgesPerVersion = 300
	fewestEdges     = 4
	mostEdges       = 40
	// mostUpdated limits how many of a field's edge cases are also tried as updates of each other.
	mostUpdated = 8
	mostSamples = 100
)

var asFirst = cluster.ApplyOptions{Manager: specimen.First}

// planTrials lists the objects to store. The smallest come first, so that a witness is easy to read.
func (v *versionReplay) planTrials(
	ctx context.Context, specimens *specimen.Specimens, samples specimen.Samples,
) ([]*trial, error) {
	changedFields := v.changedFields()
	v.outcome.changedFields = len(changedFields)
	budget, fewest := edgesPerVersion, fewestEdges
	if specimens.OneName {
		budget, fewest = maxSingletons, 1
	}
	most := min(mostEdges, max(fewest, budget/max(1, len(changedFields))))

	trials := []*trial{
		{history: specimen.History{{Fields: jsonobj.Object{}, How: asFirst}}},
		{history: specimen.History{{Fields: specimens.Smallest.Object(), How: asFirst}}},
	}
	var unreached []string
	for _, change := range changedFields {
		edges, err := specimens.Edges(ctx, change, most)
		if err != nil {
			return nil, err
		}
		if len(edges) == 0 {
			unreached = append(unreached, describe(change.Path))
		}
		trials = append(trials, trialsAt(change, edges)...)
	}
	if len(unreached) > 0 {
		fields := report.ListFirst(unreached, 3)
		v.outcome.untested = "no valid object was found that has " + fields + specimen.SampleAdvice
	}
	for _, sample := range samples[:min(len(samples), mostSamples)] {
		trials = append(trials, &trial{history: v.historyOf(sample)})
	}
	trials = append(trials, &trial{history: specimens.Stored})

	slices.SortStableFunc(trials, func(a, b *trial) int { return cmp.Compare(len(a.text()), len(b.text())) })
	seen := map[string]bool{}
	return slices.DeleteFunc(trials, func(t *trial) bool {
		isRepeat := seen[t.text()]
		seen[t.text()] = true
		return isRepeat
	}), nil
}

func trialsAt(change crdschema.Difference, edges []specimen.Edge) []*trial {
	var trials []*trial
	for i, edge := range edges {
		trials = append(trials, &trial{history: edge.History})
		last := edge.History[len(edge.History)-1]
		if len(edge.Beside) > 0 {
			beside := specimen.Applied{Fields: edge.Beside, How: last.How}
			beside.How.Manager = specimen.Second
			trials = append(trials, &trial{history: append(slices.Clip(edge.History), beside)})
		}
		if i >= mostUpdated || !dependsOnOldValue(change) {
			continue
		}
		updated := &trial{history: edge.History}
		for _, other := range edges[:min(len(edges), mostUpdated)] {
			if next := other.History[len(other.History)-1]; next.How == last.How {
				updated.updates = append(updated.updates, next)
			}
		}
		trials = append(trials, updated)
	}
	return trials
}

// dependsOnOldValue reports whether a field's new schema may accept a value or not depending on the stored one: a
// transition rule reads the stored value, and an applied null is merged with it.
func dependsOnOldValue(change crdschema.Difference) bool {
	usesOldSelf := func(rule celrule.Rule) bool { return strings.Contains(rule.Rule, "oldSelf") }
	return change.Is != nil && (change.Is.Nullable || slices.ContainsFunc(change.Is.XValidations, usesOldSelf))
}

// historyOf returns the applies that store a sample: one for the object, and one for a status subresource.
func (v *versionReplay) historyOf(sample jsonobj.Object) specimen.History {
	fields := jsonobj.Content(sample)
	if !v.old.HasStatus() || fields["status"] == nil {
		return specimen.History{{Fields: fields, How: asFirst}}
	}
	toStatus := cluster.ApplyOptions{Manager: specimen.First, Status: true}
	return specimen.History{
		{Fields: jsonobj.Without(fields, "status"), How: asFirst},
		{Fields: jsonobj.Object{"status": fields["status"]}, How: toStatus},
	}
}
