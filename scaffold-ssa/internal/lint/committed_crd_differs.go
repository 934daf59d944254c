package lint

import (
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "committed-crd-differs",
		Topic:    report.ProjectLayout,
		Severity: report.Note,
		Rank:     5,
		Summary:  "A committed CRD is not the one that was proven.",
	}, compareCommittedCRDs)
}

func compareCommittedCRDs(p *pass) {
	for _, document := range p.project.CommittedCRDs {
		var committed crdschema.CRD
		if err := yaml.Unmarshal(document.Data, &committed); err != nil {
			continue // the folder may hold other files
		}
		i := slices.IndexFunc(p.project.Kinds, func(k *project.Kind) bool { return k.CRD.Name == committed.Name })
		if i < 0 {
			continue
		}
		proven := crdschema.WithoutDescriptions(p.project.Kinds[i].CRD)
		where, differs := firstDifference(proven, crdschema.WithoutDescriptions(&committed))
		if !differs {
			continue
		}
		p.report(report.TopOf(document.Path), committed.Spec.Names.Kind,
			"the proof used the CRD that controller-gen makes from the source, and this one differs in "+where,
			"run make manifests if it is stale; patches, flags and another controller-gen release also differ")
	}
}

func firstDifference(proven, committed *crdschema.CRD) (where string, differs bool) {
	if committed.Spec.Scope != proven.Spec.Scope || len(committed.Spec.Versions) != len(proven.Spec.Versions) {
		return "its scope or versions", true
	}
	for _, v := range proven.Spec.Versions {
		other := crdschema.VersionOf(committed, v.Name)
		if other == nil || other.Schema == nil || other.Served != v.Served {
			return v.Name, true
		}
		differences := crdschema.Differences(v.Schema.OpenAPIV3Schema, other.Schema.OpenAPIV3Schema)
		if len(differences) > 0 {
			return differences[0].Path.In(v.Name), true
		}
		if crdschema.HasStatus(&v) != crdschema.HasStatus(other) {
			return "the status subresource of " + v.Name, true
		}
	}
	return "", false
}
