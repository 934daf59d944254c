package compat

import (
	"cmp"
	"go/types"
	"maps"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file compares the JSON form of the Go types where the CRD does not describe it. If a schema preserves unknown
// fields or has no type, a changed json tag shows neither in the CRD nor to apidiff. The stored values stay, but Go
// clients no longer read them.

var fieldUnread = report.DefineBreaking(19, "field-unread",
	"Where the schema keeps unknown fields, a field of the Go type has lost its JSON name or has another JSON type.")

func compareJSON(before, after *project.Project) []report.Finding {
	var findings []report.Finding
	for _, old := range before.Kinds {
		for _, k := range after.Kinds {
			if k.CRD.Name == old.CRD.Name && k.Version.Name == old.Version.Name {
				c := &jsonComparison{kind: k, seen: map[[2]types.Type]bool{}}
				c.compare(goField{old: old.Type, new: k.Type, oldSchema: old.Schema(), schema: k.Schema()})
				findings = append(findings, c.findings...)
			}
		}
	}
	return findings
}

type jsonComparison struct {
	kind *project.Kind
	// seen has the pairs of types already compared where there is no schema. Such types can be recursive.
	seen     map[[2]types.Type]bool
	findings []report.Finding
}

// goField is a field with its old and new Go type and schema. A schema is nil where the server prunes the field.
type goField struct {
	at                crdschema.Path
	old, new          types.Type
	oldSchema, schema *crdschema.Schema
	// trail has the new revision's Go fields along the path, to locate a finding.
	trail []gotypes.Field
	// isQuoted says whether the old and the new field are tagged json:",string".
	isQuoted [2]bool
}

func (c *jsonComparison) compare(p goField) {
	if p.oldSchema == nil || p.schema == nil {
		return // the comparison of the CRDs covers pruned fields
	}
	was, is := jsonType(p.old, p.isQuoted[0]), jsonType(p.new, p.isQuoted[1])
	pair := [2]types.Type{gotypes.Deref(p.old), gotypes.Deref(p.new)}
	switch {
	case was == "" || is == "":
		return
	case was != is && p.schema.Type == "":
		c.report(p, fromTo("type", was, is), "has changed its type in JSON from "+was+" to "+is+", so Go clients "+
			"cannot decode stored objects")
		return
	case was != is, len(p.at) > gotypes.MaxDepth, crdschema.IsLeaf(p.schema) && c.seen[pair]:
		return
	}
	c.seen[pair] = c.seen[pair] || crdschema.IsLeaf(p.schema)

	if oldItem, item := gotypes.Elem(p.old), gotypes.Elem(p.new); item != nil && oldItem != nil {
		c.compare(p.member(crdschema.Each, oldItem, item))
	}
	oldFields, fields := jsonFields(p.old, 0), jsonFields(p.new, 0)
	for _, name := range slices.Sorted(maps.Keys(oldFields)) {
		old := oldFields[name]
		f, isThere := fields[name]
		member := p.member(name, old.Type(), nil)
		switch {
		case isThere:
			member.new, member.trail = f.Type(), append(slices.Clip(p.trail), f)
			member.isQuoted = [2]bool{old.HasOption("string"), f.HasOption("string")}
			c.compare(member)
		case member.oldSchema != nil && member.schema != nil && gotypes.Elem(p.new) == nil:
			for _, renamed := range gotypes.Fields(p.new) {
				if renamed.Name() == old.Name() {
					member.trail = append(slices.Clip(p.trail), renamed)
				}
			}
			c.report(member, "unread", "is the JSON name of no Go field any more. The schema keeps "+
				"stored values, but Go clients do not read them, and drop them when they write")
		}
	}
}

// member returns a child of the field. Below a schema that preserves unknown fields, every child is kept.
func (p goField) member(name string, was, is types.Type) goField {
	return goField{
		at: p.at.To(name), old: was, new: is, trail: p.trail,
		oldSchema: crdschema.Member(p.oldSchema, name), schema: crdschema.Member(p.schema, name),
	}
}

func (c *jsonComparison) report(p goField, change, what string) {
	field := p.at.In(c.kind.Name)
	c.findings = append(c.findings, fieldUnread.Found(report.Finding{
		Position: c.kind.Locate(p.trail),
		Field:    field,
		Change:   change,
		Message:  field + " in " + c.kind.Version.Name + " " + what,
		Fix:      inNewVersion,
	}))
}

// jsonType returns the JSON type of a Go type, or "" if it takes any value or has its own JSON methods.
func jsonType(t types.Type, isQuoted bool) string {
	if gotypes.WritesOwnJSON(t) || gotypes.HasMethod(t, "UnmarshalJSON") {
		return ""
	}
	switch t := gotypes.Deref(t).Underlying().(type) {
	case *types.Struct, *types.Map:
		return "object"
	case *types.Slice:
		if types.Identical(t.Elem().Underlying(), types.Typ[types.Byte]) {
			return "string"
		}
		return "array"
	case *types.Array:
		return "array"
	case *types.Basic:
		switch {
		case isQuoted || t.Info()&types.IsString != 0:
			return "string"
		case t.Info()&types.IsBoolean != 0:
			return "boolean"
		}
		return "number"
	}
	return ""
}

// jsonFields returns a struct's fields by JSON name. A field without a tag, as is possible where there is no schema,
// has its Go name.
func jsonFields(t types.Type, depth int) map[string]gotypes.Field {
	fields := map[string]gotypes.Field{}
	own := map[string]gotypes.Field{}
	for _, f := range gotypes.Fields(t) {
		switch {
		case f.Inline() && depth < gotypes.MaxDepth:
			maps.Copy(fields, jsonFields(f.Type(), depth+1))
		case f.Exported() && !f.Hidden:
			own[cmp.Or(f.JSONName, f.Name())] = f
		}
	}
	maps.Copy(fields, own)
	return fields
}
