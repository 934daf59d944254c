package snapshot

import (
	"context"
	"errors"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/typecheck"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

// Code is the type-checked packages of a workspace.
type Code struct {
	// API holds the API packages and their builders.
	API []*typecheck.Package
	// Controllers holds the packages that may write to a cluster.
	Controllers []*typecheck.Package
	// Unloaded says, by module path, why a module without an API does not load.
	Unloaded map[string]error
}

// IsWhole reports whether all of it was loaded, and builds.
func (c Code) IsWhole() bool {
	return len(c.API) > 0 && len(c.Unloaded) == 0 && len(Broken(slices.Concat(c.API, c.Controllers))) == 0
}

// Sound lists the packages that build.
func Sound(list []*typecheck.Package) []*typecheck.Package {
	return slices.DeleteFunc(slices.Clone(list), func(pkg *typecheck.Package) bool { return !pkg.Builds() })
}

// Broken lists the packages that do not build.
func Broken(list []*typecheck.Package) []*typecheck.Package {
	return slices.DeleteFunc(slices.Clone(list), (*typecheck.Package).Builds)
}

// addBuilders loads only the builders, since the model has just loaded the API packages.
func addBuilders(
	ctx context.Context, ws *workspace.Workspace, p *project.Project, builders project.Builders,
) (Code, error) {
	var code Code
	for _, pkg := range p.Packages {
		code.API = append(code.API, pkg.Loaded)
	}
	for _, m := range p.Modules {
		loaded, err := typecheck.Load(ctx, ws, m, builders.Patterns(ws, p, m))
		if err != nil {
			return Code{}, err
		}
		code.API = append(code.API, loaded...)
	}
	return code, nil
}

// loadCode loads all of a module's packages at once, since each load has the go command list all dependencies.
func loadCode(
	ctx context.Context, ws *workspace.Workspace, p *project.Project, builders project.Builders,
) (Code, error) {
	code := Code{Unloaded: map[string]error{}}
	for _, m := range p.Modules {
		patterns := slices.Concat(p.APIIn(m), builders.Patterns(ws, p, m), controllersIn(p, m))
		loaded, err := typecheck.Load(ctx, ws, m, patterns)
		if err != nil {
			if len(p.APIIn(m)) > 0 || ctx.Err() != nil || errors.Is(err, gotool.ErrMachine) {
				return Code{}, err
			}
			code.Unloaded[m.Path] = err
		}
		for _, pkg := range loaded {
			if p.Package(pkg.PkgPath) != nil || builders.Includes(p, pkg.PkgPath) {
				code.API = append(code.API, pkg)
			} else {
				code.Controllers = append(code.Controllers, pkg)
			}
		}
	}
	return code, nil
}

// controllersIn finds by their text the packages of a module that may write to a
// cluster, so that only those need type-checking.
func controllersIn(p *project.Project, m *gomod.Module) []string {
	if !m.Requires(gomod.ControllerRuntime) || !slices.ContainsFunc(p.APIModules(), m.Sees) {
		return nil
	}
	var importPaths []string
	for _, f := range p.Sources {
		if f.Module != m || f.Contains("// Code generated") {
			continue
		}
		mayWrite := f.Contains(".Update(", ".Patch(", ".Apply", "CreateOr")
		if mayWrite && f.IsCompiled() && !slices.Contains(importPaths, f.ImportPath()) {
			importPaths = append(importPaths, f.ImportPath())
		}
	}
	return importPaths
}
