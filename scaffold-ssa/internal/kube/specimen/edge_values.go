package specimen

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// Edge cases are limited in size, since a finding shows them to the user, and since requests are limited too.
const (
	maxEdgeItems  = 1100
	maxEdgeLength = 1 << 14
	maxLiterals   = 12
)

// oneOfEachType are the values to try in a field that may hold anything.
var oneOfEachType = []jsonobj.Value{"a", int64(1), true, jsonobj.Object{"a": "b"}, jsonobj.List{"a"}}

// edgeValues lists values that the node's schema allows, but that newSchema or the rules may refuse.
func (n *node) edgeValues(newSchema *crdschema.Schema, rules string) []jsonobj.Value {
	s := n.schema
	var values []jsonobj.Value
	if s.Nullable {
		values = append(values, nil)
	}
	switch {
	case len(s.Enum) > 0:
		dropped := slices.DeleteFunc(slices.Clone(s.Enum), func(v apiextensionsv1.JSON) bool {
			return crdschema.HasValue(newSchema.Enum, v)
		})
		return append(values, enumValues(&crdschema.Schema{Enum: append(dropped, s.Enum...)})...)
	case s.Type == "boolean":
		return append(values, true, false)
	case isNumeric(s):
		return append(values, edgeNumbers(s, newSchema, rules)...)
	case s.XIntOrString:
		both := [][]jsonobj.Value{edgeNumbers(s, newSchema, rules), n.edgeStrings(newSchema, rules)}
		return append(values, interleave(both)...)
	case s.Type == "string":
		return append(values, n.edgeStrings(newSchema, rules)...)
	case s.Type == "array":
		item := n.newItem(0)
		item.turnOn(onlyRequired)
		return append(values, jsonobj.List{item.value(), item.value()})
	case s.Type == "":
		return append(values, oneOfEachType...)
	}
	return values
}

// numbersIn lists the integer literals in rules, each with its two neighbours.
func numbersIn(rules string) []float64 {
	var numbers []float64
	for _, literal := range literalsIn(rules, maxLiterals) {
		if x, err := strconv.ParseFloat(literal.digits, 64); err == nil {
			numbers = append(numbers, x+1, x, x-1)
		}
	}
	return numbers
}

func edgeNumbers(oldSchema, newSchema *crdschema.Schema, rules string) []jsonobj.Value {
	var tries []float64
	around := func(bound *float64, outwards float64) {
		if bound != nil {
			tries = append(tries, *bound+outwards, *bound, *bound+outwards/2, *bound-outwards)
		}
	}
	if !equality.Semantic.DeepEqual(oldSchema.Maximum, newSchema.Maximum) {
		around(newSchema.Maximum, 1)
	}
	if !equality.Semantic.DeepEqual(oldSchema.Minimum, newSchema.Minimum) {
		around(newSchema.Minimum, -1)
	}
	tries = append(tries, numbersIn(rules)...)
	around(oldSchema.Maximum, 1)
	around(oldSchema.Minimum, -1)
	tries = append(tries, 0, 1, -1, 2, 3, 0.5, 7, math.MaxInt32+1)

	var values []jsonobj.Value
	for _, x := range tries {
		if step := oldSchema.MultipleOf; step != nil {
			values = append(values, allowedNumbers(oldSchema, math.Floor(x / *step)**step)...)
		}
		values = append(values, allowedNumbers(oldSchema, x)...)
	}
	return distinct(values)
}

// edgeLengths lists lengths just past the new bounds and those in the rules, and then on the old bounds.
func edgeLengths(oldMin, oldMax, newMin, newMax *int64, rules string, most int) []int {
	var lengths []int
	if newMax != nil {
		lengths = append(lengths, int(min(*newMax, int64(most)))+1)
	}
	if newMin != nil {
		lengths = append(lengths, int(*newMin)-1)
	}
	for _, x := range numbersIn(rules) {
		lengths = append(lengths, int(min(x, float64(most)+1)))
	}
	lengths = append(lengths, lowerBound(oldMin), 2, 3)
	if oldMax != nil && !equality.Semantic.DeepEqual(oldMax, newMax) {
		lengths = append(lengths, lowerBound(oldMax))
	}
	return distinct(slices.DeleteFunc(lengths, func(length int) bool {
		return length < lowerBound(oldMin) || length > most || !hasRoom(oldMax, length-1)
	}))
}

// edgeSizes lists numbers of items to try for a list or map.
func edgeSizes(from, to *crdschema.Schema, rules string) []int {
	if from.Type == "array" {
		return edgeLengths(from.MinItems, from.MaxItems, to.MinItems, to.MaxItems, rules, maxEdgeItems)
	}
	return edgeLengths(from.MinProperties, from.MaxProperties, to.MinProperties, to.MaxProperties, rules, maxEdgeItems)
}

func (n *node) edgeStrings(newSchema *crdschema.Schema, rules string) []jsonobj.Value {
	s := n.schema
	var named, sized []string
	for _, literal := range literalsIn(rules, maxLiterals) {
		if literal.digits == "" {
			named = append(named, literal.text, literal.text+"a")
		}
	}
	lengths := edgeLengths(s.MinLength, s.MaxLength, newSchema.MinLength, newSchema.MaxLength, rules, maxEdgeLength)
	for _, length := range lengths {
		sized = append(sized, n.stringOfLength(length)...)
	}
	texts := slices.DeleteFunc(interleave([][]string{sized, named, {"A b_!", "0", "-"}, n.likelyStrings()}), n.refuses)
	// Strings that do not match the new pattern come first, as the likeliest to be refused.
	refused := slices.DeleteFunc(slices.Clone(texts), func(text string) bool {
		return n.draft.matchesAll([]string{newSchema.Pattern}, text)
	})
	return asValues(distinct(append(refused, texts...)))
}

// stringOfLength returns one string of this length that meets the node's patterns, or none. It repeats one character of
// a short match, since most patterns let some part repeat.
func (n *node) stringOfLength(length int) []string {
	patterns := n.patterns()
	for _, seed := range append([]string{"a", ""}, likelyMatches(n.schema.Pattern, 1)...) {
		missing := length - utf8.RuneCountInString(seed)
		if missing == 0 && n.draft.matchesAll(patterns, seed) {
			return []string{seed}
		}
		for i, r := range seed {
			text := seed[:i] + strings.Repeat(string(r), max(0, missing)) + seed[i:]
			if missing > 0 && n.draft.matchesAll(patterns, text) {
				return []string{text}
			}
		}
	}
	return nil
}

// distinct removes duplicates, and keeps the order.
func distinct[T comparable](values []T) []T {
	var kept []T
	for _, v := range values {
		if !slices.Contains(kept, v) {
			kept = append(kept, v)
		}
	}
	return kept
}
