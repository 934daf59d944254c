package gosource

import (
	"go/ast"
	"slices"
)

// Files are several files, such as those of one package.
type Files []*File

// Markers lists the markers with this name in any comment of the files.
func (files Files) Markers(name string) Markers {
	var markers Markers
	for _, f := range files {
		markers = append(markers, f.Markers(name)...)
	}
	return markers
}

// Types lists the types that the files declare.
func (files Files) Types() []*TypeDecl {
	var decls []*TypeDecl
	for _, f := range files {
		decls = append(decls, f.Types()...)
	}
	return decls
}

// Var finds the declaration of a variable, or returns nil.
func (files Files) Var(name string) *VarDecl {
	for _, f := range files {
		for decl, spec := range f.specs() {
			values, ok := spec.(*ast.ValueSpec)
			if !ok {
				continue
			}
			i := slices.IndexFunc(values.Names, func(ident *ast.Ident) bool { return ident.Name == name })
			if i >= 0 {
				return &VarDecl{File: f, Decl: decl, Spec: values, Index: i}
			}
		}
	}
	return nil
}

// Find returns the file at a path, or nil.
func (files Files) Find(name string) *File {
	for _, f := range files {
		if f.Path == name {
			return f
		}
	}
	return nil
}
