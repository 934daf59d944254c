package celrule

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	celtypes "github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	servercel "k8s.io/apiserver/pkg/cel"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

// value is the result of an expression in one case. Two values with the same String are equal.
type value interface{ fmt.Stringer }

type (
	constant struct{ ref.Val }
	// list is a list literal of the rule.
	list []value
	// optional is a CEL optional. Its value is nil if it is empty.
	optional struct{ value }
	// failure is an evaluation error, such as reading a missing field. A rule that ends in one refuses the object.
	failure struct{}
	// unknown is a symbol for a part of the object, or for something computed from the object.
	unknown struct {
		name string
		// oldSchema and newSchema are nil where they are not known.
		oldSchema, newSchema *crdschema.Schema
	}
)

func (c constant) String() string { return fmt.Sprintf("%s(%#v)", c.Type().TypeName(), c.Value()) }
func (l list) String() string     { return fmt.Sprint([]value(l)) }
func (o optional) String() string { return fmt.Sprintf("optional(%v)", o.value) }
func (failure) String() string    { return "failure" }
func (u unknown) String() string  { return u.name }

var (
	yes value = constant{celtypes.True}
	no  value = constant{celtypes.False}
)

func boolean(b bool) value { return constant{celtypes.Bool(b)} }

func isFailure(v value) bool { return v == failure{} }

// plainType returns a schema's type if CEL sees its values as exactly that type. It returns "" if the value may have
// several types or be null, or if a format may turn a string into a time or bytes.
func plainType(s *crdschema.Schema) string {
	if s == nil || s.Nullable || (s.Type == "string" && s.Format != "") {
		return ""
	}
	return s.Type
}

// field returns a field of an object, or nil if the field is absent in this case.
func (given *assumptions) field(object unknown, escaped string) value {
	member := unknown{name: object.name + "." + escaped}
	isThere := false
	if object.oldSchema != nil && object.newSchema != nil {
		name, _ := servercel.Unescape(escaped)
		name = cmp.Or(name, escaped)
		member.oldSchema = crdschema.Member(object.oldSchema, name)
		member.newSchema = crdschema.Member(object.newSchema, name)
		// On creation the server drops status, even if it has a default.
		mayBeDropped := name == "status"
		isNew := member.oldSchema == nil && member.newSchema != nil
		if isNew && (!mayBeDropped || member.newSchema.Default == nil) {
			return newField(member)
		}
		isThere = !mayBeDropped && alwaysHas(object.oldSchema, name)
	}
	if !isThere && !given.isTrue("has "+member.name) {
		return nil
	}
	if member.oldSchema != nil && member.oldSchema.Nullable {
		// CEL treats a null field as absent, so a field that is present is not null.
		member.oldSchema = new(*member.oldSchema)
		member.oldSchema.Nullable = false
	}
	return member
}

func alwaysHas(object *crdschema.Schema, name string) bool {
	property := crdschema.Property(object, name)
	return property != nil && !property.Nullable && (property.Default != nil || slices.Contains(object.Required, name))
}

// newField returns the value of a field that the old schema lacks: its default, or nil for absent.
func newField(member unknown) value {
	if member.newSchema.Default == nil {
		return nil
	}
	switch plainType(member.newSchema) {
	case "string", "integer", "boolean":
		return constant{celtypes.DefaultTypeAdapter.NativeToValue(crdschema.ValueOf(*member.newSchema.Default))}
	}
	return member
}

// item returns a symbol for one item of a list or value of a map. name tells it from the others.
func (u unknown) item(name string) unknown {
	item := unknown{name: u.name + "[" + name + "]"}
	if u.oldSchema == nil || u.newSchema == nil {
		return item
	}
	if oldSchema := crdschema.Items(u.oldSchema); oldSchema != nil && !oldSchema.Nullable {
		item.oldSchema = oldSchema
		item.newSchema = crdschema.Items(u.newSchema)
	}
	return item
}

// size returns a symbol for the length of a string, list or map, within the old schema's bounds.
func (u unknown) size() unknown {
	low := cmp.Or(u.oldSchema.MinLength, u.oldSchema.MinItems, new(int64(0)))
	schema := &crdschema.Schema{Type: "integer", Minimum: new(float64(*low))}
	if high := cmp.Or(u.oldSchema.MaxLength, u.oldSchema.MaxItems, u.oldSchema.MaxProperties); high != nil {
		schema.Maximum = new(float64(*high))
	}
	return unknown{name: "size(" + u.name + ")", oldSchema: schema}
}

// allowedNumbers returns the range of an integer in the old schema. Exclusive bounds are taken as inclusive, which only
// adds cases.
func (u unknown) allowedNumbers() interval {
	const largestExact = 1 << 53
	allowed := anyNumber
	if low := u.oldSchema.Minimum; low != nil && math.Abs(*low) < largestExact {
		allowed.low = int64(math.Floor(*low))
	}
	if high := u.oldSchema.Maximum; high != nil && math.Abs(*high) < largestExact {
		allowed.high = int64(math.Ceil(*high))
	}
	return allowed
}
