package project

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// The modules whose versions decide what a project can do.
const (
	ClientGo          = "k8s.io/client-go"
	APIMachinery      = "k8s.io/apimachinery"
	ControllerRuntime = "sigs.k8s.io/controller-runtime"
)

// Module is one go.mod of the project.
type Module struct {
	// Runner runs the go command in the module.
	gotool.Runner
	Dir, Path string
	File      *modfile.File
	// Workspace is the folder of the go.work that uses the module, or empty.
	Workspace string
}

// GoMod is the path of the module's go.mod.
func (m *Module) GoMod() string { return path.Join(m.Dir, "go.mod") }

// Version is the version of a dependency after replace lines, or empty.
func (m *Module) Version(dependency string) string {
	required := m.require(dependency)
	if required == nil {
		return ""
	}
	for _, r := range m.File.Replace {
		if r.Old.Path == dependency && r.New.Path == dependency && (r.Old.Version == "" || r.Old.Version == required.Mod.Version) {
			return r.New.Version
		}
	}
	return required.Mod.Version
}

// Where is the line that requires a dependency.
func (m *Module) Where(dependency string) report.Position {
	at := report.Position{File: m.GoMod(), Line: 1}
	if r := m.require(dependency); r != nil {
		at.Line = r.Syntax.Start.Line
	}
	return at
}

func (m *Module) require(dependency string) *modfile.Require {
	if i := slices.IndexFunc(m.File.Require, func(r *modfile.Require) bool { return r.Mod.Path == dependency }); i >= 0 {
		return m.File.Require[i]
	}
	return nil
}

// Kubernetes is the version of client-go that the module has, or would get.
func (m *Module) Kubernetes() string { return cmp.Or(m.Version(ClientGo), m.Version(APIMachinery)) }

// Minor is the N of v0.N.P, and 0 for any other version.
func Minor(version string) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(semver.MajorMinor(version), "v0."))
	return n
}

// Sees reports whether m builds with the project's own copy of other, and not
// with a published one.
func (m *Module) Sees(other *Module) bool {
	return m == other || m.Workspace != "" && m.Workspace == other.Workspace ||
		slices.ContainsFunc(m.File.Replace, func(r *modfile.Replace) bool {
			return r.Old.Path == other.Path && r.New.Version == "" && path.Join(m.Dir, r.New.Path) == other.Dir
		})
}

// ImportPath is the import path of a folder of the project that lies in m.
func (m *Module) ImportPath(dir string) string { return path.Join(m.Path, m.Rel(dir)) }

// Rel makes a path of the project relative to the module.
func (m *Module) Rel(name string) string {
	rel, _ := filepath.Rel(m.Dir, name) // both are relative to the project
	return filepath.ToSlash(rel)
}

// Runtime returns the outermost module that requires controller-runtime, or nil.
func (p *Project) Runtime() *Module {
	if i := slices.IndexFunc(p.Modules, func(m *Module) bool { return m.Version(ControllerRuntime) != "" }); i >= 0 {
		return p.Modules[i]
	}
	return nil
}

// ModuleOf returns the innermost module that holds a path, or nil.
func (p *Project) ModuleOf(name string) *Module {
	for _, m := range slices.Backward(p.Modules) {
		if Within(name, m.Dir) {
			return m
		}
	}
	return nil
}

// readModules lists the modules, outer ones first.
func (p *Project) readModules() error {
	for _, name := range p.Files {
		if path.Base(name) != "go.mod" || hiddenFromGo(name) {
			continue
		}
		data, err := p.ReadFile(name)
		if err != nil {
			return err
		}
		m := &Module{Dir: path.Dir(name), Runner: p.In(path.Dir(name))}
		m.File, err = modfile.Parse(name, data, nil)
		switch {
		case (err != nil || m.File.Module == nil) && m.Dir != ".":
			m.File = &modfile.File{} // a mere fence around files that are not Go
		case err != nil:
			return report.Position{File: name}.Errorf("mend it, so that go list accepts it", "%v", err)
		case m.File.Module == nil:
			return report.Position{File: name}.Errorf("add one, as go mod init does", "it has no module line")
		default:
			m.Path = m.File.Module.Mod.Path
		}
		if m.Workspace = p.workspaceOf(m); m.Workspace == "" {
			m.Runner = m.With("GOWORK=off")
		}
		p.Modules = append(p.Modules, m)
	}
	if len(p.Modules) == 0 {
		return report.Position{File: "go.mod"}.Errorf("name the folder that holds the project's go.mod", "no Go module here")
	}
	depth := func(m *Module) int { return strings.Count(m.GoMod(), "/") }
	slices.SortStableFunc(p.Modules, func(a, b *Module) int { return depth(a) - depth(b) })
	return nil
}

func (p *Project) workspaceOf(m *Module) string {
	if slices.Contains(p.Env, "GOWORK=off") {
		return ""
	}
	for dir := m.Runner.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		rel, _ := filepath.Rel(p.Dir, dir)
		data, err := p.ReadFile(filepath.Join(rel, "go.work"))
		if err != nil {
			continue
		}
		work, err := modfile.ParseWork("go.work", data, nil)
		if err == nil && !slices.ContainsFunc(work.Use, func(use *modfile.Use) bool { return filepath.Join(dir, use.Path) == m.Runner.Dir }) {
			return ""
		}
		return filepath.ToSlash(rel)
	}
	return ""
}

// hiddenFromGo reports whether the go command's ./... passes over a path.
func hiddenFromGo(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "vendor" || part == "testdata" || strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".")
	})
}

// Home finds the module and folder of an import path of the project. The module is nil for any other.
func (p *Project) Home(importPath string) (home *Module, dir string) {
	for _, m := range p.Modules {
		if m.Path != "" && Within(importPath, m.Path) && (home == nil || len(m.Path) > len(home.Path)) {
			home, dir = m, path.Join(m.Dir, strings.TrimPrefix(importPath, m.Path))
		}
	}
	return home, dir
}

// ImporterOf is the outermost folder of the module whose packages may import the one in dir.
func (m *Module) ImporterOf(dir string) string {
	for ; dir != m.Dir; dir = path.Dir(dir) {
		if path.Base(dir) == "internal" {
			return path.Dir(dir)
		}
	}
	return m.Dir
}
