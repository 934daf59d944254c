package gosource

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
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

// Packages is the import graph of a project's packages, by import path.
type Packages map[string]*Package

// Package holds the files of one package that a plain go build compiles, and their imports.
type Package struct {
	Files   Files
	IsMain  bool
	Imports []string
}

// Packages groups the files by package. It parses only their imports.
func (files Files) Packages() Packages {
	packages := Packages{}
	for _, f := range files {
		if !f.IsCompiled() {
			continue
		}
		if packages[f.ImportPath()] == nil {
			packages[f.ImportPath()] = &Package{}
		}
		pkg := packages[f.ImportPath()]
		pkg.Files = append(pkg.Files, f)
		// A syntax error is left for the compiler to report.
		head, _ := parser.ParseFile(token.NewFileSet(), f.Path, f.Data, parser.ImportsOnly)
		pkg.IsMain = pkg.IsMain || head.Name.Name == "main"
		for _, spec := range head.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			pkg.Imports = append(pkg.Imports, imported)
		}
	}
	return packages
}

// WithImports returns roots, followed by all packages of the graph that they import, directly or not.
func (packages Packages) WithImports(roots ...string) []string {
	found := slices.Clone(roots)
	for i := 0; i < len(found); i++ {
		for _, imported := range packages[found[i]].Imports {
			if packages[imported] != nil && !slices.Contains(found, imported) {
				found = append(found, imported)
			}
		}
	}
	return found
}
