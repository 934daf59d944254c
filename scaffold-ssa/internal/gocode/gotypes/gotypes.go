// Package gotypes owns the view that encoding/json has of Go types: which fields
// a struct sends, and under which names. go/types resolves Go names and knows no
// tags, so its lookups cannot do this. The package must not know projects or CRDs.
package gotypes

import "go/types"

// The import paths of Kubernetes packages that several steps name.
const (
	MetaV1  = "k8s.io/apimachinery/pkg/apis/meta/v1"
	Runtime = "k8s.io/apimachinery/pkg/runtime"
)

// MaxDepth bounds every walk through types, since one like `type T []T` never ends.
// Kubernetes' own Pod template is 10 types deep.
const MaxDepth = 50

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

// IsPointer reports whether t is a pointer, or an alias of one.
func IsPointer(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.Pointer)
	return ok
}

// Named is the defined type behind aliases and pointers, or nil.
func Named(t types.Type) *types.Named {
	named, _ := Deref(t).(*types.Named)
	return named
}

// PackageOf is the import path of a defined type's package, and "" for other types.
func PackageOf(t types.Type) string {
	named := Named(t)
	if named == nil || named.Obj().Pkg() == nil {
		return ""
	}
	return named.Obj().Pkg().Path()
}

// Qualified names a defined type as "import/path.Name", and others as "".
func Qualified(t types.Type) string {
	if PackageOf(t) == "" {
		return ""
	}
	return PackageOf(t) + "." + Named(t).Obj().Name()
}

// Short writes a type as source code outside its package would.
func Short(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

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
	for range MaxDepth {
		elem := Elem(t)
		if elem == nil {
			break
		}
		t = elem
	}
	return Deref(t)
}

// HasMethod reports whether a type or a pointer to it has an exported method, its own or promoted.
func HasMethod(t types.Type, name string) bool {
	found, _, _ := types.LookupFieldOrMethod(types.NewPointer(Deref(t)), false, nil, name)
	_, isMethod := found.(*types.Func)
	return isMethod
}

// WritesOwnJSON reports whether a type, and not encoding/json, decides what its JSON is.
func WritesOwnJSON(t types.Type) bool {
	return HasMethod(t, "MarshalJSON") || HasMethod(t, "MarshalText")
}
