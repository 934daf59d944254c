package lint

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "conversion-not-run",
		Topic:    report.APITypes,
		Severity: report.Warning,
		Rank:     4,
		Summary:  "The Kind's versions need a conversion, which the proof did not run.",
	}, findConversions)
}

func findConversions(p *pass) {
	for _, k := range p.project.Kinds {
		// Each version has a Kind of its own, so report the CRD once, at its storage version.
		if !k.Version.Storage || !needsConversion(p.project, k.CRD) {
			continue
		}
		claim := report.Claim{ID: "conversion", Subject: k.CRD.Name}
		p.skip(claim, "the proof runs no conversion webhook, and stored each version as it is")
		p.report(k.Decl.Position(), k.Name,
			"the versions of "+k.Name+" need a conversion, which the proof did not run; "+
				"under Server-Side Apply a webhook gets partial objects",
			"test that the conversion takes objects with only some fields set, and invents no values; "+
				"without a webhook, the storage version's schema prunes the others")
	}
}

func needsConversion(p *project.Project, crd *crdschema.CRD) bool {
	if len(crd.Spec.Versions) < 2 {
		return false
	}
	hasConverter := slices.ContainsFunc(p.Kinds, func(k *project.Kind) bool {
		return k.CRD == crd && gotypes.HasMethod(k.Type, "ConvertTo")
	})
	return hasConverter || crdschema.VersionsDiffer(crd)
}
