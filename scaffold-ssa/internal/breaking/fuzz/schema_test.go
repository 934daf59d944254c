package fuzz

import (
	"math/rand/v2"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// dice makes schemas, rules and objects. All draw on the same few names and values, so that they often meet.
type dice struct{ *rand.Rand }

var (
	names    = []string{"a", "b", "c", "d", "e"}
	words    = []string{"", "a", "b", "ab", "a b", "abc", "B1", "1m", "60s"}
	patterns = []string{"^a", "^[a-z]*$", "b", "^.{0,2}$"}
)

func one[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

// chance is true in one of so many cases.
func (d dice) chance(in int) bool { return d.IntN(in) == 0 }

func raw(v jsonobj.Value) apiextensionsv1.JSON { return apiextensionsv1.JSON{Raw: jsonobj.Encode(v)} }

// field makes a schema with so many levels below it at most.
func (d dice) field(depth int) crdschema.Schema {
	var s crdschema.Schema
	switch kind := d.IntN(10); {
	case depth == 0 || kind < 4:
		s = d.scalar()
	case kind < 7:
		s = d.object(depth)
	case kind < 9:
		s = d.list(depth)
	default:
		values := d.field(depth - 1)
		s = crdschema.Schema{Type: "object"}
		s.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &values}
	}
	for range d.IntN(3) {
		d.rollKeyword(&s)
	}
	return s
}

func (d dice) scalar() crdschema.Schema {
	return one(d,
		crdschema.Schema{Type: "string"}, crdschema.Schema{Type: "string"}, crdschema.Schema{Type: "string"},
		crdschema.Schema{Type: "integer"}, crdschema.Schema{Type: "integer"}, crdschema.Schema{Type: "number"},
		crdschema.Schema{Type: "boolean"}, crdschema.Schema{XIntOrString: true}, *crdschema.Anything(),
	)
}

func (d dice) object(depth int) crdschema.Schema {
	s := crdschema.Schema{Type: "object", Properties: map[string]crdschema.Schema{}}
	for _, name := range names[:1+d.IntN(3)] {
		s.Properties[name] = d.field(depth - 1)
		if d.chance(4) {
			s.Required = append(s.Required, name)
		}
	}
	return s
}

func (d dice) list(depth int) crdschema.Schema {
	item := d.field(depth - 1)
	if d.chance(2) {
		item = d.object(depth)
		item.Properties["a"] = crdschema.Schema{Type: "string"}
		item.Required = []string{"a"}
	}
	s := crdschema.Schema{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &item}}
	d.rollTopology(&s)
	return s
}

// rollKeyword sets, changes or drops one key of a schema. It may make a schema that the server refuses.
func (d dice) rollKeyword(s *crdschema.Schema) {
	rolls := []func(*crdschema.Schema){d.rollBound, d.rollBound, d.rollBoundInAllOf, d.rollDefault, d.rollNullable}
	switch s.Type {
	case "string":
		rolls = append(rolls, d.rollEnum, d.rollEnum, d.rollText, d.rollRule)
	case "integer":
		rolls = append(rolls, d.rollEnum, d.rollNumber, d.rollRule)
	case "array":
		rolls = append(rolls, d.rollTopology, d.rollKeepsUnknown, d.rollRule)
	case "object":
		rolls = append(rolls, d.rollTopology, d.rollKeepsUnknown, d.rollRequired, d.rollChoice, d.rollRule, d.rollRule)
	}
	one(d, rolls...)(s)
}

// maybe is nil now and then.
func maybe[T any](d dice, v T) *T {
	if d.chance(3) {
		return nil
	}
	return &v
}

func (d dice) rollBound(s *crdschema.Schema) { d.setBound(s, s.Type) }

func (d dice) rollBoundInAllOf(s *crdschema.Schema) {
	var branch crdschema.Schema
	d.setBound(&branch, s.Type)
	if s.Type == "string" && d.chance(4) {
		branch.Pattern = one(d, patterns...)
	}
	s.AllOf = append(s.AllOf[:d.IntN(len(s.AllOf)+1)], branch)
}

func (d dice) setBound(s *crdschema.Schema, typeName string) {
	high, low := maybe(d, int64(1+d.IntN(4))), maybe(d, int64(d.IntN(3)))
	isUpper := !d.chance(3)
	switch {
	case typeName == "string" && isUpper:
		s.MaxLength = high
	case typeName == "string":
		s.MinLength = low
	case typeName == "array" && isUpper:
		s.MaxItems = high
	case typeName == "array":
		s.MinItems = low
	case typeName == "object" && isUpper:
		s.MaxProperties = high
	case typeName == "object":
		s.MinProperties = low
	case typeName != "integer" && typeName != "number":
	case isUpper:
		s.Maximum = maybe(d, float64(2+d.IntN(4)))
		s.ExclusiveMaximum = s.Maximum != nil && d.chance(3)
	default:
		s.Minimum = maybe(d, float64(d.IntN(3)))
		s.ExclusiveMinimum = s.Minimum != nil && d.chance(3)
	}
}

func (d dice) rollDefault(s *crdschema.Schema) { s.Default = maybe(d, raw(d.value(s, 0.3))) }

func (d dice) rollNullable(s *crdschema.Schema) { s.Nullable = !s.Nullable && d.chance(2) }

func (d dice) rollKeepsUnknown(s *crdschema.Schema) { s.XPreserveUnknownFields = maybe(d, true) }

func (d dice) rollEnum(s *crdschema.Schema) {
	s.Enum = slices.DeleteFunc(s.Enum, func(apiextensionsv1.JSON) bool { return d.chance(4) })
	for range d.IntN(3) {
		s.Enum = append(s.Enum, raw(d.value(&crdschema.Schema{Type: s.Type}, 0)))
	}
}

func (d dice) rollText(s *crdschema.Schema) {
	if d.chance(3) {
		s.Format = one(d, "", "duration")
	} else {
		s.Pattern = one(d, append(patterns, "")...)
	}
}

func (d dice) rollNumber(s *crdschema.Schema) {
	if d.chance(2) {
		s.Format = one(d, "", "int32", "int64")
	} else {
		s.MultipleOf = maybe(d, one(d, 1.0, 2, 4))
	}
}

func (d dice) rollTopology(s *crdschema.Schema) {
	if s.Type == "object" {
		s.XMapType = maybe(d, one(d, "atomic", "granular"))
		return
	}
	s.XListType = maybe(d, "atomic")
	s.XListMapKeys = nil
	switch item := crdschema.Items(s); {
	case d.chance(3):
	case slices.Contains(item.Required, "a"):
		s.XListType = new("map")
		s.XListMapKeys = []string{"a"}
	case item.Type == "string" || item.Type == "integer":
		s.XListType = new("set")
	}
}

func (d dice) rollRequired(s *crdschema.Schema) {
	name := one(d, names...)
	if slices.Contains(s.Required, name) || crdschema.Property(s, name) == nil {
		s.Required = slices.DeleteFunc(s.Required, func(other string) bool { return other == name })
	} else {
		s.Required = append(s.Required, name)
	}
}

// rollChoice adds a branch to an anyOf or oneOf, or makes a not of it.
func (d dice) rollChoice(s *crdschema.Schema) {
	branch := crdschema.Schema{Required: []string{one(d, names...)}}
	first := []crdschema.Schema{{Required: []string{"a"}}}
	switch {
	case s.OneOf != nil:
		s.OneOf = append(s.OneOf, branch)
	case s.AnyOf != nil:
		s.AnyOf = append(s.AnyOf, branch)
	case d.chance(3):
		s.Not = &branch
	case d.chance(2):
		s.OneOf = append(first, branch)
	default:
		s.AnyOf = append(first, branch)
	}
}
