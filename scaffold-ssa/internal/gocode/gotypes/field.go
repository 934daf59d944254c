package gotypes

import (
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// Field is a struct field with its parsed json tag.
type Field struct {
	*types.Var
	// Owner is the struct type that declares the field.
	Owner types.Type
	// Hidden is true for json:"-". Tagged is true for any other json tag.
	Tagged, Hidden bool
	// JSONName is the name in the tag, which may be empty, and Options are the words after it.
	JSONName string
	Options  []string
}

// Inline reports whether the field's own fields appear in its owner's JSON.
func (f Field) Inline() bool { return f.Embedded() && f.JSONName == "" && !f.Hidden }

// HasOption reports whether the json tag has an option, such as omitempty.
func (f Field) HasOption(option string) bool { return slices.Contains(f.Options, option) }

// Label returns the field's Go name for a message, such as WidgetSpec.Size.
func (f Field) Label() string {
	if owner := Named(f.Owner); owner != nil {
		return owner.Obj().Name() + "." + f.Name()
	}
	return f.Name()
}

// Fields lists the fields of a struct, or of a pointer to one. Other types have none.
func Fields(t types.Type) []Field {
	t = Deref(t)
	structType, ok := t.Underlying().(*types.Struct)
	if !ok {
		return nil
	}
	var fields []Field
	for i := range structType.NumFields() {
		tag, hasTag := reflect.StructTag(structType.Tag(i)).Lookup("json")
		parts := strings.Split(tag, ",")
		fields = append(fields, Field{
			Var:      structType.Field(i),
			Owner:    t,
			Tagged:   hasTag && tag != "-",
			Hidden:   tag == "-",
			JSONName: parts[0],
			Options:  parts[1:],
		})
	}
	return fields
}

// TaggedFields lists the fields that have a json tag other than "-". The generators see only those.
func TaggedFields(t types.Type) []Field {
	return slices.DeleteFunc(Fields(t), func(f Field) bool { return !f.Tagged })
}
