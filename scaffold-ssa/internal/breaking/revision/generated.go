package revision

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/shipped"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// generated returns the CRDs of a snapshot's Go source, limited to the versions that the project's own controller-gen
// command covers with paths=.
func generated(s *snapshot.Snapshot) []*crdschema.CRD {
	p := s.Project
	isCovered := func(k *project.Kind) bool { return p.CRDOptions.Covers(k.Package.Dir, k.Package.ImportPath) }
	if !slices.ContainsFunc(p.Kinds, isCovered) {
		return s.Manifests.CRDs // paths= must have been misread, so check everything
	}
	var crds []*crdschema.CRD
	for _, crd := range s.Manifests.CRDs {
		own := *crd
		own.Spec.Versions = slices.DeleteFunc(slices.Clone(crd.Spec.Versions), func(v crdschema.Version) bool {
			return slices.ContainsFunc(p.Kinds, func(k *project.Kind) bool {
				return k.CRD.Name == crd.Name && k.Version.Name == v.Name && !isCovered(k)
			})
		})
		if len(own.Spec.Versions) == 1 {
			own.Spec.Versions[0].Storage = true
		}
		if len(own.Spec.Versions) > 0 {
			crds = append(crds, &own)
		}
	}
	return crds
}

func groupsOf(origin *Origin) []string {
	groups := sets.New[string]()
	for _, crd := range slices.Concat(origin.Before, origin.After) {
		groups.Insert(crd.Spec.Group)
	}
	return sets.List(groups)
}

// conversionsOf returns a function that reports whether a webhook converts the named CRD's versions. controller-gen
// never writes that into a CRD: a patch or a chart does. Only if no kustomization has the CRD does a ConvertTo method
// on its Go type decide.
func conversionsOf(s *snapshot.Snapshot) func(name string) bool {
	var builds []func() ([]*crdschema.CRD, error)
	for _, source := range s.Shipped {
		builds = append(builds, sync.OnceValues(source.Build))
	}
	return func(name string) bool {
		kustomized := false
		for i, source := range s.Shipped {
			if !source.Mentions(name) {
				continue
			}
			kustomized = kustomized || source.Kustomized
			if !source.Mentions("Webhook") {
				continue
			}
			crds, err := builds[i]()
			crd := crdschema.Find(crds, name)
			if err != nil || (crd != nil && crdschema.Converts(crd)) {
				return true
			}
		}
		return !kustomized && slices.ContainsFunc(s.Project.Kinds, func(k *project.Kind) bool {
			return k.CRD.Name == name && gotypes.HasMethod(k.Type, "ConvertTo")
		})
	}
}

// generatorChanged returns a skipped check if the project has changed its controller-gen release, unless both revisions
// commit CRDs and some come from the new release. Releases can make different CRDs of the same source.
func generatorChanged(before, after *snapshot.Snapshot) []report.Result {
	was, is := generatorOf(before.Project), generatorOf(after.Project)
	isRemade := func(s *shipped.Source) bool { return s.Mentions("controller-gen.kubebuilder.io/version: " + is) }
	if was == "" || is == "" || was == is || (len(before.Shipped) > 0 && slices.ContainsFunc(after.Shipped, isRemade)) {
		return nil
	}
	const reason = "controller-gen has moved from %s to %s, and what that does to the CRDs shows only " +
		"where both revisions commit them; run make manifests, and commit its output"
	claim := report.Claim{ID: shippedID, Subject: after.Project.Name()}
	return []report.Result{claim.Skipped(fmt.Sprintf(reason, was, is))}
}

func generatorOf(p *project.Project) string {
	version := p.CRDOptions.Version
	for _, m := range p.Modules {
		version = cmp.Or(version, m.Version("sigs.k8s.io/controller-tools"))
	}
	return version
}
