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

// The places of a version share so many objects, but each gets a few at least.
const (
	edgesPerVersion = 300
	fewestEdges     = 4
	mostEdges       = 40
	// mostUpdated is how many of a place's objects are turned into each other.
	mostUpdated = 8
	mostSamples = 100
)

var asFirst = cluster.How{Manager: specimen.First}

// planTrials lists what to store, the smallest first, so that a witness is easy to read.
func (v *versionReplay) planTrials(
	ctx context.Context, specimens *specimen.Specimens, samples specimen.Samples,
) ([]*trial, error) {
	places := v.places()
	v.outcome.places = len(places)
	budget, fewest := edgesPerVersion, fewestEdges
	if specimens.OneName {
		budget, fewest = maxSingletons, 1
	}
	most := min(mostEdges, max(fewest, budget/max(1, len(places))))

	trials := []*trial{
		{history: specimen.History{{Fields: jsonobj.Object{}, How: asFirst}}},
		{history: specimen.History{{Fields: specimens.Smallest.Object(), How: asFirst}}},
	}
	var unreached []string
	for _, place := range places {
		edges, err := specimens.Edges(ctx, place, most)
		if err != nil {
			return nil, err
		}
		if len(edges) == 0 {
			unreached = append(unreached, describe(place.Path))
		}
		trials = append(trials, trialsAt(place, edges)...)
	}
	if len(unreached) > 0 {
		v.outcome.gap = "no valid object was found that has " + report.Some(unreached, 3) + specimen.SupplyOne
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

func trialsAt(place crdschema.Difference, edges []specimen.Edge) []*trial {
	var trials []*trial
	for i, edge := range edges {
		trials = append(trials, &trial{history: edge.History})
		last := edge.History[len(edge.History)-1]
		if len(edge.Beside) > 0 {
			beside := specimen.Applied{Fields: edge.Beside, How: last.How}
			beside.How.Manager = specimen.Second
			trials = append(trials, &trial{history: append(slices.Clip(edge.History), beside)})
		}
		if i >= mostUpdated || !mindsUpdates(place) {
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

// mindsUpdates reports whether what a place takes may depend on what it held: a rule
// can look at that, and a null is merged with it.
func mindsUpdates(place crdschema.Difference) bool {
	usesOldSelf := func(rule celrule.Rule) bool { return strings.Contains(rule.Rule, "oldSelf") }
	return place.Is != nil && (place.Is.Nullable || slices.ContainsFunc(place.Is.XValidations, usesOldSelf))
}

// historyOf is the applies that make a sample.
func (v *versionReplay) historyOf(sample jsonobj.Object) specimen.History {
	fields := jsonobj.Content(sample)
	if !v.old.HasStatus() || fields["status"] == nil {
		return specimen.History{{Fields: fields, How: asFirst}}
	}
	return specimen.History{
		{Fields: jsonobj.Without(fields, "status"), How: asFirst},
		{Fields: jsonobj.Object{"status": fields["status"]}, How: cluster.How{Manager: specimen.First, Status: true}},
	}
}
