package compat

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	fieldRemoved = report.DefineBreaking(4, "field-removed",
		"A field is gone, or unknown fields are no longer kept, so stored values are pruned.")
	typeChanged = report.DefineBreaking(5, "type-changed",
		"A field has another type, or one that was kept as an unknown field now has a type.")
	fieldRequired = report.DefineBreaking(6, "field-required",
		"A field without a default has become required.")
)

// field is one field under comparison, with its two flattened schemas.
type field struct {
	at      crdschema.Path
	was, is *crdschema.Schema
	// parent is nil at the top.
	parent *field
}

// member has nil for a schema where the server prunes the member.
func (f field) member(name string) field {
	return field{at: f.at.To(name), was: crdschema.Member(f.was, name), is: crdschema.Member(f.is, name), parent: &f}
}

// isShared is false inside an atomic value, of which no manager can own a part.
func (f field) isShared() bool {
	p := f.parent
	return p == nil || (p.isShared() && crdschema.SharesMembers(p.was) && crdschema.SharesMembers(p.is))
}

// isReadByRule reports whether a CEL rule on the field or above it may see its value.
func (f field) isReadByRule() bool {
	for at := &f; at != nil; at = at.parent {
		if len(at.is.XValidations) > 0 {
			return true
		}
	}
	return false
}

// compareSchema compares one field, and then those in it.
func (c *comparison) compareSchema(f field) {
	if reflect.DeepEqual(f.was, f.is) {
		return
	}
	if was, is := typeName(f.was), typeName(f.is); was != is {
		// Even a wider type breaks the clients that decode into the old one.
		c.report(typeChanged, f.at, changed{
			change: fromTo("type", was, is),
			what:   fmt.Sprintf("has changed its type from %s to %s", was, is),
			fix:    inNewVersion,
		})
		return
	}
	c.compareRequired(f)
	c.compareTopology(f)
	c.compareDefault(f, "")
	c.compareDefaultForNull(f)
	c.compareValues(f)
	c.compareMembers(f)
	reportUnexplained(c, f.at, unjudged(*f.was), unjudged(*f.is))
}

// unjudged is a schema without the keys that the rules have gone through, and those that only
// document it. What is left is there for a later Kubernetes release to give a meaning to, or has no rule.
func unjudged(s crdschema.Schema) *crdschema.Schema {
	s.Required, s.Default = nil, nil
	s.XListType, s.XListMapKeys, s.XMapType = nil, nil, nil
	s.Enum, s.Nullable, s.XValidations = nil, false, nil
	s.Maximum, s.ExclusiveMaximum, s.Minimum, s.ExclusiveMinimum = nil, false, nil, false
	for _, size := range crdschema.Sizes {
		*size.Of(&s) = nil
	}
	s.Pattern, s.Format, s.MultipleOf = "", "", nil
	s.AllOf, s.AnyOf, s.OneOf, s.Not = nil, nil, nil, nil
	s.Properties, s.Items, s.XPreserveUnknownFields = nil, nil, nil
	if crdschema.Items(&s) != nil {
		s.AdditionalProperties = nil
	}
	s.Title, s.Example, s.ExternalDocs = "", nil, nil
	return &s
}

const anyValue = "any value"

func typeName(s *crdschema.Schema) string {
	if s.XIntOrString {
		return "int-or-string"
	}
	return cmp.Or(s.Type, anyValue)
}

func (c *comparison) compareMembers(f field) {
	for _, name := range crdschema.PropertyNames(f.was) {
		c.compareMember(f.member(name))
	}
	others := f.member(crdschema.Each)
	switch {
	case others.was != nil && others.is == nil && crdschema.Items(f.was) != nil:
		c.report(typeChanged, f.at, changed{change: "no longer a map", what: "is no longer a map", fix: inNewVersion})
		return
	case others.was != nil && others.is == nil:
		c.report(fieldRemoved, f.at, changed{
			change: "prunes unknown fields",
			what:   "no longer keeps unknown fields, so stored ones are pruned",
			fix:    "keep +kubebuilder:pruning:PreserveUnknownFields",
		})
		return
	case others.was != nil:
		c.compareMember(others)
	}
	for _, name := range crdschema.PropertyNames(f.is) {
		if crdschema.Property(f.was, name) == nil {
			c.compareMember(f.member(name))
		}
	}
}

// compareMember takes one that at least one of the two schemas keeps.
func (c *comparison) compareMember(f field) {
	name := f.at[len(f.at)-1]
	isUnknown := func(parent *crdschema.Schema) bool {
		return crdschema.Property(parent, name) == nil && crdschema.Items(parent) == nil
	}
	switch {
	case f.is == nil:
		c.report(fieldRemoved, f.at, changed{
			change: "removed",
			what:   "is gone, so stored values are pruned and applies that set it are refused",
			fix:    "keep the field and mark it deprecated; " + inNewVersion,
		})
	case f.was == nil:
		// No stored object has it, unless the server gives it one.
		if f.is.Default != nil {
			c.compareNewDefault(f, f.is)
		}
	case isUnknown(f.parent.was) && typeName(f.is) != anyValue:
		c.report(typeChanged, f.at, changed{
			change: fromTo("type", "unknown field", typeName(f.is)),
			what: "was an unknown field, kept whatever it held, and now has the type " + typeName(f.is) +
				", so objects that hold something else under that name are refused",
			fix: "if no stored object does, accept this finding; if one may, give the field a name that none has",
		})
	case isUnknown(f.parent.is) && !isUnknown(f.parent.was):
		f.is = asUnknown(f.was)
		c.compareSchema(f)
	default:
		c.compareSchema(f)
	}
}

// asUnknown is how the server treats the values of a schema once they are unknown fields that it keeps.
func asUnknown(s *crdschema.Schema) *crdschema.Schema {
	unknown := s.DeepCopy()
	crdschema.Edit(unknown, func(s *crdschema.Schema) {
		*s = crdschema.Schema{
			Type:                   s.Type,
			XIntOrString:           s.XIntOrString,
			Nullable:               s.Nullable,
			Properties:             s.Properties,
			Items:                  s.Items,
			AdditionalProperties:   s.AdditionalProperties,
			XPreserveUnknownFields: s.XPreserveUnknownFields,
		}
	})
	return unknown
}

func (c *comparison) compareRequired(f field) {
	for _, name := range f.is.Required {
		property := crdschema.Property(f.is, name)
		hasDefault := property != nil && property.Default != nil
		// Every object has these, but for the metadata of an embedded one.
		isEnvelope := jsonobj.IsEnvelope(name) && (f.parent == nil || (f.was.XEmbeddedResource && name != "metadata"))
		if !slices.Contains(f.was.Required, name) && !hasDefault && !isEnvelope {
			c.report(fieldRequired, f.at.To(name), changed{
				change: "required",
				what:   "has become required",
				fix:    "make it +optional, or give it a default",
			})
		}
	}
}
