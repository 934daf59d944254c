package project

import (
	"maps"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Schema is the schema of an object or of one of its fields.
type Schema = apiextensionsv1.JSONSchemaProps

// CRD is a CustomResourceDefinition.
type CRD = apiextensionsv1.CustomResourceDefinition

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

// WalkSchema visits a schema and, where visit returns true, what it holds.
func WalkSchema(s *Schema, path Path, visit func(Path, *Schema) bool) {
	if s == nil || !visit(path, s) {
		return
	}
	for _, name := range PropertyNames(s) {
		WalkSchema(Property(s, name), path.To(name), visit)
	}
	WalkSchema(Items(s), path.To(Each), visit)
}

// EditSchema changes a schema and all that it holds, in place.
func EditSchema(s *Schema, edit func(*Schema)) {
	if s == nil {
		return
	}
	edit(s)
	for name, property := range s.Properties {
		EditSchema(&property, edit)
		s.Properties[name] = property
	}
	EditSchema(Items(s), edit)
}

// Undescribed is a copy of a CRD without its descriptions, which have no effect on objects.
func Undescribed(crd *CRD) *CRD {
	crd = crd.DeepCopy()
	for _, v := range crd.Spec.Versions {
		if v.Schema != nil {
			EditSchema(v.Schema.OpenAPIV3Schema, func(s *Schema) { s.Description = "" })
		}
	}
	return crd
}

// ListType is how a list merges: "atomic", "set" or "map".
func ListType(s *Schema) string {
	if s.XListType == nil {
		return "atomic"
	}
	return *s.XListType
}

// MapType is how a map or struct merges: "granular" or "atomic".
func MapType(s *Schema) string {
	if s.XMapType == nil {
		return "granular"
	}
	return *s.XMapType
}

// VersionsDiffer reports whether a CRD's versions have different schemas, and so need a conversion.
func VersionsDiffer(crd *CRD) bool {
	if len(crd.Spec.Versions) < 2 {
		return false
	}
	versions := Undescribed(crd).Spec.Versions
	return slices.ContainsFunc(versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return !reflect.DeepEqual(v.Schema, versions[0].Schema)
	})
}
