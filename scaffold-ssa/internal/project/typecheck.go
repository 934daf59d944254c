package project

import (
	"context"
	"errors"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/typecheck"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// Types holds the type-checked API packages, by import path.
type Types map[string]*typecheck.Package

// TypeCheck loads the API packages. It fails if one does not compile, or has a type that the generators cannot handle.
func TypeCheck(ctx context.Context, ws *workspace.Workspace, tree *Tree) (Types, error) {
	modules := tree.APIModules()
	perModule := make([][]*typecheck.Package, len(modules))
	var group errgroup.Group
	for i, m := range modules {
		group.Go(func() (err error) {
			perModule[i], err = typecheck.Load(ctx, ws, m, tree.APIIn(m))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	all := Types{}
	for _, pkg := range slices.Concat(perModule...) {
		all[pkg.PkgPath] = pkg
	}

	var errs []error
	for _, source := range tree.API {
		loaded := all[source.ImportPath]
		if loaded == nil {
			return nil, source.doesNotCompile("go list does not know " + source.ImportPath)
		}
		if !loaded.Builds() {
			return nil, source.doesNotCompile(loaded.Problems...)
		}
		errs = append(errs, validateTypes(source, loaded))
	}
	return all, errors.Join(errs...)
}

// objectTypes yields the declaration and the Go type of each possible Kind. An alias cannot be a Kind.
func (pkg *PackageSource) objectTypes(loaded *typecheck.Package) iter.Seq2[*gosource.TypeDecl, *types.Named] {
	return func(yield func(*gosource.TypeDecl, *types.Named) bool) {
		for _, decl := range pkg.objects {
			named, ok := loaded.Types.Scope().Lookup(decl.Name()).Type().(*types.Named)
			if ok && !yield(decl, named) {
				return
			}
		}
	}
}
