package lint

import (
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "list-key-optional",
		Topic:    report.APITypes,
		Severity: report.Warning,
		Rank:     1,
		Summary:  "A key of a `+listType=map` list is neither required nor defaulted, so the server refuses the CRD.",
	}, findOptionalListKeys)
}

func findOptionalListKeys(p *pass) {
	for f := range p.fields() {
		item := f.item()
		if item == nil {
			continue
		}
		for _, key := range f.schema.XListMapKeys {
			property := crdschema.Property(item, key)
			if property != nil && property.Default == nil && !slices.Contains(item.Required, key) {
				p.reportField(f,
					"is keyed by "+key+", which is neither required nor defaulted, so the server refuses the CRD",
					"make "+key+" required, or give it a default")
			}
		}
	}
}
