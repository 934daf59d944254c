package manifests

import (
	"go/ast"
	"go/token"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Parsed has the syntax of the dependencies that a generator has read, which spares
// a later one most of its work. Nothing changes it, so goroutines may share it.
type Parsed struct {
	positions *token.FileSet
	syntax    map[fileList][]*ast.File
}

// fileList is the paths of a package's files, in one text.
type fileList string

func filesOf(pkg *packages.Package) fileList {
	return fileList(strings.Join(pkg.CompiledGoFiles, "\x00"))
}

// Parsed leaves out the project's own packages, since a rewrite edits those.
func (g *Generator) Parsed() Parsed {
	parsed := Parsed{positions: g.positions, syntax: map[fileList][]*ast.File{}}
	for _, m := range g.modules {
		for pkg := range withImports(m.runtime.Roots) {
			isFixed := pkg.Module == nil || (!pkg.Module.Main && pkg.Module.Replace == nil)
			if isFixed && pkg.Syntax != nil {
				parsed.syntax[filesOf(pkg)] = pkg.Syntax
			}
		}
	}
	return parsed
}
