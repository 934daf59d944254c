package gotypes

import (
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// Field is a struct field with what its json tag says.
type Field struct {
	*types.Var
	// Owner is the type that declares it.
	Owner types.Type
	// Tagged is false without a json tag, and for json:"-", which is Hidden.
	Tagged, Hidden bool
	// JSONName and Options are the parts of the tag.
	JSONName string
	Options  []string
}

// Inline reports whether the field's own fields appear in its owner's JSON.
func (f Field) Inline() bool { return f.Embedded() && f.JSONName == "" && !f.Hidden }

// HasOption reports whether the json tag has an option, such as omitempty.
func (f Field) HasOption(option string) bool { return slices.Contains(f.Options, option) }

// Label names the field as its source does.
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

// TaggedFields lists the fields that the generators see.
func TaggedFields(t types.Type) []Field {
	return slices.DeleteFunc(Fields(t), func(f Field) bool { return !f.Tagged })
}
