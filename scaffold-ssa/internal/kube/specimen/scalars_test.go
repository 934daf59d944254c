package specimen

import (
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

func TestScalars(t *testing.T) {
	scalars := NewScalars()
	for _, c := range []struct {
		schema           crdschema.Schema
		allowed, refused jsonobj.Value
	}{
		{crdschema.Schema{Type: "string", Pattern: "^[A-Z]{3}$"}, "EUR", "euro"},
		{crdschema.Schema{Type: "string"}, "1", int64(1)},
		{crdschema.Schema{Type: "integer", Minimum: new(5.0), MultipleOf: new(5.0)}, int64(10), int64(11)},
		{crdschema.Schema{Type: "number", Maximum: new(1.0)}, 0.5, 1.5},
		{crdschema.Schema{XIntOrString: true}, int64(1), true},
		{crdschema.Schema{Type: "boolean"}, false, jsonobj.List{}},
	} {
		first := scalars.Candidates(&c.schema)[0]
		if !scalars.Allows(&c.schema, first) || !scalars.Allows(&c.schema, c.allowed) {
			t.Errorf("%v or %v is refused", first, c.allowed)
		}
		if scalars.Allows(&c.schema, c.refused) {
			t.Errorf("%v is allowed", c.refused)
		}
	}
}
