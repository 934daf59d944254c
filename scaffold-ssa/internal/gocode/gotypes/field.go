package gotypes

import (
	"go/types"
	"reflect"
	"slices"
	"strings"
	"sync"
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

// Index finds the fields of structs by their JSON names. It caches each struct's fields, because a walk through
// a schema looks up every field, which would take quadratic time in a wide struct. Goroutines may share it.
type Index struct {
	// structs maps a types.Type to its *structIndex.
	structs sync.Map
}

type structIndex struct {
	named  map[string]Field
	inline []Field
}

// Find returns the field that has this name in a struct's JSON, preceded by the inline fields
// that lead to it. It returns nil if there is no such field.
func (index *Index) Find(t types.Type, name string) []Field { return index.find(t, name, 0) }

func (index *Index) find(t types.Type, name string, depth int) []Field {
	fields := index.of(t)
	if f, ok := fields.named[name]; ok {
		return []Field{f}
	}
	if depth >= MaxDepth {
		return nil
	}
	for _, f := range fields.inline {
		if inner := index.find(f.Type(), name, depth+1); inner != nil {
			return append([]Field{f}, inner...)
		}
	}
	return nil
}

func (index *Index) of(t types.Type) *structIndex {
	if known, ok := index.structs.Load(t); ok {
		return known.(*structIndex)
	}
	fields := &structIndex{named: map[string]Field{}}
	for _, f := range Fields(t) {
		if _, isTaken := fields.named[f.JSONName]; f.Tagged && !isTaken {
			fields.named[f.JSONName] = f
		}
		if f.Inline() {
			fields.inline = append(fields.inline, f)
		}
	}
	index.structs.Store(t, fields)
	return fields
}
