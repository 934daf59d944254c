package fuzz

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// value makes a value of the schema's shape, which may break its rules. density is the chance of an optional field.
func (d dice) value(s *crdschema.Schema, density float64) jsonobj.Value {
	switch {
	case s.Nullable && d.oneIn(5):
		return nil
	case len(s.Enum) > 0:
		return crdschema.ValueOf(pick(d, s.Enum...))
	case s.Type == "string":
		return d.word(s)
	case s.Type == "integer" || s.Type == "number":
		return d.number(s)
	case s.Type == "boolean":
		return d.oneIn(2)
	case s.XIntOrString:
		return pick[jsonobj.Value](d, "a", int64(1))
	case s.Type == "array":
		items := jsonobj.List{}
		for range d.count(s.MinItems, s.MaxItems) {
			items = append(items, d.value(crdschema.Items(s), density))
		}
		return items
	case s.Type == "object":
		return d.members(s, density)
	}
	return pick[jsonobj.Value](d, "a", int64(1), true, jsonobj.Object{"a": "b"}, jsonobj.List{"a", "a"})
}

func (d dice) count(fewest, most *int64) int {
	low := int(*cmp.Or(fewest, new(int64(0))))
	high := int(*cmp.Or(most, new(int64(3))))
	return low + d.IntN(max(1, high-low+1))
}

// word and number try a few times to meet the schema's bounds, pattern and format.
func (d dice) word(s *crdschema.Schema) (word string) {
	for range 8 {
		word = pick(d, words...)
		matches, _ := regexp.MatchString(s.Pattern, word)
		isShort := s.MaxLength == nil || int64(len(word)) <= *s.MaxLength
		isLong := s.MinLength == nil || int64(len(word)) >= *s.MinLength
		if matches && isShort && isLong && (s.Format == "" || word == "1m" || word == "60s") {
			break
		}
	}
	return word
}

func (d dice) number(s *crdschema.Schema) jsonobj.Value {
	var n float64
	for range 8 {
		n = float64(d.IntN(8) - 1)
		isMultiple := s.MultipleOf == nil || math.Mod(n, *s.MultipleOf) == 0
		if isMultiple && (s.Minimum == nil || n >= *s.Minimum) && (s.Maximum == nil || n <= *s.Maximum) {
			break
		}
	}
	if s.Type == "number" && d.oneIn(3) {
		return n - 0.5
	}
	return int64(n)
}

func (d dice) members(s *crdschema.Schema, density float64) jsonobj.Object {
	object := jsonobj.Object{}
	for _, name := range names {
		member := crdschema.Member(s, name)
		isNamed := crdschema.Property(s, name) != nil
		isChosen := func() bool { return d.Float64() < density && (isNamed || d.oneIn(2)) }
		if member != nil && (slices.Contains(s.Required, name) || isChosen()) {
			object[name] = d.value(member, density)
		}
	}
	return object
}
