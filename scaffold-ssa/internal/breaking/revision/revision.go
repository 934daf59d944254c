// Package revision finds the CRDs that differ between two revisions of a project, and pairs each old CRD with its new
// one. It looks at the CRDs generated from the Go source, and at the committed files and kustomizations that the
// project ships. It must not decide whether a change is harmful: packages compat and replay do that.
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

// Locator returns the line in the current revision that is nearest to a field of a CRD. The CRD may be the old one.
type Locator func(crd *crdschema.CRD, version string, at crdschema.Path) report.Position

// Origin is one source of CRDs, with its CRDs before and after the change.
type Origin struct {
	// Name is a committed file or kustomization. It is empty for the Go source.
	Name          string
	Before, After []*crdschema.CRD
	Locate        Locator
}

// Pair is a CRD that has changed. Old is nil if the CRD was added, and New if it was removed. Neither has descriptions,
// and [crdschema.Converts] tells of each whether the project converts its versions by webhook.
type Pair struct {
	Old, New *crdschema.CRD
	Origin   *Origin
}

// Set is the result of comparing two revisions.
type Set struct {
	// Changed lists each change once, for the first origin that has it. The Go source comes first.
	Changed []Pair
	// Generated counts the old revision's CRDs from Go source, and Shipped the committed sources in both revisions.
	Generated, Shipped int
	// Gaps has the skipped checks and the findings about what could not be compared.
	Gaps report.Part
}

// Of pairs the CRDs of two snapshots.
func Of(before, after *snapshot.Snapshot) Set {
	if after.Manifests.CRDError != nil {
		return Set{} // the check of controller-gen's output fails, and says why
	}
	source := &Origin{Before: generated(before), After: generated(after), Locate: after.Project.Locate}
	committed := compareShipped(before, after, groupsOf(source))
	set := Set{Generated: len(source.Before), Shipped: committed.inBoth, Gaps: committed.gaps}
	set.Gaps.Checks = append(set.Gaps.Checks, generatorChanged(before, after)...)
	if len(committed.origins) == 0 && reflect.DeepEqual(source.Before, source.After) {
		return set
	}

	convertedBefore, convertedAfter := conversionsOf(before), conversionsOf(after)
	for _, origin := range append([]*Origin{source}, committed.origins...) {
		origin.Before = normalize(origin.Before, convertedBefore)
		origin.After = normalize(origin.After, convertedAfter)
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

// MessageSuffix follows the name of a field or Kind in a message, to say which origin is meant. It is empty for the Go
// source.
func (o *Origin) MessageSuffix() string {
	if o.Name == "" {
		return ""
	}
	return ", as " + o.Name + " ships it,"
}

// normalize returns copies of CRDs for comparison: with the server's defaults, and without descriptions, metadata and
// the webhook's address, which have no effect on objects.
func normalize(crds []*crdschema.CRD, converts func(name string) bool) []*crdschema.CRD {
	var normalized []*crdschema.CRD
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
		normalized = append(normalized, crd)
	}
	return normalized
}
