package migrate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// genclientTags are the options of +genclient that the generators know. They panic on any other.
var genclientTags = []string{"nonNamespaced", "noVerbs", "onlyVerbs", "skipVerbs", "noStatus", "readonly", "method"}

var unknownMarker = report.Define(report.Rule{
	Name:     "unknown-marker",
	Topic:    report.ProjectLayout,
	Severity: report.Note,
	Rank:     12,
	Summary:  "A `+genclient` marker has words or an option that the generators do not know.",
})

// isUnknown reports whether a generator would panic on a marker.
func isUnknown(m gosource.Marker) bool {
	if m.Name == genclient {
		return m.Value != ""
	}
	tag, hasTag := strings.CutPrefix(m.Name, genclient+":")
	return strings.HasPrefix(m.Name, genclient) && (!hasTag || !slices.Contains(genclientTags, tag))
}

// withoutRemark drops the words after a marker: "+genclient for now" becomes "+genclient".
func withoutRemark(m gosource.Marker) gosource.Marker {
	if i := strings.IndexAny(m.Name, " \t"); i >= 0 {
		m.Name = m.Name[:i]
		m.Value = ""
	}
	return m
}

func hasMarker(decl *gosource.TypeDecl, name string) bool {
	return slices.ContainsFunc(decl.Markers, func(m gosource.Marker) bool { return withoutRemark(m).Name == name })
}

// reportUnknown notes an unknown marker but leaves it in place, since the copy of the types will not have it.
func (plan *planner) reportUnknown(m gosource.Marker) {
	if isUnknown(m) {
		plan.noteUnknown(m, "is kept from applyconfiguration-gen, which would crash on it",
			"nothing, unless you run that or client-gen yourself")
	}
}

func (plan *planner) noteUnknown(m gosource.Marker, what, fix string) {
	plan.Findings = append(plan.Findings, unknownMarker.Found(report.Finding{
		Position: m.Position(),
		Field:    withoutRemark(m).Name,
		Message:  m.Text() + " " + what,
		Fix:      fix,
	}))
}

// fixUnknown keeps a generator that reads the source from panicking on a marker. Words after the marker
// move to a line of their own, behind a plus sign, so that they stay out of the CRD's description.
func (plan *planner) fixUnknown(m gosource.Marker) error {
	known := withoutRemark(m)
	switch {
	case !isUnknown(m):
		return nil
	case isUnknown(known):
		const next = "remove it, use one of +genclient:%s, or migrate with the default generator"
		return m.Position().Problemf("the generator does not know %s, and would panic", m.Text()).
			Next(fmt.Sprintf(next, strings.Join(genclientTags, ", ")))
	}
	end := m.Start + len("+"+known.Name)
	plan.insert(m.File, end, "\n"+m.File.TextBefore(m.Start)+" +remark")
	const what = "has words after the marker, on which the generator would crash, so they get a line of their own"
	plan.noteUnknown(m, what, "nothing")
	return nil
}
