// Package gotypes looks at Go types as encoding/json does: which fields of a struct are serialized, and under
// which names. The lookups of go/types cannot tell, as they ignore struct tags. It must not know projects or CRDs.
package gotypes

import "go/types"

// The import paths of Kubernetes packages that several steps name.
const (
	MetaV1  = "k8s.io/apimachinery/pkg/apis/meta/v1"
	Runtime = "k8s.io/apimachinery/pkg/runtime"
)

// MaxDepth limits every walk through types, since a type like `type T []T` never ends.
// Kubernetes' own Pod template is 10 types deep.
const MaxDepth = 50

// Deref returns the type behind any aliases and pointers.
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

// Named returns the defined type behind any aliases and pointers, or nil.
func Named(t types.Type) *types.Named {
	named, _ := Deref(t).(*types.Named)
	return named
}

// PackageOf returns the import path of a defined type's package, and "" for other types.
func PackageOf(t types.Type) string {
	named := Named(t)
	if named == nil || named.Obj().Pkg() == nil {
		return ""
	}
	return named.Obj().Pkg().Path()
}

// Qualified returns "import/path.Name" for a defined type, and "" for other types.
func Qualified(t types.Type) string {
	if PackageOf(t) == "" {
		return ""
	}
	return PackageOf(t) + "." + Named(t).Obj().Name()
}

// Short formats a type with package names in place of import paths, as in []v1.Pod.
func Short(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

// Elem returns the element type of a slice, an array or a map, and nil for other types.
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

// Innermost returns the type behind any pointers, slices, arrays and maps: T for map[string][]*T.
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

// WritesOwnJSON reports whether a type has a custom marshaler, so that its fields say nothing about its JSON.
func WritesOwnJSON(t types.Type) bool {
	return HasMethod(t, "MarshalJSON") || HasMethod(t, "MarshalText")
}
