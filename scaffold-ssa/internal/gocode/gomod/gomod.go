// Package gomod answers questions about a project's go.mod files: which version of a dependency a module uses,
// which module holds a path, and which modules build with each other. It must not read files or run the go command.
package gomod

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// The modules whose versions decide what a project can do.
const (
	ClientGo          = "k8s.io/client-go"
	APIMachinery      = "k8s.io/apimachinery"
	ControllerRuntime = "sigs.k8s.io/controller-runtime"
)

// Minor versions of controller-runtime (the N of v0.N): the first with Client.Apply, the first
// with Status().Apply, and the oldest that the package from --helpers works with.
const (
	RuntimeWithApply       = 22
	RuntimeWithStatusApply = 23
	RuntimeForHelpers      = 14
)

// Module is one go.mod of the project.
type Module struct {
	// Dir is relative to the project. Path is empty if the go.mod declares no module: projects use
	// such a file to keep the go command out of a folder.
	Dir, Path string
	// GoWorkDir is the folder of the go.work that uses the module, or empty.
	GoWorkDir string

	file *modfile.File
}

// Parse parses the go.mod at a path of the project. Only the one at the project's root has to be valid.
func Parse(name string, data []byte, goWorkDir string) (*Module, error) {
	m := &Module{Dir: path.Dir(name), GoWorkDir: goWorkDir}
	file, err := modfile.Parse(name, data, nil)
	switch {
	case err == nil && file.Module != nil:
		m.file = file
		m.Path = file.Module.Mod.Path
	case m.Dir != ".":
		m.file = &modfile.File{}
	case err != nil:
		return nil, report.InFile(name).Problemf("%v", err).Next("mend it, so that go list accepts it")
	default:
		return nil, report.InFile(name).Problemf("it has no module line").Next("add one, as go mod init does")
	}
	return m, nil
}

// GoMod is the path of the module's go.mod.
func (m *Module) GoMod() string { return path.Join(m.Dir, "go.mod") }

// Require returns the line that requires a dependency, or nil.
func (m *Module) Require(dependency string) *modfile.Require {
	for _, require := range m.file.Require {
		if require.Mod.Path == dependency {
			return require
		}
	}
	return nil
}

func (m *Module) Requires(dependency string) bool { return m.Version(dependency) != "" }

// Version returns the version of a dependency, with replace directives applied, or "" if it is not required.
func (m *Module) Version(dependency string) string {
	require := m.Require(dependency)
	if require == nil {
		return ""
	}
	for _, replace := range m.file.Replace {
		applies := replace.Old.Version == "" || replace.Old.Version == require.Mod.Version
		if replace.Old.Path == dependency && replace.New.Path == dependency && applies {
			return replace.New.Version
		}
	}
	return require.Mod.Version
}

// PositionOf returns the line that requires a dependency, or else the first line of go.mod.
func (m *Module) PositionOf(dependency string) report.Position {
	at := report.TopOf(m.GoMod())
	if require := m.Require(dependency); require != nil {
		at.Line = require.Syntax.Start.Line
	}
	return at
}

// Kubernetes returns the module's version of client-go, or else of apimachinery, which client-go would match.
func (m *Module) Kubernetes() string { return cmp.Or(m.Version(ClientGo), m.Version(APIMachinery)) }

// Minor returns the N of v0.N.P, and 0 for any other version.
func Minor(version string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(semver.MajorMinor(version), "v0."))
	return n
}

// Sees reports whether m would build with the project's own copy of other, through go.work or
// a replace directive, and not with a published version.
func (m *Module) Sees(other *Module) bool {
	if m == other {
		return true
	}
	if m.GoWorkDir != "" && m.GoWorkDir == other.GoWorkDir {
		return true
	}
	return slices.ContainsFunc(m.file.Replace, func(replace *modfile.Replace) bool {
		isFolder := replace.New.Version == ""
		return replace.Old.Path == other.Path && isFolder && path.Join(m.Dir, replace.New.Path) == other.Dir
	})
}

// DependsOn reports whether m requires other, and builds with the project's own copy of it.
func (m *Module) DependsOn(other *Module) bool {
	return m != other && m.Sees(other) && m.Requires(other.Path)
}

// ImportPath is the import path of a folder of the project that lies in m.
func (m *Module) ImportPath(dir string) string { return path.Join(m.Path, m.Rel(dir)) }

// Rel makes a path of the project relative to the module.
func (m *Module) Rel(name string) string {
	rel, _ := filepath.Rel(m.Dir, name) // both are relative to the project
	return filepath.ToSlash(rel)
}

// VisibleFrom returns the outermost folder of the module whose packages may import the package
// in dir. That is the parent of the nearest folder named internal, or else the module's root.
func (m *Module) VisibleFrom(dir string) string {
	for ; dir != m.Dir; dir = path.Dir(dir) {
		if path.Base(dir) == "internal" {
			return path.Dir(dir)
		}
	}
	return m.Dir
}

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
