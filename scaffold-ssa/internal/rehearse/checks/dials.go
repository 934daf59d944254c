package checks

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/judge"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/vary"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

// A manager that calls its Pods is rehearsed twice: with Pods that get ready, and with Pods that stay pending. Most of
// the time goes to the variations, so a sample gets them only where they can show something.

// WithPendingPods returns the plan of the second time, or false if the manager has called no Pod in the first.
func (p Plan) WithPendingPods(runs []*run.Run) (Plan, bool) {
	dialling, others := sets.New[run.Subject](), sets.New[run.Subject]()
	for _, step := range judge.StepsOf(runs...) {
		dialling = dialling.Union(sets.KeySet(step.Dials))
		others = others.Union(sets.KeySet(step.Run.Samples))
	}
	if p.HasNoReadyPods || len(dialling) == 0 {
		return p, false
	}
	p.HasNoReadyPods, p.Variations.notWithPendingPods = true, others.Difference(dialling)
	return p, true
}

// gainingNothing has the samples whose Pods have led to a call in the install, and to no write of a new sort. One
// with a Job is never among them, since no Job ends or fails while its Pods are pending.
func gainingNothing(install *run.Step) sets.Set[run.Subject] {
	samples, before := sets.KeySet(install.Dials), sets.New[string]()
	for _, request := range install.Requests {
		if request.Point.Turn == 0 {
			before.Insert(sortOf(request))
		}
		if isJob(request.Object) || (!before.Has(sortOf(request)) && request.Subresource != "status") {
			samples.Delete(request.Point.Sample)
		}
	}
	return samples
}

func (s *Scene) varies(sample run.Subject) bool {
	if s.Run.HasNoReadyPods {
		return !s.Plan.Variations.notWithPendingPods.Has(sample)
	}
	return !s.Plan.Variations.notWithReadyPods.Has(sample)
}

// variationsAt returns variation number n of each sample that has so many.
func (s *Scene) variationsAt(n int) map[*world.Sample]vary.Variation {
	return s.Plan.Variations.at(slices.DeleteFunc(slices.Clone(s.Cluster.Samples), func(sample *world.Sample) bool {
		return !s.varies(sample.Object.Sample)
	}), n)
}

// fullest returns the variation with the most fields, of each sample that has one.
func (s *Scene) fullest() map[run.Subject]vary.Variation {
	fullest := map[run.Subject]vary.Variation{}
	for _, sample := range slices.Concat(s.Plan.Variations.groups...) {
		if variation, ok := s.Plan.Variations.Fullest(sample.Subject()); ok && s.varies(sample.Subject()) {
			fullest[sample.Subject()] = variation
		}
	}
	return fullest
}

// emptiest returns a sample without its optional fields if that has worked, or else as the project has it.
func (s *Scene) emptiest(sample *world.Sample) jsonobj.Object {
	if s.Plan.Variations.smallest[sample.Object.Sample] && s.varies(sample.Object.Sample) {
		return vary.Smallest(sample.Given).Content
	}
	return sample.Given.Object.Object
}
