package checks

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/vary"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Variations has those of all samples. The first run that gets to one says how it has fared, which decides the next.
// Later runs play the same list.
type Variations struct {
	*vary.Plan
	// groups has the samples that share their variations. It is nil until the first install.
	groups [][]run.Sample
	// smallest says for each sample that has been tried without its optional fields whether that has worked.
	smallest  map[run.Subject]bool
	byContent map[string]vary.Variation
	// notWithReadyPods and notWithPendingPods have the samples that get no variations in such runs: see dials.go.
	notWithReadyPods, notWithPendingPods sets.Set[run.Subject]
}

func NewVariations(hints []vary.Hint) *Variations {
	return &Variations{
		Plan: vary.NewPlan(hints), smallest: map[run.Subject]bool{}, byContent: map[string]vary.Variation{},
	}
}

// share groups the samples by the children that they have after the first install.
func (v *Variations) share(w *world.World) {
	if v.groups != nil {
		return
	}
	v.groups = [][]run.Sample{}
	install := w.Run.LastStep()
	v.notWithReadyPods = gainingNothing(install)
	shapes := map[run.Subject][]string{}
	for _, child := range w.Cluster.Children() {
		shapes[child.Sample] = append(shapes[child.Sample], w.Run.Role(child.ID))
	}
	index := map[string]int{}
	for _, s := range w.Cluster.Samples {
		rest, isReconciled := install.Rests[s.Object.Sample]
		if !isReconciled && !w.HasWebhookFor(s) {
			continue
		}
		shape := fmt.Sprint(s.Given.Kind.Subject(), rest.IsDone, slices.Sorted(slices.Values(shapes[s.Object.Sample])))
		if _, isKnown := index[shape]; !isKnown {
			index[shape], v.groups = len(v.groups), append(v.groups, nil)
		}
		v.groups[index[shape]] = append(v.groups[index[shape]], s.Given)
	}
	// A Kind's first group gets the fields that no sample sets, so that should be the one which gets furthest.
	reach := func(group []run.Sample) int { return len(shapes[group[0].Subject()]) }
	slices.SortStableFunc(v.groups, func(a, b []run.Sample) int { return cmp.Compare(reach(b), reach(a)) })
	for _, group := range v.groups {
		kind := group[0].Kind
		if crd := crdschema.Find(w.Input.New.Install.CRDs, kind.CRD.Name); crd != nil {
			if version := crdschema.VersionOf(crd, kind.Version.Name); version != nil && version.Schema != nil {
				kind.Version = version
			}
		}
		v.Share(group, kind.Schema())
	}
}

// isFirstOfGroup picks one of the samples that are alike, for what need not be tried with each.
func (v *Variations) isFirstOfGroup(s *world.Sample) bool {
	return slices.ContainsFunc(v.groups, func(group []run.Sample) bool { return group[0].Subject() == s.Object.Sample })
}

// at returns variation number n of each sample that has so many. A group's first sample ends with its smallest.
func (v *Variations) at(samples []*world.Sample, n int) map[*world.Sample]vary.Variation {
	variations := map[*world.Sample]vary.Variation{}
	for _, s := range samples {
		variation, ok := v.At(s.Object.Sample, n)
		if !ok && v.isFirstOfGroup(s) {
			_, hadLast := v.At(s.Object.Sample, max(0, n-1))
			variation = vary.Smallest(s.Given)
			ok = (hadLast || n == 0) && !reflect.DeepEqual(variation.Content, s.Given.Object.Object)
		}
		if ok {
			variations[s] = variation
			v.byContent[string(jsonobj.Encode(variation.Content))] = variation
		}
	}
	return variations
}

// report tells the plan what has become of a sample's variation number n in a step, compared with the install.
func (v *Variations) report(r *run.Run, step *run.Step, sample run.Subject, n int, canBeEdited bool) {
	install := r.Steps[0]
	count := func(s *run.Step) int {
		return report.CountIf(s.After.IDs(), func(id run.ID) bool {
			return r.SampleOf[id] == sample && !r.Inputs[id] && !s.After[id].IsDependent()
		})
	}
	result, reason := vary.Works, troubleIn(step, sample)
	switch _, isTaken := step.Descriptions[sample]; {
	case !isTaken:
		result, reason = vary.Refused, step.Refusals[sample].Reason
	case reason != "" && (troubleIn(install, sample) == "" || count(step) < count(install)):
		result = vary.Fails
	case count(step) < count(install):
		result = vary.Idle
	case !canBeEdited:
		result = vary.OnlyAsNew
	case count(step) > count(install):
		result = vary.Grows
	}
	if _, isPlanned := v.At(sample, n); isPlanned {
		v.Report(sample, n, result, reason)
	} else if _, isKnown := v.smallest[sample]; !isKnown {
		v.smallest[sample] = result > vary.Fails && result != vary.OnlyAsNew
	}
}

// troubleIn returns the text of what has kept a sample's reconcile from its end in a step, or "".
func troubleIn(step *run.Step, sample run.Subject) string {
	if step.HasDialled(sample) {
		return "" // its errors say nothing about its spec
	}
	if refusal, isRefused := step.LastRefusal(sample); isRefused {
		return refusal.Message
	}
	for _, incident := range step.Incidents {
		if incident.Sample == sample && (incident.Kind == run.Errs || incident.Kind == run.Crashes) {
			return incident.Detail
		}
	}
	return ""
}

// Text has all variations that were played. Their values are made up, or come from the samples.
func (v *Variations) Text() string { return strings.Join(slices.Sorted(maps.Keys(v.byContent)), " ") }
