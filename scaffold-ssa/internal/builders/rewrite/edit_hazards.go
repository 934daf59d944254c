package rewrite

import (
	"fmt"
	"go/ast"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file deals with source on which a generator would crash, or skip a package.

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

func (plan *planner) noteUnknown(m gosource.Marker, what, fix string) {
	plan.Findings = append(plan.Findings, unknownMarker.Found(report.Finding{
		Position: m.Position(),
		Field:    withoutRemark(m).Name,
		Message:  m.Text() + " " + what,
		Fix:      fix,
	}))
}

// fixUnknown keeps the generator from panicking on a marker. Words after the marker move to a
// line of their own, behind a plus sign, so that they stay out of the CRD's description.
func (plan *planner) fixUnknown(m gosource.Marker) error {
	known := withoutRemark(m)
	switch {
	case !isUnknown(m):
		return nil
	case plan.choice.ReadsCopy: // the marker can stay, since the copy of the types will not have it
		plan.noteUnknown(m, "is kept from applyconfiguration-gen, which would crash on it",
			"nothing, unless you run that or client-gen yourself")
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

// tagObjectMeta gives every ObjectMeta field a json tag that does not change its JSON. The generator
// looks at one such field, chosen at random, and skips the whole package if that field has no tag.
func (plan *planner) tagObjectMeta(pkg *project.Package) error {
	for _, f := range pkg.Files {
		for _, field := range f.ObjectMetaFields() {
			if err := plan.tagField(f, field); err != nil {
				return err
			}
		}
	}
	return nil
}

func (plan *planner) tagField(f *gosource.File, field *ast.Field) error {
	tag := `json:"ObjectMeta"`
	if field.Names == nil {
		tag = `json:",inline"`
	}
	typeEnd := f.Offset(field.Type.End())
	if field.Tag == nil {
		plan.insert(f, typeEnd, " `"+tag+"`")
		return nil
	}
	existing, _ := strconv.Unquote(field.Tag.Value) // the package compiles
	value, hasJSON := reflect.StructTag(existing).Lookup("json")
	if value == "-" {
		return f.At(typeEnd).
			Problemf(`a field named ObjectMeta with json:"-" makes the generator skip the package at random`).
			Next("give the field another name")
	}
	if !hasJSON {
		plan.replaceNode(f, field.Tag, "`"+tag+" "+existing+"`")
	}
	return nil
}
