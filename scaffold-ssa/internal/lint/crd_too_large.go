package lint

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "crd-too-large",
		Topic:    report.APITypes,
		Severity: report.Note,
		Rank:     6,
		Summary:  "A CRD is too large for the annotation that client-side `kubectl apply` writes.",
	}, findLargeCRDs)
}

func findLargeCRDs(p *pass) {
	const limit = validation.TotalAnnotationSizeLimitB
	for _, k := range p.project.Kinds {
		if !k.Version.Storage { // report each CRD once
			continue
		}
		data, _ := json.Marshal(k.CRD) // API types always encode
		if len(data) <= limit {
			continue
		}
		p.report(k.Decl.Position(), k.Name,
			fmt.Sprintf("the CRD of %s has %d KiB, and client-side kubectl apply can store %d",
				k.Name, len(data)>>10, limit>>10),
			"install it with kubectl apply --server-side, or generate it with crd:maxDescLen=0")
	}
}
