package lint

import (
	"fmt"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "package-left-alone",
		Topic:    report.ProjectLayout,
		Severity: report.Note,
		Rank:     8,
		Summary:  "A package has a group, but no CRD or only test fixtures.",
	}, findPackagesLeftAlone)
}

func findPackagesLeftAlone(p *pass) {
	for _, pkg := range p.project.LeftAlone {
		// The user asked to skip this package and needs no finding, but the report must say that it was not checked.
		if pkg.Why == project.NamedByUser {
			p.skip(report.Claim{ID: "package", Subject: pkg.ImportPath}, pkg.Why.String())
			continue
		}
		p.report(pkg.Position(), noField,
			fmt.Sprintf("%s has a group, but %s", pkg.Dir, pkg.Why),
			"nothing, unless it should have builders of its own")
	}
}
