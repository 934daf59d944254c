package snapshot

import (
	"context"
	"errors"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/typecheck"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Code holds the type-checked packages of a workspace.
type Code struct {
	// API holds the API packages and their builders.
	API []*typecheck.Package
	// Controllers holds the packages that may write to a cluster.
	Controllers []*typecheck.Package
	// Programs is the input of calls.Of. It has one list for each module: the packages that may write,
	// their importers, and what those import from the module. Packages that do not build are left out.
	Programs [][]*typecheck.Package
	// Unloaded holds the error of each module that has no API and does not load, by module path.
	Unloaded map[string]error
}

// IsWhole reports whether every module was loaded, and all API, builder and controller packages build.
func (c Code) IsWhole() bool {
	return len(c.API) > 0 && len(c.Unloaded) == 0 && len(Broken(slices.Concat(c.API, c.Controllers))) == 0
}

func Building(list []*typecheck.Package) []*typecheck.Package {
	return slices.DeleteFunc(slices.Clone(list), func(pkg *typecheck.Package) bool { return !pkg.Builds() })
}

// Broken lists the packages that do not build.
func Broken(list []*typecheck.Package) []*typecheck.Package {
	return slices.DeleteFunc(slices.Clone(list), (*typecheck.Package).Builds)
}

// loadBuilders returns the API packages, which the model has loaded already, and loads their builders.
func loadBuilders(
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

// loadCode fills s.Code. It loads each module in one call, because every call makes go list go
// through all dependencies. It loads the API, the builders, and the controllers of the modules that
// can use that API. With onlyControllers it loads the controllers of every module, and nothing else.
func (s *Snapshot) loadCode(ctx context.Context, ws *workspace.Workspace, onlyControllers bool) error {
	p := s.Project
	s.Code = Code{Unloaded: map[string]error{}}
	for _, m := range p.Modules {
		var patterns []string
		var controllers scope
		if onlyControllers || (m.Requires(gomod.ControllerRuntime) && slices.ContainsFunc(p.APIModules(), m.Sees)) {
			controllers = scopeIn(p.Sources, m)
		}
		if !onlyControllers {
			patterns = slices.Concat(p.APIIn(m), s.Builders.Patterns(ws, p, m))
		}
		loaded, err := typecheck.Load(ctx, ws, m, append(patterns, controllers.all...))
		if err != nil {
			isNeeded := len(p.APIIn(m)) > 0 || (onlyControllers && m == p.Modules[0])
			if isNeeded || ctx.Err() != nil || errors.Is(err, gotool.ErrMachine) {
				return err
			}
			s.Code.Unloaded[m.Path] = err
		}
		var program []*typecheck.Package
		for _, pkg := range loaded {
			switch {
			case p.Package(pkg.PkgPath) != nil || s.Builders.Includes(p, pkg.PkgPath):
				s.Code.API = append(s.Code.API, pkg)
			case slices.Contains(controllers.writers, pkg.PkgPath):
				s.Code.Controllers = append(s.Code.Controllers, pkg)
			}
			if !slices.Contains(controllers.all, pkg.PkgPath) {
				pkg.DropSyntax()
			} else if pkg.Builds() {
				program = append(program, pkg)
			}
		}
		s.Code.Programs = append(s.Code.Programs, program)
	}
	return nil
}

// TakeCode makes a snapshot of only the code that may write to a cluster. The snapshot has no Kinds.
func TakeCode(ctx context.Context, ws *workspace.Workspace, tree *project.Tree) (*Snapshot, error) {
	s := &Snapshot{Project: &project.Project{Tree: *tree}}
	return s, s.loadCode(ctx, ws, true)
}
