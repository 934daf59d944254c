package specimen

import (
	"cmp"
	"go/types"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// makeCandidates lists values for a leaf, the likeliest to be valid first. They meet the leaf's own bounds, patterns
// and enum. Only the server checks the rest, such as CEL rules.
func (n *node) makeCandidates() []jsonobj.Value {
	s := n.schema
	var values []jsonobj.Value
	if hint, ok := n.draft.hints[n.path.String()]; ok && n.variant == 0 {
		values = append(values, hint)
	}
	switch {
	case len(s.Enum) > 0 && (s.Type == "object" || s.Type == "array" || (s.Type == "" && !s.XIntOrString)):
		return append(enumValues(s), n.opaqueValue())
	case len(s.Enum) > 0:
		values = zerosLast(append(values, enumValues(s)...))
	case s.Type == "boolean":
		values = append(values, true, false)
	case isNumeric(s):
		values = append(values, n.numbers()...)
	case s.XIntOrString && s.Pattern == "":
		values = append(values, n.numbers()...)
		values = append(values, "50%", "a")
	case s.Type == "string" || s.XIntOrString:
		values = append(values, asValues(n.likelyStrings())...)
	default:
		return append(values, n.opaqueValue())
	}

	values = distinct(values)
	// If no value fits, take any of the right type. The server will say what is wrong with it.
	switch {
	case len(values) == 0 && s.Type == "string":
		return []jsonobj.Value{"a"}
	case len(values) == 0:
		return []jsonobj.Value{int64(1)}
	}
	// Items of one list must differ, so each starts at another value.
	start := n.variant % len(values)
	return slices.Concat(values[start:], values[:start])
}

func isNumeric(s *crdschema.Schema) bool { return s.Type == "integer" || s.Type == "number" }

func enumValues(s *crdschema.Schema) []jsonobj.Value {
	var values []jsonobj.Value
	for _, member := range s.Enum {
		if v := crdschema.ValueOf(member); v != nil {
			values = append(values, v)
		}
	}
	return values
}

// isZero reports whether omitempty would drop the value from a field that is not a pointer.
func isZero(v jsonobj.Value) bool { return v == "" || v == int64(0) || v == false }

func zerosLast(values []jsonobj.Value) []jsonobj.Value {
	zeros := slices.DeleteFunc(slices.Clone(values), func(v jsonobj.Value) bool { return !isZero(v) })
	return append(slices.DeleteFunc(values, isZero), zeros...)
}

// literal is a string or an integer in a CEL rule. Only one of its fields is set.
type literal struct{ text, digits string }

var celLiteral = regexp.MustCompile(`'([^'\\]*)'|"([^"\\]*)"|\b(\d+)\b`)

func literalsIn(rule string, most int) []literal {
	var literals []literal
	for _, match := range celLiteral.FindAllStringSubmatch(rule, most) {
		singleQuoted, doubleQuoted, digits := match[1], match[2], match[3]
		literals = append(literals, literal{text: cmp.Or(singleQuoted, doubleQuoted), digits: digits})
	}
	return literals
}

// literals returns the literals in the leaf's own CEL rules, and in those rules of its ancestors that name it.
func (n *node) literals() []string {
	var found []string
	name := ""
	for at := n; at != nil; at = at.parent {
		for _, rule := range at.schema.XValidations {
			if !strings.Contains(rule.Rule, name) {
				continue
			}
			for _, literal := range literalsIn(rule.Rule, 12) {
				found = append(found, cmp.Or(literal.text, literal.digits))
			}
		}
		if name == "" && at.name != crdschema.Each {
			name = at.name
		}
	}
	return found
}

// largestExact is the limit up to which a float64 can hold every integer.
const largestExact = 1 << 53

func (n *node) numbers() []jsonobj.Value {
	s := n.schema
	tries := []float64{1, 2}
	for _, bound := range []*float64{s.Minimum, s.Maximum} {
		if bound != nil {
			tries = append(tries, *bound, *bound+1, *bound-1, *bound+2)
		}
	}
	if s.Minimum != nil && s.Maximum != nil {
		tries = append(tries, (*s.Minimum+*s.Maximum)/2)
	}
	for _, literal := range n.literals() {
		if x, err := strconv.ParseFloat(literal, 64); err == nil {
			tries = append(tries, x, x+1, x-1)
		}
	}
	tries = append(tries, 3, 10, 100, 0)

	var values []jsonobj.Value
	for _, x := range tries {
		values = append(values, allowedNumbers(s, x)...)
	}
	return values
}

// allowedNumbers returns x, rounded up to the schema's multipleOf, or nothing if the schema does not allow that.
func allowedNumbers(s *crdschema.Schema, x float64) []jsonobj.Value {
	if s.MultipleOf != nil {
		x = math.Ceil(x / *s.MultipleOf) * *s.MultipleOf
	}
	switch {
	case isOutOfBounds(s, x) || math.Abs(x) > largestExact:
		return nil
	case x == math.Trunc(x):
		return []jsonobj.Value{int64(x)}
	case s.Type == "number":
		return []jsonobj.Value{x}
	}
	return nil
}

func isOutOfBounds(s *crdschema.Schema, x float64) bool {
	isLow := s.Minimum != nil && (x < *s.Minimum || (s.ExclusiveMinimum && x == *s.Minimum))
	isHigh := s.Maximum != nil && (x > *s.Maximum || (s.ExclusiveMaximum && x == *s.Maximum))
	return isLow || isHigh
}

// goType is the leaf's type in the Go source, or the invalid type.
func (n *node) goType() types.Type {
	if n.draft.target.Trace == nil {
		return types.Typ[types.Invalid]
	}
	fields, complete := n.draft.target.Trace(n.path)
	if !complete || len(fields) == 0 {
		return types.Typ[types.Invalid]
	}
	t := fields[len(fields)-1].Type()
	for i := len(n.path) - 1; n.path[i] == crdschema.Each; i-- {
		t = gotypes.Elem(t)
	}
	return t
}

// opaqueValue makes a value for a field whose schema does not describe its content.
func (n *node) opaqueValue() jsonobj.Value {
	switch {
	case n.schema.XEmbeddedResource:
		return jsonobj.Object{"apiVersion": "example.com/v1", "kind": "Example"}
	case n.schema.Type == "object" && !crdschema.KeepsUnknown(n.schema):
		return jsonobj.Object{} // the server would prune all else
	}
	return valueOfGoType(n.goType(), n.variant, 0)
}

// valueOfGoType makes a value that a Go type can hold.
func valueOfGoType(t types.Type, variant, depth int) jsonobj.Value {
	const maxDepth = 4
	if gotypes.WritesOwnJSON(t) || depth > maxDepth {
		return jsonobj.Object{"a": int64(1 + variant)}
	}
	switch t := gotypes.Deref(t).Underlying().(type) {
	case *types.Slice:
		return jsonobj.List{valueOfGoType(t.Elem(), variant, depth+1)}
	case *types.Map:
		return jsonobj.Object{"a": valueOfGoType(t.Elem(), variant, depth+1)}
	case *types.Basic:
		switch {
		case t.Info()&types.IsString != 0:
			return "a" + strconv.Itoa(variant)
		case t.Info()&types.IsBoolean != 0:
			return true
		case t.Info()&types.IsNumeric != 0:
			return int64(1 + variant)
		}
	}
	return jsonobj.Object{}
}
