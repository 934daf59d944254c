package gosource

import (
	"go/parser"
	"go/token"
	"slices"
	"strconv"
)

// Packages has the files that a plain build compiles, by import path.
type Packages map[string]*Package

// Package is one of them.
type Package struct {
	Files   Files
	IsMain  bool
	Imports []string
}

// Packages reads no more of the files than their imports.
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
		// The compiler reports what does not parse.
		head, _ := parser.ParseFile(token.NewFileSet(), f.Path, f.Data, parser.ImportsOnly)
		pkg.IsMain = pkg.IsMain || head.Name.Name == "main"
		for _, spec := range head.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			pkg.Imports = append(pkg.Imports, imported)
		}
	}
	return packages
}

// WithImports lists some of the packages, and then those among the rest that they need.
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
