package gosource

import (
	"go/parser"
	"go/token"
	"slices"
	"strconv"
)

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
