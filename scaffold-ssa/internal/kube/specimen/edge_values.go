package specimen

import (
	"cmp"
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

// A witness is for people to read, and a request has a limit.
const (
	maxEdgeItems  = 1100
	maxEdgeLength = 1 << 14
	maxLiterals   = 12
)

// oneOfEachType is for a field that may hold anything.
var oneOfEachType = []jsonobj.Value{"a", int64(1), true, jsonobj.Object{"a": "b"}, jsonobj.List{"a"}}

// edgeValues lists values that the node's schema allows, and that is, or one of the rules, may not.
func (n *node) edgeValues(is *crdschema.Schema, rules string) []jsonobj.Value {
	s := n.schema
	var values []jsonobj.Value
	if s.Nullable {
		values = append(values, nil)
	}
	switch {
	case len(s.Enum) > 0:
		dropped := slices.DeleteFunc(slices.Clone(s.Enum), func(v apiextensionsv1.JSON) bool {
			return crdschema.HasValue(is.Enum, v)
		})
		return append(values, enumValues(&crdschema.Schema{Enum: append(dropped, s.Enum...)})...)
	case s.Type == "boolean":
		return append(values, true, false)
	case isNumeric(s):
		return append(values, edgeNumbers(s, is, rules)...)
	case s.XIntOrString:
		return append(values, inTurns([][]jsonobj.Value{edgeNumbers(s, is, rules), n.edgeTexts(is, rules)})...)
	case s.Type == "string":
		return append(values, n.edgeTexts(is, rules)...)
	case s.Type == "array":
		item := n.newItem(0)
		item.turnOn(onlyRequired)
		return append(values, jsonobj.List{item.value(), item.value()})
	case s.Type == "":
		return append(values, oneOfEachType...)
	}
	return values
}

// numbersIn lists those that rules compare with.
func numbersIn(rules string) []float64 {
	var numbers []float64
	for _, literal := range literalsIn(rules, maxLiterals) {
		if x, err := strconv.ParseFloat(literal.digits, 64); err == nil {
			numbers = append(numbers, x+1, x, x-1)
		}
	}
	return numbers
}

func edgeNumbers(was, is *crdschema.Schema, rules string) []jsonobj.Value {
	var tries []float64
	around := func(bound *float64, outwards float64) {
		if bound != nil {
			tries = append(tries, *bound+outwards, *bound, *bound+outwards/2, *bound-outwards)
		}
	}
	if !equality.Semantic.DeepEqual(was.Maximum, is.Maximum) {
		around(is.Maximum, 1)
	}
	if !equality.Semantic.DeepEqual(was.Minimum, is.Minimum) {
		around(is.Minimum, -1)
	}
	tries = append(tries, numbersIn(rules)...)
	around(was.Maximum, 1)
	around(was.Minimum, -1)
	tries = append(tries, 0, 1, -1, 2, 3, 0.5, 7, math.MaxInt32+1)

	var values []jsonobj.Value
	for _, x := range tries {
		if was.MultipleOf != nil {
			values = append(values, allowedNumbers(was, math.Floor(x / *was.MultipleOf)**was.MultipleOf)...)
		}
		values = append(values, allowedNumbers(was, x)...)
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
	lengths = append(lengths, atLeast(oldMin), 2, 3)
	if oldMax != nil && !equality.Semantic.DeepEqual(oldMax, newMax) {
		lengths = append(lengths, atLeast(oldMax))
	}
	return distinct(slices.DeleteFunc(lengths, func(length int) bool {
		return length < atLeast(oldMin) || length > most || !hasRoom(oldMax, length-1)
	}))
}

// edgeSizes is for a list or a map.
func edgeSizes(was, is *crdschema.Schema, rules string) []int {
	if was.Type == "array" {
		return edgeLengths(was.MinItems, was.MaxItems, is.MinItems, is.MaxItems, rules, maxEdgeItems)
	}
	return edgeLengths(was.MinProperties, was.MaxProperties, is.MinProperties, is.MaxProperties, rules, maxEdgeItems)
}

func (n *node) edgeTexts(is *crdschema.Schema, rules string) []jsonobj.Value {
	s := n.schema
	var named, sized []string
	for _, literal := range literalsIn(rules, maxLiterals) {
		if literal.digits == "" {
			named = append(named, literal.text, literal.text+"a")
		}
	}
	for _, length := range edgeLengths(s.MinLength, s.MaxLength, is.MinLength, is.MaxLength, rules, maxEdgeLength) {
		sized = append(sized, n.textOfLength(length)...)
	}
	var usual []string
	for _, v := range n.texts() {
		usual = append(usual, v.(string))
	}

	var values []jsonobj.Value
	for _, text := range inTurns([][]string{sized, named, {"A b_!", "0", "-"}, usual}) {
		if fitsLength(s, text) && n.draft.matchesAll(n.patterns(), text) {
			values = append(values, text)
		}
	}
	// Those that a new pattern does not match are the likeliest of all.
	slices.SortStableFunc(values, func(a, b jsonobj.Value) int {
		matches := func(v jsonobj.Value) int {
			if n.draft.matchesAll([]string{is.Pattern}, v.(string)) {
				return 1
			}
			return 0
		}
		return cmp.Compare(matches(a), matches(b))
	})
	return distinct(values)
}

// textOfLength returns one that meets the node's patterns, if it finds any. It
// repeats one character of a short match, as most patterns let some part repeat.
func (n *node) textOfLength(length int) []string {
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

// distinct keeps the first of equal scalars.
func distinct[T comparable](values []T) []T {
	var kept []T
	for _, v := range values {
		if !slices.Contains(kept, v) {
			kept = append(kept, v)
		}
	}
	return kept
}
