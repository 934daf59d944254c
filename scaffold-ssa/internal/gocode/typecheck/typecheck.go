// Package typecheck loads Go packages with their syntax and types, and reports why a package
// does not build. It must not know what the packages are for.
package typecheck

import (
	"cmp"
	"context"
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

const mode = packages.NeedName | packages.NeedFiles | packages.NeedImports |
	packages.NeedTypes | packages.NeedTypesSizes | packages.NeedSyntax | packages.NeedTypesInfo

// Package is a loaded package. Its syntax and types may be incomplete if it has Problems.
type Package struct {
	*packages.Package
	// Problems lists the errors that keep the package from building, those of its dependencies first.
	Problems []string

	// root is the folder of the workspace from which the package was loaded.
	root string
}

// Load type-checks packages of a module from source, and reads their imports from the compiler's export data.
// An error means that the module does not load at all; the errors of a single package are in its Problems.
func Load(ctx context.Context, ws *workspace.Workspace, m *gomod.Module, patterns []string) ([]*Package, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	runner := ws.In(m)
	ctx, endChildren := context.WithCancel(ctx)
	defer endChildren()
	env, err := runner.LoaderEnv(ctx)
	if err != nil {
		return nil, err
	}
	settings := &packages.Config{Context: ctx, Mode: mode, Dir: runner.Dir, Env: env}
	loaded, err := packages.Load(settings, patterns...)
	if err == nil && len(loaded) == 0 {
		// go/packages returns no error for a module whose dependencies do not resolve, so ask go list for it.
		_, err = runner.Go(ctx, append([]string{"list", "-deps"}, patterns...)...)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		notLoaded := report.InFile(m.GoMod()).
			Problemf("the module does not load: %s", gotool.WithoutProgress(err.Error())).
			Next("run go mod download, or go mod tidy, where the module proxy can be reached")
		return nil, cmp.Or(gotool.MachineFault("go", err.Error()), notLoaded)
	}
	var list []*Package
	for _, pkg := range loaded {
		problems := problemsOf(ws, pkg)
		if err := gotool.MachineFault("go", strings.Join(problems, "\n")); err != nil {
			return nil, err
		}
		list = append(list, &Package{Package: pkg, Problems: problems, root: ws.Dir()})
	}
	return list, nil
}

// DropSyntax frees the syntax trees and TypesInfo, and keeps only each file's package clause.
// With many Kinds, the syntax of the generated builders takes much memory.
func (pkg *Package) DropSyntax() {
	pkg.TypesInfo = nil
	for i, file := range pkg.Syntax {
		pkg.Syntax[i] = &ast.File{Package: file.Package, Name: file.Name}
	}
}

func (pkg *Package) Builds() bool { return len(pkg.Problems) == 0 }

// Position returns the file and line of pos, and false if that file is not the project's.
func (pkg *Package) Position(pos token.Pos) (report.Position, bool) {
	at := pkg.Fset.Position(pos)
	rel, err := filepath.Rel(pkg.root, at.Filename)
	name := filepath.ToSlash(rel)
	if err != nil || !filepath.IsLocal(rel) || relpath.HiddenFromGo(name) {
		return report.Position{}, false
	}
	return report.Position{File: name, Line: at.Line}, true
}

func problemsOf(ws *workspace.Workspace, root *packages.Package) []string {
	if !root.IllTyped && len(root.Errors) == 0 {
		return nil
	}
	var problems []string
	for pkg := range packages.Postorder([]*packages.Package{root}) {
		hasTypeError := slices.ContainsFunc(pkg.Errors, func(e packages.Error) bool {
			return e.Kind == packages.TypeError
		})
		for _, e := range pkg.Errors {
			// The compiler's output, which starts with "# package", only repeats the type checker's errors.
			if hasTypeError && strings.HasPrefix(e.Msg, "# ") {
				continue
			}
			const noPosition = "-: "
			problems = append(problems, strings.TrimPrefix(ws.Relative(e.Error()), noPosition))
		}
	}
	if len(problems) == 0 {
		return []string{root.PkgPath + ": a package that it imports does not compile"}
	}
	return problems
}
