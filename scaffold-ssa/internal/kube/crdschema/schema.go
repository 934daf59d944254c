// Package crdschema owns the reading of CRDs and their schemas, and the paths of
// their fields. It must not know Go source or servers.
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

// PropertyNames lists an object's fields in order.
func PropertyNames(s *Schema) []string { return slices.Sorted(maps.Keys(s.Properties)) }

// IsLeaf reports whether the schema describes nothing inside its value.
func IsLeaf(s *Schema) bool { return len(s.Properties) == 0 && Items(s) == nil }

// KeepsUnknown reports whether the server stores fields that the schema does not name.
func KeepsUnknown(s *Schema) bool {
	return s.XPreserveUnknownFields != nil && *s.XPreserveUnknownFields
}

// Anything is the schema of a field that is kept without being named.
func Anything() *Schema { return &Schema{XPreserveUnknownFields: new(true)} }

// Others is the schema of a list's items, or of the members of an object that its
// schema does not name. It is nil if the server prunes those.
func Others(s *Schema) *Schema {
	if items := Items(s); items != nil {
		return items
	}
	if KeepsUnknown(s) {
		return Anything()
	}
	return nil
}

// Member is the schema of one step of a [Path], or nil if the server prunes that.
func Member(s *Schema, name string) *Schema { return cmp.Or(Property(s, name), Others(s)) }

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

// SharesMembers reports whether managers can own different fields of one member.
// In a set they cannot: each of its items is atomic.
func SharesMembers(s *Schema) bool {
	if s.Type == "array" {
		return TopologyOf(s) == Map
	}
	return TopologyOf(s) != Atomic
}

// All yields a schema and every field in it, parents first and in order.
// controller-tools' own walk gives no paths and no order.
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

// Edit changes a schema and all that it holds, in place.
func Edit(s *Schema, edit func(*Schema)) { crd.EditSchema(s, editor(edit)) }

type editor func(*Schema)

func (edit editor) Visit(s *Schema) crd.SchemaVisitor {
	if s != nil { // nil says that the children have been visited
		edit(s)
	}
	return edit
}
