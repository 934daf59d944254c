package lint

import (
	"iter"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// This file has what the rules about the fields of API types share.

// ownRelease is appended to every fix that changes the CRD.
const ownRelease = "; this changes the CRD, so release it on its own: " +
	"check --against then reports it as a break, with the steps to take and the entry that accepts it"

// field is one field of a Kind's schema.
type field struct {
	kind   *project.Kind
	path   crdschema.Path
	schema *crdschema.Schema
}

// fields yields every field of every Kind.
func (p *pass) fields() iter.Seq[field] {
	return func(yield func(field) bool) {
		for _, k := range p.project.Kinds {
			for at, schema := range crdschema.All(k.Schema()) {
				if len(at) > 0 && !yield(field{kind: k, path: at, schema: schema}) {
					return
				}
			}
		}
	}
}

// reportField reports a field at its Go declaration. The message is the field's name followed by what. A field that
// several Kinds share is reported once, and a field without a Go declaration is not reported.
func (p *pass) reportField(f field, what, fix string) {
	goFields, complete := f.kind.Trace(f.path)
	at := f.kind.Locate(goFields)
	isReported := slices.ContainsFunc(p.found.Findings, func(other report.Finding) bool { return other.Position == at })
	if !complete || isReported {
		return
	}
	name := f.path.In(f.kind.Name)
	p.report(at, name, name+" "+what, fix)
}

// goField returns the Go struct field that the schema's field was generated from, if there is one.
func (f field) goField() (gotypes.Field, bool) {
	goFields, complete := f.kind.Trace(f.path)
	if !complete {
		return gotypes.Field{}, false
	}
	return goFields[len(goFields)-1], true
}

// item returns the schema of a list's items, or nil for any other field.
func (f field) item() *crdschema.Schema {
	if f.schema.Type != "array" {
		return nil
	}
	return crdschema.Items(f.schema)
}

// isAtomicListOfObjects reports whether the field is an atomic list of objects that managers could otherwise share. A
// list inside an atomic value does not count, since its own list type has no effect.
func (f field) isAtomicListOfObjects() bool {
	item := f.item()
	isAtomicList := item != nil && len(item.Properties) > 0 && crdschema.TopologyOf(f.schema) == crdschema.Atomic
	return isAtomicList && !crdschema.IsInAtomic(f.kind.Schema(), f.path)
}

// isConditions reports whether the field is a list in the status whose items have a type and a status.
func (f field) isConditions() bool {
	item := f.item()
	return f.path[0] == "status" && item != nil &&
		crdschema.Property(item, "type") != nil && crdschema.Property(item, "status") != nil
}
