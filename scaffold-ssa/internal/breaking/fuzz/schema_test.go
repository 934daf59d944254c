package fuzz

import (
	"math/rand/v2"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// dice makes random schemas, rules and objects. All use the same few names and values, so that they often interact.
type dice struct{ *rand.Rand }

var (
	names    = []string{"a", "b", "c", "d", "e"}
	words    = []string{"", "a", "b", "ab", "a b", "abc", "B1", "1m", "60s"}
	patterns = []string{"^a", "^[a-z]*$", "b", "^.{0,2}$"}
)

func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

// oneIn is true once in n calls, on average.
func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func raw(v jsonobj.Value) apiextensionsv1.JSON { return apiextensionsv1.JSON{Raw: jsonobj.Encode(v)} }

// field makes a schema with at most depth levels below it.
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
		d.mutateKeyword(&s)
	}
	return s
}

func (d dice) scalar() crdschema.Schema {
	return pick(d,
		crdschema.Schema{Type: "string"}, crdschema.Schema{Type: "string"}, crdschema.Schema{Type: "string"},
		crdschema.Schema{Type: "integer"}, crdschema.Schema{Type: "integer"}, crdschema.Schema{Type: "number"},
		crdschema.Schema{Type: "boolean"}, crdschema.Schema{XIntOrString: true}, *crdschema.Anything(),
	)
}

func (d dice) object(depth int) crdschema.Schema {
	s := crdschema.Schema{Type: "object", Properties: map[string]crdschema.Schema{}}
	for _, name := range names[:1+d.IntN(3)] {
		s.Properties[name] = d.field(depth - 1)
		if d.oneIn(4) {
			s.Required = append(s.Required, name)
		}
	}
	return s
}

func (d dice) list(depth int) crdschema.Schema {
	item := d.field(depth - 1)
	if d.oneIn(2) {
		item = d.object(depth)
		item.Properties["a"] = crdschema.Schema{Type: "string"}
		item.Required = []string{"a"}
	}
	s := crdschema.Schema{Type: "array", Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &item}}
	d.mutateTopology(&s)
	return s
}

// mutateKeyword sets, changes or drops one keyword of a schema. The server may refuse the result.
func (d dice) mutateKeyword(s *crdschema.Schema) {
	all := []func(*crdschema.Schema){
		d.mutateBound, d.mutateBound, d.mutateBoundInAllOf, d.mutateDefault, d.mutateNullable,
	}
	switch s.Type {
	case "string":
		all = append(all, d.mutateEnum, d.mutateEnum, d.mutateString, d.mutateRule)
	case "integer":
		all = append(all, d.mutateEnum, d.mutateNumber, d.mutateRule)
	case "array":
		all = append(all, d.mutateTopology, d.mutateKeepsUnknown, d.mutateRule)
	case "object":
		all = append(all, d.mutateTopology, d.mutateKeepsUnknown, d.mutateRequired, d.mutateChoice,
			d.mutateRule, d.mutateRule)
	}
	pick(d, all...)(s)
}

// maybe is nil now and then.
func maybe[T any](d dice, v T) *T {
	if d.oneIn(3) {
		return nil
	}
	return &v
}

func (d dice) mutateBound(s *crdschema.Schema) { d.setBound(s, s.Type) }

func (d dice) mutateBoundInAllOf(s *crdschema.Schema) {
	var branch crdschema.Schema
	d.setBound(&branch, s.Type)
	if s.Type == "string" && d.oneIn(4) {
		branch.Pattern = pick(d, patterns...)
	}
	s.AllOf = append(s.AllOf[:d.IntN(len(s.AllOf)+1)], branch)
}

func (d dice) setBound(s *crdschema.Schema, typeName string) {
	high, low := maybe(d, int64(1+d.IntN(4))), maybe(d, int64(d.IntN(3)))
	isUpper := !d.oneIn(3)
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
		s.ExclusiveMaximum = s.Maximum != nil && d.oneIn(3)
	default:
		s.Minimum = maybe(d, float64(d.IntN(3)))
		s.ExclusiveMinimum = s.Minimum != nil && d.oneIn(3)
	}
}

func (d dice) mutateDefault(s *crdschema.Schema) { s.Default = maybe(d, raw(d.value(s, 0.3))) }

func (d dice) mutateNullable(s *crdschema.Schema) { s.Nullable = !s.Nullable && d.oneIn(2) }

func (d dice) mutateKeepsUnknown(s *crdschema.Schema) { s.XPreserveUnknownFields = maybe(d, true) }

func (d dice) mutateEnum(s *crdschema.Schema) {
	s.Enum = slices.DeleteFunc(s.Enum, func(apiextensionsv1.JSON) bool { return d.oneIn(4) })
	for range d.IntN(3) {
		s.Enum = append(s.Enum, raw(d.value(&crdschema.Schema{Type: s.Type}, 0)))
	}
}

func (d dice) mutateString(s *crdschema.Schema) {
	if d.oneIn(3) {
		s.Format = pick(d, "", "duration")
	} else {
		s.Pattern = pick(d, append(patterns, "")...)
	}
}

func (d dice) mutateNumber(s *crdschema.Schema) {
	if d.oneIn(2) {
		s.Format = pick(d, "", "int32", "int64")
	} else {
		s.MultipleOf = maybe(d, pick(d, 1.0, 2, 4))
	}
}

func (d dice) mutateTopology(s *crdschema.Schema) {
	if s.Type == "object" {
		s.XMapType = maybe(d, pick(d, "atomic", "granular"))
		return
	}
	s.XListType = maybe(d, "atomic")
	s.XListMapKeys = nil
	switch item := crdschema.Items(s); {
	case d.oneIn(3):
	case slices.Contains(item.Required, "a"):
		s.XListType = new("map")
		s.XListMapKeys = []string{"a"}
	case item.Type == "string" || item.Type == "integer":
		s.XListType = new("set")
	}
}

func (d dice) mutateRequired(s *crdschema.Schema) {
	name := pick(d, names...)
	if slices.Contains(s.Required, name) || crdschema.Property(s, name) == nil {
		s.Required = slices.DeleteFunc(s.Required, func(other string) bool { return other == name })
	} else {
		s.Required = append(s.Required, name)
	}
}

// mutateChoice adds a branch to an anyOf or oneOf, or adds a not.
func (d dice) mutateChoice(s *crdschema.Schema) {
	branch := crdschema.Schema{Required: []string{pick(d, names...)}}
	first := []crdschema.Schema{{Required: []string{"a"}}}
	switch {
	case s.OneOf != nil:
		s.OneOf = append(s.OneOf, branch)
	case s.AnyOf != nil:
		s.AnyOf = append(s.AnyOf, branch)
	case d.oneIn(3):
		s.Not = &branch
	case d.oneIn(2):
		s.OneOf = append(first, branch)
	default:
		s.AnyOf = append(first, branch)
	}
}
