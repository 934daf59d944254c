package rewrite

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// renameUses changes GroupVersion to SchemeGroupVersion in every file that builds with the project's
// own copy of a renamed package. A nested module that requires a published version keeps the old name.
func (plan *planner) renameUses(renamed []*project.PackageSource) {
	for _, f := range plan.project.Sources {
		if !f.Contains(oldName) {
			continue
		}
		var reachable []*project.PackageSource
		for _, pkg := range renamed {
			if f.Module.Sees(pkg.Module) && (f.Dir() == pkg.Dir || f.Contains(pkg.ImportPath)) {
				reachable = append(reachable, pkg)
			}
		}
		if len(reachable) == 0 {
			continue
		}
		for _, offset := range findUses(f, reachable) {
			if !plan.isReplaced(f, offset) {
				plan.replace(f, offset, offset+len(oldName), newName)
			}
		}
	}
}

// findUses returns the offsets of the identifiers in a file that refer to the GroupVersion of one
// of these packages, and that can safely take the new name.
//
// Which variable a name refers to depends only on scopes, so the file is type-checked by itself, with stubs
// for its imports. That works behind any build tag, and in modules whose dependencies are not available.
func findUses(f *gosource.File, renamed []*project.PackageSource) []int {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, f.Path, f.Data, parser.SkipObjectResolution)
	if err != nil {
		return nil // it did not build before
	}
	files := []*ast.File{file}
	isInRenamed := slices.ContainsFunc(renamed, func(pkg *project.PackageSource) bool {
		return pkg.Dir == f.Dir() && pkg.Name == file.Name.Name
	})
	if isInRenamed {
		// Declare the variable in a second file. If this file declares it too, the duplicate does no harm.
		text := fmt.Sprintf("package %s; var %s struct{ Group, Version string }", file.Name.Name, oldName)
		sibling, _ := parser.ParseFile(fset, "", text, 0)
		files = append(files, sibling)
	}

	self := types.NewPackage(f.ImportPath(), file.Name.Name)
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	importer := &stubImporter{renamed: renamed}
	settings := &types.Config{Importer: importer, Error: func(error) {}, FakeImportC: true}
	_ = types.NewChecker(settings, fset, self, info).Files(files) // names from other files are undefined
	variables := importer.variables
	if isInRenamed {
		variables = append(variables, self.Scope().Lookup(oldName))
	}

	var offsets []int
	for ident, object := range info.Uses {
		if slices.Contains(variables, object) && !wouldBeShadowed(self, file, ident) {
			offsets = append(offsets, int(ident.Pos()-file.FileStart))
		}
	}
	slices.Sort(offsets)
	return offsets
}

// wouldBeShadowed reports whether a local variable hides the new name at this place.
func wouldBeShadowed(self *types.Package, file *ast.File, use *ast.Ident) bool {
	scope, other := self.Scope().Innermost(use.Pos()).LookupParent(newName, use.Pos())
	if other == nil || scope == self.Scope() {
		return false
	}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok && selector.Sel == use {
			return false // the x of pkg.x cannot be shadowed
		}
	}
	return true
}

// stubImporter imports a renamed package as just its GroupVersion variable, and any other package as empty.
type stubImporter struct {
	renamed   []*project.PackageSource
	variables []types.Object
	imported  int
}

func (s *stubImporter) Import(importPath string) (*types.Package, error) {
	// The package's real name is unknown, so give it one that cannot clash with any identifier.
	s.imported++
	stub := types.NewPackage(importPath, fmt.Sprintf("unknown·%d", s.imported))
	for _, pkg := range s.renamed {
		if pkg.ImportPath == importPath {
			stub.SetName(pkg.Name)
			variable := types.NewVar(token.NoPos, stub, oldName, types.NewStruct(nil, nil))
			stub.Scope().Insert(variable)
			s.variables = append(s.variables, variable)
		}
	}
	stub.MarkComplete()
	return stub, nil
}
