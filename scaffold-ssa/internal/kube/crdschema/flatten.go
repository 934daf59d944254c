package crdschema

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
)

// Flatten returns an equivalent copy of a Kind's schema that is easier to compare. It merges each allOf into the
// field's own keywords: controller-gen writes an allOf when both a field and its type have validation markers. What
// cannot be merged, such as a second pattern, stays in allOf, with one keyword in each branch. Flatten also declares
// apiVersion, kind and metadata, which the server accepts without a declaration.
func Flatten(root *Schema) *Schema {
	root = root.DeepCopy()
	declareEnvelope(root)
	flatten(root)
	return root
}

// FlatSchema is [Flatten] for a version's schema.
func FlatSchema(v *Version) *Schema { return Flatten(v.Schema.OpenAPIV3Schema) }

func flatten(s *Schema) {
	branches := s.AllOf
	s.AllOf = nil
	for i := 0; i < len(branches); i++ { // the list grows
		branches = append(branches, branches[i].AllOf...)
		branches[i].AllOf = nil
		mergeBranch(s, branches[i])
	}
	if s.XEmbeddedResource {
		declareEnvelope(s)
	}
	for name, property := range s.Properties {
		flatten(&property)
		s.Properties[name] = property
	}
	if items := Items(s); items != nil {
		if s.Type == "array" && KeepsUnknown(s) {
			items.XPreserveUnknownFields = new(true) // the server passes a list's setting on to its items
		}
		flatten(items)
	}
}

// declareEnvelope adds the fields that every resource has, unless they are declared already.
func declareEnvelope(resource *Schema) {
	declare := func(s *Schema, name, typeName string) {
		if s.Properties == nil {
			s.Properties = map[string]Schema{}
		}
		if Property(s, name) == nil {
			s.Properties[name] = Schema{Type: typeName}
		}
	}
	declare(resource, "apiVersion", "string")
	declare(resource, "kind", "string")
	declare(resource, "metadata", "object")
	metadata := resource.Properties["metadata"]
	declare(&metadata, "name", "string")
	declare(&metadata, "generateName", "string")
	resource.Properties["metadata"] = metadata
}

// mergeBranch adds the constraints of one allOf branch to s.
func mergeBranch(s *Schema, branch Schema) {
	mergeBounds(s, branch)
	mergeMembers(s, branch)
	s.Required = append(s.Required, branch.Required...)
	s.XValidations = append(s.XValidations, branch.XValidations...)

	if len(s.Enum) == 0 {
		s.Enum = branch.Enum
	} else if len(branch.Enum) > 0 {
		s.Enum = commonValues(s.Enum, branch.Enum)
	}
	if s.Pattern == "" {
		s.Pattern, branch.Pattern = branch.Pattern, ""
	}
	for _, part := range Constraints(&branch) {
		if !slices.ContainsFunc(Constraints(s), func(own Schema) bool { return reflect.DeepEqual(own, part) }) {
			s.AllOf = append(s.AllOf, part)
		}
	}
}

// Constraints lists a schema's pattern, format, multipleOf, anyOf, oneOf and not, each as a schema with that one
// keyword, and the branches that [Flatten] has left in allOf. Unlike bounds, two of a kind cannot be merged into one.
func Constraints(s *Schema) []Schema {
	parts := []Schema{
		{Pattern: s.Pattern}, {Format: s.Format}, {MultipleOf: s.MultipleOf},
		{AnyOf: s.AnyOf}, {OneOf: s.OneOf}, {Not: s.Not},
	}
	parts = slices.DeleteFunc(parts, func(part Schema) bool { return reflect.DeepEqual(part, Schema{}) })
	return append(parts, s.AllOf...)
}

// commonValues intersects two enums. If they are disjoint it returns only null, since an empty enum allows anything.
func commonValues(a, b []apiextensionsv1.JSON) []apiextensionsv1.JSON {
	common := slices.DeleteFunc(slices.Clone(a), func(v apiextensionsv1.JSON) bool { return !HasValue(b, v) })
	if len(common) == 0 {
		return []apiextensionsv1.JSON{{Raw: []byte("null")}}
	}
	return common
}

func mergeBounds(s *Schema, branch Schema) {
	for _, size := range Sizes {
		own, other := size.Of(s), *size.Of(&branch)
		if other != nil && (*own == nil || size.IsTighter(*other, **own)) {
			*own = other
		}
	}
	if limit := branch.Maximum; limit != nil {
		if s.Maximum == nil || *limit < *s.Maximum || (*limit == *s.Maximum && branch.ExclusiveMaximum) {
			s.Maximum = limit
			s.ExclusiveMaximum = branch.ExclusiveMaximum
		}
	}
	if limit := branch.Minimum; limit != nil {
		if s.Minimum == nil || *limit > *s.Minimum || (*limit == *s.Minimum && branch.ExclusiveMinimum) {
			s.Minimum = limit
			s.ExclusiveMinimum = branch.ExclusiveMinimum
		}
	}
}

// mergeMembers moves what a branch says about a property or the items into their own allOf, to be merged in turn. They
// always exist in s: the server refuses a CRD that declares a field only inside a branch.
func mergeMembers(s *Schema, branch Schema) {
	for name, more := range branch.Properties {
		if property := Property(s, name); property != nil {
			property.AllOf = append(property.AllOf, more)
			s.Properties[name] = *property
		}
	}
	if items, more := Items(s), Items(&branch); items != nil && more != nil {
		items.AllOf = append(items.AllOf, *more)
	}
}

// Size is a keyword that bounds the length of a string, list or map.
type Size struct {
	Name    string
	IsUpper bool
	Of      func(*Schema) **int64
}

var Sizes = []Size{
	{"maxLength", true, func(s *Schema) **int64 { return &s.MaxLength }},
	{"minLength", false, func(s *Schema) **int64 { return &s.MinLength }},
	{"maxItems", true, func(s *Schema) **int64 { return &s.MaxItems }},
	{"minItems", false, func(s *Schema) **int64 { return &s.MinItems }},
	{"maxProperties", true, func(s *Schema) **int64 { return &s.MaxProperties }},
	{"minProperties", false, func(s *Schema) **int64 { return &s.MinProperties }},
}

// IsTighter reports whether the bound a allows less than b.
func (size Size) IsTighter(a, b int64) bool {
	if size.IsUpper {
		return a < b
	}
	return a > b
}

// ValueOf decodes a default or an enum value, with whole numbers as int64.
func ValueOf(v apiextensionsv1.JSON) any {
	var value any
	_ = kjson.Unmarshal(v.Raw, &value) // Raw is valid JSON, or empty for null
	return value
}

// EnumStrings returns the values of a schema's enum that are strings.
func EnumStrings(s *Schema) []string {
	var texts []string
	for _, member := range s.Enum {
		if text, ok := ValueOf(member).(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// HasValue reports whether values contains v. It compares decoded values, so spacing and key order do not matter.
func HasValue(values []apiextensionsv1.JSON, v apiextensionsv1.JSON) bool {
	wanted := ValueOf(v)
	return slices.ContainsFunc(values, func(other apiextensionsv1.JSON) bool {
		return reflect.DeepEqual(ValueOf(other), wanted)
	})
}
