package lint

import "github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"

func init() {
	register(report.Rule{
		Name:     "atomic-conditions",
		Topic:    report.APITypes,
		Severity: report.Warning,
		Rank:     2,
		Summary:  "A list of conditions is atomic, so its managers erase or block each other.",
	}, findAtomicConditions)
}

func findAtomicConditions(p *pass) {
	for f := range p.fields() {
		if f.isAtomicListOfObjects() && f.isConditions() {
			p.reportField(f,
				"is an atomic list, so two managers will overwrite each other's conditions",
				"add +listType=map and +listMapKey=type"+ownRelease)
		}
	}
}
