package lint

import (
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "embedded-metadata",
		Topic:    report.APITypes,
		Severity: report.Warning,
		Rank:     3,
		Summary:  "An embedded `ObjectMeta` has no schema, so an apply that sets its labels is refused.",
	}, findBareMetadata)
}

func findBareMetadata(p *pass) {
	for f := range p.fields() {
		// The server knows the object's own metadata without a schema.
		isNested := len(f.path) > 1 && f.path[len(f.path)-1] == "metadata"
		if !isNested || len(f.schema.Properties) > 0 || f.schema.XPreserveUnknownFields != nil {
			continue
		}
		goField, ok := f.goField()
		if ok && gotypes.Qualified(goField.Type()) == gotypes.MetaV1+".ObjectMeta" {
			p.reportField(f,
				"has no schema, so Create and Update drop its labels and an apply that sets them is refused",
				"generate the CRD with crd:generateEmbeddedObjectMeta=true"+ownRelease)
		}
	}
}
