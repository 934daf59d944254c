package specimen

import (
	"regexp"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

// Scalars finds values for single fields, from their schemas alone. It keeps the patterns that it has compiled.
type Scalars struct{ draft *Draft }

func NewScalars() Scalars { return Scalars{&Draft{patterns: map[string]*regexp.Regexp{}}} }

// Candidates lists values for a string, a number or a boolean, the likeliest to be valid first. It is never empty.
func (s Scalars) Candidates(schema *crdschema.Schema) []jsonobj.Value {
	return (&node{draft: s.draft, schema: schema}).makeCandidates()
}

// Allows reports whether a value is a scalar that meets a schema's type, enum, bounds and patterns. Formats and CEL
// rules are left to the server.
func (s Scalars) Allows(schema *crdschema.Schema, v jsonobj.Value) bool {
	switch v.(type) {
	case nil, jsonobj.Object, jsonobj.List:
		return false
	}
	switch {
	case len(schema.Enum) > 0:
		return slices.Contains(enumValues(schema), v)
	case schema.Type == "" && !schema.XIntOrString:
		return true
	case !isScalarOf(schema, v):
		_, isInteger := v.(int64)
		return isInteger && schema.XIntOrString
	}
	switch v := v.(type) {
	case string:
		return !(&node{draft: s.draft, schema: schema}).refuses(v)
	case int64:
		return slices.Contains(allowedNumbers(schema, float64(v)), jsonobj.Value(v))
	case float64:
		return !isOutOfBounds(schema, v)
	}
	return true
}
