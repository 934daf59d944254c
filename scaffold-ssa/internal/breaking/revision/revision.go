// Package revision owns what a change does to a project's CRDs, as pairs of an old and
// a new one: those that its Go source gives, and those that it ships. It must not judge
// a pair: packages compat and replay do that.
package revision

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Locator finds today's line that is nearest to a field of a CRD, which may be an old one.
type Locator func(crd *crdschema.CRD, version string, at crdschema.Path) report.Position

// Origin is one place that CRDs come from, with those that it had and has.
type Origin struct {
	// Name is a committed file or kustomization. It is empty for the Go source.
	Name          string
	Before, After []*crdschema.CRD
	Locate        Locator
}

// Pair is a CRD that has changed. Old is nil if it is new, and New if it is gone.
// Neither has descriptions, and each says whether a webhook converts its versions.
type Pair struct {
	Old, New *crdschema.CRD
	Origin   *Origin
}

// Set is all that was compared.
type Set struct {
	// Changed has each change once, from the first origin that has it. The Go source comes first.
	Changed []Pair
	// Generated counts the old CRDs of the Go source, and Shipped the committed sources that both sides have.
	Generated, Shipped int
	// Gaps says what could not be compared.
	Gaps report.Part
}

// Of compares two snapshots.
func Of(before, after *snapshot.Snapshot) Set {
	if after.Manifests.CRDError != nil {
		return Set{} // the check of controller-gen's output fails, and says why
	}
	source := &Origin{Before: generated(before), After: generated(after), Locate: after.Project.Locate}
	committed := compareShipped(before, after, groupsOf(source))
	set := Set{Generated: len(source.Before), Shipped: committed.inBoth, Gaps: committed.gaps}
	set.Gaps.Checks = append(set.Gaps.Checks, generatorMoved(before, after)...)
	if len(committed.origins) == 0 && reflect.DeepEqual(source.Before, source.After) {
		return set
	}

	convertedBefore, convertedAfter := conversionsOf(before), conversionsOf(after)
	for _, origin := range append([]*Origin{source}, committed.origins...) {
		origin.Before = prepare(origin.Before, convertedBefore)
		origin.After = prepare(origin.After, convertedAfter)
		for _, pair := range origin.Pairs() {
			if !slices.ContainsFunc(set.Changed, pair.isSameAs) {
				set.Changed = append(set.Changed, pair)
			}
		}
	}
	return set
}

// Pairs lists the origin's CRDs that have changed.
func (o *Origin) Pairs() []Pair {
	var pairs []Pair
	for _, old := range o.Before {
		if current := crdschema.Find(o.After, old.Name); !equality.Semantic.DeepEqual(old, current) {
			pairs = append(pairs, Pair{Old: old, New: current, Origin: o})
		}
	}
	for _, current := range o.After {
		if crdschema.Find(o.Before, current.Name) == nil {
			pairs = append(pairs, Pair{New: current, Origin: o})
		}
	}
	return pairs
}

func (p Pair) isSameAs(other Pair) bool {
	return equality.Semantic.DeepEqual(p.Old, other.Old) && equality.Semantic.DeepEqual(p.New, other.New)
}

// In ends the name of a field or Kind that is not the Go source's with its origin.
func (o *Origin) In() string {
	if o.Name == "" {
		return ""
	}
	return ", as " + o.Name + " ships it,"
}

// prepare copies CRDs into the form in which the server would hold them, without what has no effect on objects.
func prepare(crds []*crdschema.CRD, converts func(name string) bool) []*crdschema.CRD {
	var prepared []*crdschema.CRD
	for _, given := range crds {
		crd := &crdschema.CRD{Spec: crdschema.WithoutDescriptions(given).Spec}
		crd.Name = given.Name
		crd.Spec.Conversion = nil
		apiextensionsv1.SetDefaults_CustomResourceDefinitionSpec(&crd.Spec)
		if len(crd.Spec.Versions) > 1 && converts(crd.Name) {
			crd.Spec.Conversion = crdschema.ByWebhook()
		}
		for i, version := range crd.Spec.Versions {
			if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
				nothing := &crdschema.Schema{Type: "object"}
				crd.Spec.Versions[i].Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: nothing}
			}
		}
		prepared = append(prepared, crd)
	}
	return prepared
}
