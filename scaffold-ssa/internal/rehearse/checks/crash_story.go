package checks

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/vary"
)

// This file chooses the variations for the check crash, by the writes that they have led to in the other checks.

// maxStory is how many variations a sample gets by default, besides those that reach a write which the change touches.
const maxStory = 3

// candidate is an edit with the one that takes it back, or a creation with its deletion.
type candidate struct {
	sample     run.Subject
	content    string
	isCreation bool
}

// sortOf is the same for the like writes of all samples.
func sortOf(request run.Request) string {
	return fmt.Sprint(request.Point.Call, request.Verb, request.Creates(), request.Resource, request.Subresource)
}

// chooseStory takes the variation with the most new sorts of writes, and then again, until none has any.
func (c *Crashes) chooseStory(runs []*run.Run) story {
	chosen := story{edits: map[run.Subject][]vary.Variation{}, creations: map[run.Subject][]vary.Variation{}}
	candidates, writes := c.candidates(runs)
	known := sets.New[string]()
	for _, one := range candidates {
		if one.content == "" {
			known.Insert(sortsOf(writes[one])...)
		}
	}
	isLeftOut := func(one candidate, request run.Request) bool {
		count := len(chosen.edits[one.sample]) + len(chosen.creations[one.sample])
		return known.Has(sortOf(request)) || (count >= maxStory && !c.TriesAll && !c.isTouched(request))
	}
	gain := func(one candidate) []string {
		return sortsOf(slices.DeleteFunc(slices.Clone(writes[one]), func(r run.Request) bool {
			return isLeftOut(one, r)
		}))
	}
	for len(candidates) > 0 {
		best := slices.MaxFunc(candidates, func(a, b candidate) int { return cmp.Compare(len(gain(a)), len(gain(b))) })
		if len(gain(best)) == 0 {
			break
		}
		known.Insert(sortsOf(writes[best])...)
		list := chosen.edits
		if best.isCreation {
			list = chosen.creations
		}
		list[best.sample] = append(list[best.sample], c.plan.Variations.byContent[best.content])
	}
	return chosen
}

func sortsOf(requests []run.Request) []string {
	sorts := sets.New[string]()
	for _, request := range requests {
		sorts.Insert(sortOf(request))
	}
	return sets.List(sorts)
}

// candidates has the edits before the creations, which cost more. One without a content is a sample's install.
func (c *Crashes) candidates(runs []*run.Run) (all []candidate, writes map[candidate][]run.Request) {
	writes = map[candidate][]run.Request{}
	for _, script := range []Script{Edits, Creations} {
		i := slices.IndexFunc(runs, func(r *run.Run) bool {
			return r.Script == c.plan.nameOf(script) && r.Builds != run.OldAlone
		})
		if i < 0 {
			continue
		}
		variation := map[run.Subject]string{}
		for number, step := range runs[i].Steps {
			isOfIt := step.MayBeRefused || step.Check == "deletion"
			for _, request := range step.Requests {
				sample := request.Point.Sample
				if _, ok := c.plan.Variations.byContent[step.Contents[sample]]; ok && step.MayBeRefused {
					variation[sample] = step.Contents[sample]
				}
				one := candidate{sample, variation[sample], script == Creations}
				isTried := number == 0 || (isOfIt && one.content != "" && step.Check != readiness)
				if !isTried || !step.Builds.RunsNew() || !c.takes(sample) || step.IsCutShort(sample) {
					continue
				}
				if writes[one] == nil {
					all = append(all, one)
				}
				writes[one] = append(writes[one], request)
			}
		}
	}
	return all, writes
}
