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

// Code is the type-checked packages of a workspace.
type Code struct {
	// API holds the API packages and their builders.
	API []*typecheck.Package
	// Controllers holds the packages that may write to a cluster.
	Controllers []*typecheck.Package
	// Programs has, for each module, the packages that build among its controllers and what those use.
	Programs [][]*typecheck.Package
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
// With onlyControllers it leaves the API out, and takes the controllers of every module, whichever API they use.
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
				pkg.KeepOnlyTypes()
			} else if pkg.Builds() {
				program = append(program, pkg)
			}
		}
		s.Code.Programs = append(s.Code.Programs, program)
	}
	return nil
}

// TakeCode reads no more of a scanned workspace than what bears on its writes. The snapshot has no Kinds.
func TakeCode(ctx context.Context, ws *workspace.Workspace, tree *project.Tree) (*Snapshot, error) {
	s := &Snapshot{Project: &project.Project{Tree: *tree}}
	return s, s.loadCode(ctx, ws, true)
}
