package project

import (
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// MetaV1 is the import path of ObjectMeta's package.
const MetaV1 = "k8s.io/apimachinery/pkg/apis/meta/v1"

// Path leads from the top of an object to a field.
type Path []string

// Each stands in a Path for every item of a list or value of a map.
const Each = "[*]"

// To is a longer path that shares no memory with p.
func (p Path) To(name string) Path { return append(slices.Clip(p), name) }

func (p Path) String() string { return strings.ReplaceAll(strings.Join(p, "."), "."+Each, Each) }

// Field is a struct field with what its json tag says.
type Field struct {
	*types.Var
	// Owner is the type that declares it.
	Owner types.Type
	// Tagged is false without a json tag, and for json:"-".
	Tagged  bool
	Hidden  bool
	JSON    string
	Options []string
}

// Inline reports whether the field's own fields appear in its owner's JSON.
func (f Field) Inline() bool { return f.Embedded() && f.JSON == "" && !f.Hidden }

// Label names the field as its source does.
func (f Field) Label() string {
	if owner := Named(f.Owner); owner != nil {
		return owner.Obj().Name() + "." + f.Name()
	}
	return f.Name()
}

// Fields lists the fields of a struct, or of a pointer to one. Other types have none.
func Fields(t types.Type) (fields []Field) {
	t = Deref(t)
	s, ok := t.Underlying().(*types.Struct)
	for i := 0; ok && i < s.NumFields(); i++ {
		tag, tagged := reflect.StructTag(s.Tag(i)).Lookup("json")
		parts := strings.Split(tag, ",")
		fields = append(fields, Field{Var: s.Field(i), Owner: t, Tagged: tagged && tag != "-", Hidden: tag == "-", JSON: parts[0], Options: parts[1:]})
	}
	return fields
}

// Deref looks through aliases and pointers.
func Deref(t types.Type) types.Type {
	for {
		pointer, ok := types.Unalias(t).(*types.Pointer)
		if !ok {
			return types.Unalias(t)
		}
		t = pointer.Elem()
	}
}

// Named is the defined type behind aliases and pointers, or nil.
func Named(t types.Type) *types.Named {
	named, _ := Deref(t).(*types.Named)
	return named
}

// Qualified names a defined type as "import/path.Name", and others as "".
func Qualified(t types.Type) string {
	if named := Named(t); named != nil && named.Obj().Pkg() != nil {
		return named.Obj().Pkg().Path() + "." + named.Obj().Name()
	}
	return ""
}

// Elem is the type of a list's items or a map's values, or nil.
func Elem(t types.Type) types.Type {
	switch collection := Deref(t).Underlying().(type) {
	case *types.Slice:
		return collection.Elem()
	case *types.Array:
		return collection.Elem()
	case *types.Map:
		return collection.Elem()
	}
	return nil
}

// Innermost looks through pointers, lists and maps.
func Innermost(t types.Type) types.Type {
	for range maxDepth { // type T []T never ends
		elem := Elem(t)
		if elem == nil {
			break
		}
		t = elem
	}
	return Deref(t)
}

// OwnJSON reports whether a type writes its own JSON.
func OwnJSON(t types.Type) bool {
	methods := types.NewMethodSet(types.NewPointer(Deref(t)))
	return methods.Lookup(nil, "MarshalJSON") != nil || methods.Lookup(nil, "MarshalText") != nil
}

// Trace follows a path through the Kind's Go types as far as they go. It
// returns the fields on the way, inline ones too, and whether it got to the end.
func (k *Kind) Trace(path Path) (fields []Field, whole bool) {
	var t types.Type = k.Type
	for _, name := range path {
		if name == Each {
			if t = Elem(t); t == nil {
				return fields, false
			}
			continue
		}
		found := findField(t, name, 0)
		if found == nil {
			return fields, false
		}
		fields = append(fields, found...)
		t = found[len(found)-1].Type()
	}
	return fields, true
}

func findField(t types.Type, name string, depth int) []Field {
	fields := Fields(t)
	if i := slices.IndexFunc(fields, func(f Field) bool { return f.Tagged && f.JSON == name }); i >= 0 {
		return fields[i : i+1]
	}
	for _, f := range fields {
		if f.Inline() && depth < maxDepth {
			if inner := findField(f.Type(), name, depth+1); inner != nil {
				return append([]Field{f}, inner...)
			}
		}
	}
	return nil
}

// Locate returns the line of the last of these fields that the project declares,
// or else of the Kind.
func (p *Project) Locate(k *Kind, fields []Field) report.Position {
	for _, f := range slices.Backward(fields) {
		if at, ok := p.Position(k.Package.Loaded.Fset, f.Pos()); ok {
			return at
		}
	}
	return k.Decl.Position()
}

// Owns reports whether the project declares a field of a Kind's types.
func (p *Project) Owns(k *Kind, f Field) bool {
	_, ok := p.Position(k.Package.Loaded.Fset, f.Pos())
	return ok
}
