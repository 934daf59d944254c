package gomod

import (
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// Modules are the modules of one project, the outer ones first.
type Modules []*Module

// OuterFirst sorts modules by the depth of their folders.
func OuterFirst(modules []*Module) Modules {
	depth := func(m *Module) int { return strings.Count(m.GoMod(), "/") }
	return slices.SortedStableFunc(slices.Values(modules), func(a, b *Module) int { return depth(a) - depth(b) })
}

// Holding returns the innermost module that holds a path, or nil.
func (modules Modules) Holding(name string) *Module {
	for _, m := range slices.Backward(modules) {
		if relpath.Within(name, m.Dir) {
			return m
		}
	}
	return nil
}

// Locate finds the module and folder of an import path. The module is nil for a
// package that is not the project's.
func (modules Modules) Locate(importPath string) (found *Module, dir string) {
	for _, m := range modules {
		if m.Path == "" || !relpath.Within(importPath, m.Path) {
			continue
		}
		if found == nil || len(m.Path) > len(found.Path) {
			found = m
			dir = path.Join(m.Dir, strings.TrimPrefix(importPath, m.Path))
		}
	}
	return found, dir
}

// Requiring returns the outermost module that requires a dependency, or nil.
func (modules Modules) Requiring(dependency string) *Module {
	for _, m := range modules {
		if m.Requires(dependency) {
			return m
		}
	}
	return nil
}
