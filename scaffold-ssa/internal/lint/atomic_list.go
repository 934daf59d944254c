package lint

import "github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"

func init() {
	register(report.Rule{
		Name:     "atomic-list",
		Topic:    report.APITypes,
		Severity: report.Note,
		Rank:     5,
		Summary:  "A list of objects has no `+listType`, so one manager owns all of it.",
	}, findAtomicLists)
}

func findAtomicLists(p *pass) {
	for f := range p.fields() {
		// An explicit +listType=atomic is deliberate, and conditions have a rule of their own.
		if !f.isAtomicListOfObjects() || f.schema.XListType != nil || f.isConditions() {
			continue
		}
		goField, ok := f.goField()
		if ok && f.kind.IsOwnField(goField) {
			p.reportField(f,
				"has no +listType, so one manager owns all of its items",
				"add +listType=map and a +listMapKey"+ownRelease+"; or say +listType=atomic")
		}
	}
}
