package lint

import (
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "classic-scheme-builder",
		Topic:    report.ProjectLayout,
		Severity: report.Note,
		Rank:     4,
		Summary:  "Kubebuilder v4.15 and later cannot `create api` in a package with this `SchemeBuilder`.",
	}, findClassicSchemeBuilders)
}

func findClassicSchemeBuilders(p *pass) {
	// A project without a PROJECT file does not use the Kubebuilder CLI.
	if p.options.ConvertsSchemeBuilder || p.project.ProjectFile == nil {
		return
	}
	for _, pkg := range p.project.Packages {
		decl := pkg.ClassicSchemeBuilder()
		if decl == nil {
			continue
		}
		p.report(decl.File.PositionOf(decl.Spec), project.SchemeBuilder,
			"SchemeBuilder has the type that Kubebuilder used before v4.15. "+
				"If a newer Kubebuilder adds a Kind to this package, its code will not compile",
			"nothing, until you upgrade Kubebuilder; then run scaffold-ssa migrate --convert-scheme-builder, "+
				"which changes the Go API")
	}
}
