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

// field is one field under comparison, with its old and new schema from [crdschema.Flatten].
type field struct {
	at       crdschema.Path
	old, new *crdschema.Schema
	// parent is nil at the top.
	parent *field
}

// member returns a child of the field. Its old or new schema is nil if the server prunes it in that revision.
func (f field) member(name string) field {
	return field{at: f.at.To(name), old: crdschema.Member(f.old, name), new: crdschema.Member(f.new, name), parent: &f}
}

// isShared reports whether a manager can own the field by itself in both revisions: it is inside no atomic value.
func (f field) isShared() bool {
	p := f.parent
	return p == nil || (p.isShared() && crdschema.SharesMembers(p.old) && crdschema.SharesMembers(p.new))
}

// isReadByRule reports whether a CEL rule on the field or above it may see its value.
func (f field) isReadByRule() bool {
	return len(f.new.XValidations) > 0 || (f.parent != nil && f.parent.isReadByRule())
}

// compareSchema compares a field, and then its children.
func (c *comparison) compareSchema(f field) {
	if reflect.DeepEqual(f.old, f.new) {
		return
	}
	if was, is := typeName(f.old), typeName(f.new); was != is {
		// Even a wider type breaks the clients that decode into the old one.
		c.report(typeChanged, f.at, wording{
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
	reportUnexplained(c, f.at, withoutCoveredKeywords(*f.old), withoutCoveredKeywords(*f.new))
}

// withoutCoveredKeywords returns a schema without the keywords that rules cover, and those that only document it. What
// is left has no rule, such as a keyword that a later Kubernetes release adds.
func withoutCoveredKeywords(s crdschema.Schema) *crdschema.Schema {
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
	for _, name := range crdschema.PropertyNames(f.old) {
		c.compareMember(f.member(name))
	}
	others := f.member(crdschema.Each)
	switch {
	case others.old != nil && others.new == nil && crdschema.Items(f.old) != nil:
		c.report(typeChanged, f.at, wording{change: "no longer a map", what: "is no longer a map", fix: inNewVersion})
		return
	case others.old != nil && others.new == nil:
		c.report(fieldRemoved, f.at, wording{
			change: "prunes unknown fields",
			what:   "no longer keeps unknown fields, so stored ones are pruned",
			fix:    "keep +kubebuilder:pruning:PreserveUnknownFields",
		})
		return
	case others.old != nil:
		c.compareMember(others)
	}
	for _, name := range crdschema.PropertyNames(f.new) {
		if crdschema.Property(f.old, name) == nil {
			c.compareMember(f.member(name))
		}
	}
}

// compareMember compares a child that at least one of the two schemas keeps.
func (c *comparison) compareMember(f field) {
	name := f.at[len(f.at)-1]
	isUnknown := func(parent *crdschema.Schema) bool {
		return crdschema.Property(parent, name) == nil && crdschema.Items(parent) == nil
	}
	switch {
	case f.new == nil:
		c.report(fieldRemoved, f.at, wording{
			change: "removed",
			what:   "is gone, so stored values are pruned and applies that set it are refused",
			fix:    "keep the field and mark it deprecated; " + inNewVersion,
		})
	case f.old == nil:
		// No stored object has it, unless the server gives it one.
		if f.new.Default != nil {
			c.compareNewDefault(f, f.new)
		}
	case isUnknown(f.parent.old) && typeName(f.new) != anyValue:
		c.report(typeChanged, f.at, wording{
			change: fromTo("type", "unknown field", typeName(f.new)),
			what: "was an unknown field, kept whatever it held, and now has the type " + typeName(f.new) +
				", so objects that hold something else under that name are refused",
			fix: "if no stored object does, accept this finding; if one may, give the field a name that none has",
		})
	case isUnknown(f.parent.new) && !isUnknown(f.parent.old):
		f.new = asUnknown(f.old)
		c.compareSchema(f)
	default:
		c.compareSchema(f)
	}
}

// asUnknown returns how the server treats a field's values once it is a preserved unknown field: they keep their
// structure, and lose their validation, defaults and topology.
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
	for _, name := range f.new.Required {
		property := crdschema.Property(f.new, name)
		hasDefault := property != nil && property.Default != nil
		// Every object has apiVersion, kind and metadata. An embedded resource may lack metadata.
		isEnvelope := jsonobj.IsEnvelope(name) && (f.parent == nil || (f.old.XEmbeddedResource && name != "metadata"))
		if !slices.Contains(f.old.Required, name) && !hasDefault && !isEnvelope {
			c.report(fieldRequired, f.at.To(name), wording{
				change: "required",
				what:   "has become required",
				fix:    "make it +optional, or give it a default",
			})
		}
	}
}
