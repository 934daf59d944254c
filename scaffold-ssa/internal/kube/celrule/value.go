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

// value is what an expression comes to in one world. Two with the same text are equal.
type value interface{ fmt.Stringer }

type (
	constant struct{ ref.Val }
	// list is one that the rule itself spells out.
	list []value
	// optional holds nil if it has no value.
	optional struct{ value }
	// failure is an error, such as that of a missing field. A rule that comes to one refuses the object.
	failure struct{}
	// unknown is a part of the object, or something that was computed from one.
	unknown struct {
		name string
		// was and is are its schemas, where it has them.
		was, is *crdschema.Schema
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

func isFailure(v value) bool {
	_, failed := v.(failure)
	return failed
}

// plainType is the type of a schema whose values CEL takes as they are. It is empty
// for one that may be of several types, or that a format turns into a time or bytes.
func plainType(s *crdschema.Schema) string {
	if s == nil || s.Nullable || (s.Type == "string" && s.Format != "") {
		return ""
	}
	return s.Type
}

// field is a member of an object, or nil if the object does not have it.
func (w *world) field(object unknown, escaped string) value {
	member := unknown{name: object.name + "." + escaped}
	isThere := false
	if object.was != nil && object.is != nil {
		name, _ := servercel.Unescape(escaped)
		name = cmp.Or(name, escaped)
		member.was = crdschema.Member(object.was, name)
		member.is = crdschema.Member(object.is, name)
		// The server drops the status, default and all, from an object that is created.
		mayBeDropped := name == "status"
		isNew := member.was == nil && member.is != nil
		if isNew && (!mayBeDropped || member.is.Default == nil) {
			return newField(member)
		}
		isThere = !mayBeDropped && alwaysHas(object.was, name)
	}
	if !isThere && !w.isTrue("has "+member.name) {
		return nil
	}
	if member.was != nil && member.was.Nullable {
		// CEL counts a null as absent, so one that is there is not null.
		member.was = new(*member.was)
		member.was.Nullable = false
	}
	return member
}

func alwaysHas(object *crdschema.Schema, name string) bool {
	property := crdschema.Property(object, name)
	return property != nil && !property.Nullable && (property.Default != nil || slices.Contains(object.Required, name))
}

// newField is one that no old object has, so it is absent or has its default.
func newField(member unknown) value {
	if member.is.Default == nil {
		return nil
	}
	switch plainType(member.is) {
	case "string", "integer", "boolean":
		return constant{celtypes.DefaultTypeAdapter.NativeToValue(crdschema.ValueOf(*member.is.Default))}
	}
	return member
}

// item is one of a list's items or of a map's values. name tells it from the others.
func (u unknown) item(name string) unknown {
	item := unknown{name: u.name + "[" + name + "]"}
	if u.was == nil || u.is == nil {
		return item
	}
	if was := crdschema.Items(u.was); was != nil && !was.Nullable {
		item.was = was
		item.is = crdschema.Items(u.is)
	}
	return item
}

// size is the length of a string, list or map.
func (u unknown) size() unknown {
	low := cmp.Or(u.was.MinLength, u.was.MinItems, new(int64(0)))
	schema := &crdschema.Schema{Type: "integer", Minimum: new(float64(*low))}
	if high := cmp.Or(u.was.MaxLength, u.was.MaxItems, u.was.MaxProperties); high != nil {
		schema.Maximum = new(float64(*high))
	}
	return unknown{name: "size(" + u.name + ")", was: schema}
}

// allowedNumbers may include an end that the schema excludes.
func (u unknown) allowedNumbers() interval {
	const largestExact = 1 << 53
	allowed := anyNumber
	if low := u.was.Minimum; low != nil && math.Abs(*low) < largestExact {
		allowed.low = int64(math.Floor(*low))
	}
	if high := u.was.Maximum; high != nil && math.Abs(*high) < largestExact {
		allowed.high = int64(math.Ceil(*high))
	}
	return allowed
}

func (u unknown) allowedTexts() []string {
	var texts []string
	for _, member := range u.was.Enum {
		if text, ok := crdschema.ValueOf(member).(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
