// Package crdschema reads CRDs and their OpenAPI schemas, and names their fields by path. It must not know Go source or
// servers.
package crdschema

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/controller-tools/pkg/crd"
)

// Schema is the schema of an object or of one of its fields.
type Schema = apiextensionsv1.JSONSchemaProps

// Items is the schema of a list's items or a map's values, or nil.
func Items(s *Schema) *Schema {
	switch {
	case s.Items != nil:
		return s.Items.Schema
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties.Schema
	}
	return nil
}

// Property is the schema of an object's field, or nil.
func Property(s *Schema, name string) *Schema {
	if property, ok := s.Properties[name]; ok {
		return &property
	}
	return nil
}

// PropertyNames returns the names of an object's fields, sorted.
func PropertyNames(s *Schema) []string { return slices.Sorted(maps.Keys(s.Properties)) }

// IsLeaf reports whether the schema describes nothing inside its value.
func IsLeaf(s *Schema) bool { return len(s.Properties) == 0 && Items(s) == nil }

// KeepsUnknown reports whether the server stores fields that the schema does not name.
func KeepsUnknown(s *Schema) bool {
	return s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields
}

// Anything is the schema of an unknown field that the server preserves: it may hold any value.
func Anything() *Schema { return &Schema{XPreserveUnknownFields: new(true)} }

// UnnamedMember is the schema of a list's items, a map's values, or an object's preserved unknown fields. It is nil if
// the server prunes everything but the named properties.
func UnnamedMember(s *Schema) *Schema {
	if items := Items(s); items != nil {
		return items
	}
	if KeepsUnknown(s) {
		return Anything()
	}
	return nil
}

// Member is the schema of the named property, or else [UnnamedMember]. It is nil if the server prunes the field.
func Member(s *Schema, name string) *Schema { return cmp.Or(Property(s, name), UnnamedMember(s)) }

// Topology is how the server merges the values that managers apply to a field.
type Topology string

// A list is Atomic, a Set or a Map. A map or struct is Atomic or Granular.
const (
	Atomic   Topology = "atomic"
	Set      Topology = "set"
	Map      Topology = "map"
	Granular Topology = "granular"
)

// TopologyOf is the topology of a list, map or struct, with the server's defaults.
func TopologyOf(s *Schema) Topology {
	switch {
	case s.Type == "array" && s.XListType != nil:
		return Topology(*s.XListType)
	case s.Type == "array":
		return Atomic
	case s.XMapType != nil:
		return Topology(*s.XMapType)
	}
	return Granular
}

// SharesMembers reports whether different managers can own different parts of one item or field of s. That is true of
// map lists and of granular maps and structs, but not of a set, whose items are atomic.
func SharesMembers(s *Schema) bool {
	if s.Type == "array" {
		return TopologyOf(s) == Map
	}
	return TopologyOf(s) != Atomic
}

// All yields a schema and every field in it, parents first and sorted by name. The visitor of controller-tools gives no
// paths and no fixed order.
func All(root *Schema) iter.Seq2[Path, *Schema] {
	return func(yield func(Path, *Schema) bool) { walk(root, nil, yield) }
}

func walk(s *Schema, at Path, yield func(Path, *Schema) bool) (goOn bool) {
	if s == nil {
		return true
	}
	if !yield(at, s) {
		return false
	}
	for _, name := range PropertyNames(s) {
		if !walk(Property(s, name), at.To(name), yield) {
			return false
		}
	}
	return walk(Items(s), at.To(Each), yield)
}

// Edit calls edit for a schema and for every schema nested in it. It may change them in place.
func Edit(s *Schema, edit func(*Schema)) { crd.EditSchema(s, editor(edit)) }

type editor func(*Schema)

func (edit editor) Visit(s *Schema) crd.SchemaVisitor {
	if s != nil { // nil says that the children have been visited
		edit(s)
	}
	return edit
}
