package project

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// APIModules lists the modules that hold API packages.
func (p *Project) APIModules() []*Module {
	return slices.DeleteFunc(slices.Clone(p.Modules), func(m *Module) bool { return len(p.ImportPathsIn(m)) == 0 })
}

// ImportPathsIn lists the API packages of a module.
func (p *Project) ImportPathsIn(m *Module) (paths []string) {
	for _, pkg := range p.Packages {
		if pkg.Module == m {
			paths = append(paths, pkg.ImportPath)
		}
	}
	return paths
}

// LoadPackages type-checks packages of a module from source, and takes what
// they import from the compiler's export data.
func (m *Module) LoadPackages(ctx context.Context, importPaths ...string) ([]*packages.Package, error) {
	const mode = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedTypes | packages.NeedSyntax | packages.NeedTypesInfo
	if len(importPaths) == 0 {
		return nil, nil
	}
	loaded, err := packages.Load(&packages.Config{Context: ctx, Mode: mode, Dir: m.Runner.Dir, Env: m.Environ()}, importPaths...)
	if err == nil && len(loaded) == 0 {
		// The loader keeps quiet about a module that does not resolve; go list does not.
		_, err = m.Go(ctx, append([]string{"list", "-deps"}, importPaths...)...)
	}
	if err != nil && ctx.Err() == nil {
		err = report.Position{File: m.GoMod()}.Errorf("run go mod download, or go mod tidy, where the module proxy can be reached",
			"the module does not load: %s", gotool.Tidy(err.Error()))
	}
	return loaded, errors.Join(err, ctx.Err())
}

// Problems lists why a package does not build, the deepest cause first.
func (p *Project) Problems(pkg *packages.Package) (problems []string) {
	if !pkg.IllTyped && len(pkg.Errors) == 0 {
		return nil
	}
	packages.Visit([]*packages.Package{pkg}, nil, func(dep *packages.Package) {
		// The compiler's output only repeats the type checker's.
		checked := slices.ContainsFunc(dep.Errors, func(e packages.Error) bool { return e.Kind == packages.TypeError })
		for _, e := range dep.Errors {
			if !checked || !strings.HasPrefix(e.Msg, "# ") {
				problems = append(problems, strings.TrimPrefix(p.Relative(e.Error()), "-: "))
			}
		}
	})
	if len(problems) == 0 {
		return []string{pkg.PkgPath + ": a package that it imports does not compile"}
	}
	return problems
}

func notCompiling(pkg *Package, problems ...string) error {
	return fmt.Errorf("%s: this API package does not compile to begin with:\n    %s\n  %s", pkg.Dir,
		strings.Join(problems[:min(len(problems), 5)], "\n    "),
		"mend it (make generate adds missing DeepCopy methods, go mod download missing modules), or leave it out with --skip-package")
}

// Load type-checks the API packages, which must compile.
func (p *Project) Load(ctx context.Context) error {
	var group errgroup.Group
	for _, m := range p.APIModules() {
		group.Go(func() error {
			loaded, err := m.LoadPackages(ctx, p.ImportPathsIn(m)...)
			for _, l := range loaded {
				if pkg := p.Package(l.PkgPath); pkg != nil {
					pkg.Loaded = l
				}
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	var errs []error
	for _, pkg := range p.Packages {
		if pkg.Loaded == nil {
			return notCompiling(pkg, "go list does not know "+pkg.ImportPath)
		}
		if problems := p.Problems(pkg.Loaded); problems != nil {
			return notCompiling(pkg, problems...)
		}
		for _, k := range pkg.Kinds {
			k.Type, _ = pkg.Loaded.Types.Scope().Lookup(k.Name).Type().(*types.Named)
		}
		pkg.Kinds = slices.DeleteFunc(pkg.Kinds, func(k *Kind) bool { return k.Type == nil })
		errs = append(errs, p.checkTypes(pkg))
	}
	return errors.Join(errs...)
}

// Bind keeps the Kinds that have a CRD, and the packages that have such Kinds.
func (p *Project) Bind(crds []*apiextensionsv1.CustomResourceDefinition) error {
	seen := map[string]*Kind{}
	for _, k := range p.Kinds() {
		for _, crd := range crds {
			if crd.Spec.Group != k.Package.Group || crd.Spec.Names.Kind != k.Name {
				continue
			}
			if k.Version = VersionOf(crd, k.Package.Version); k.Version == nil {
				continue
			}
			k.CRD = crd
			if twin := seen[k.Subject()]; twin != nil {
				return k.Decl.Position().Errorf("leave one out with --skip-package", "%s is declared at %s too", k.Subject(), twin.Decl.Position())
			}
			seen[k.Subject()] = k
		}
	}
	p.Packages = slices.DeleteFunc(p.Packages, func(pkg *Package) bool {
		if pkg.Kinds = slices.DeleteFunc(pkg.Kinds, func(k *Kind) bool { return k.CRD == nil }); len(pkg.Kinds) == 0 {
			pkg.LeftAlone = "it has no CRD"
			p.Others = append(p.Others, pkg)
		}
		return len(pkg.Kinds) == 0
	})
	p.adopt()
	return errors.Join(p.needPackages(), p.skipKinds())
}

// VersionOf finds a version of a CRD, or returns nil.
func VersionOf(crd *apiextensionsv1.CustomResourceDefinition, name string) *apiextensionsv1.CustomResourceDefinitionVersion {
	for i := range crd.Spec.Versions {
		if crd.Spec.Versions[i].Name == name {
			return &crd.Spec.Versions[i]
		}
	}
	return nil
}

// SkippedByUser is the reason of a Kind that --skip-kind names.
const SkippedByUser = "--skip-kind names it"

func (p *Project) skipKinds() error {
	for _, name := range p.Options.SkipKinds {
		found := false
		for _, k := range p.Kinds() {
			if slices.Contains([]string{k.Name, k.Name + "." + k.Package.Group, k.Name + "." + k.Package.Version + "." + k.Package.Group}, name) {
				k.Skip, k.Builders, found = SkippedByUser, "", true
			}
		}
		if !found {
			return fmt.Errorf("--skip-kind %s: the project has no such Kind\n  write Kind, Kind.group or Kind.version.group; --skip-kind= forgets the recorded ones", name)
		}
	}
	return nil
}

// Position is the place of a position in a loaded package, if that is a file of the project.
func (p *Project) Position(fset *token.FileSet, pos token.Pos) (report.Position, bool) {
	at := fset.Position(pos)
	rel, err := filepath.Rel(p.Dir, at.Filename)
	if err != nil || !filepath.IsLocal(rel) || hiddenFromGo(filepath.ToSlash(rel)) {
		return report.Position{}, false
	}
	return report.Position{File: filepath.ToSlash(rel), Line: at.Line}, true
}
