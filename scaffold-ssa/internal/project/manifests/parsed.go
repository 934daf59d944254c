package manifests

import (
	"go/ast"
	"go/token"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Parsed holds the syntax trees of the dependencies that a [Generator] has parsed. assess runs controller-gen before
// and after the migration, and reusing them halves the second run. It is never changed, so goroutines may share it.
type Parsed struct {
	fset   *token.FileSet
	syntax map[string][]*ast.File
}

// cacheKey identifies a package by its files, because two modules can use different versions of one import path.
func cacheKey(pkg *packages.Package) string { return strings.Join(pkg.CompiledGoFiles, "\x00") }

// Parsed returns what g has parsed so far. It leaves out the project's modules and replaced
// ones, since a rewrite may edit those.
func (g *Generator) Parsed() Parsed {
	parsed := Parsed{fset: g.fset, syntax: map[string][]*ast.File{}}
	for _, m := range g.modules {
		for pkg := range withImports(m.runtime.Roots) {
			isImmutable := pkg.Module == nil || (!pkg.Module.Main && pkg.Module.Replace == nil)
			if isImmutable && pkg.Syntax != nil {
				parsed.syntax[cacheKey(pkg)] = pkg.Syntax
			}
		}
	}
	return parsed
}
