package lint

import (
	"fmt"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func init() {
	register(report.Rule{
		Name:     "builder-internal",
		Topic:    report.GeneratedBuilders,
		Severity: report.Warning,
		Rank:     6,
		Summary:  "Builders lie under a folder named `internal`, where controllers cannot import them.",
	}, findInternalBuilders)
}

func findInternalBuilders(p *pass) {
	for _, k := range p.project.Kinds {
		m, dir := p.project.Modules.Locate(p.builders.Of(k))
		if m == nil || m.VisibleFrom(dir) == m.Dir {
			continue
		}
		p.report(k.Decl.Position(), k.Name,
			fmt.Sprintf("the builders of %s are in %s, which only code below %s can import",
				k.Name, dir, m.VisibleFrom(dir)),
			"rename the folder named internal, if code elsewhere needs the builders")
	}
}
