package migrate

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

// renameUses follows the rename in every file that sees the project's own copy
// of a package. A nested module that requires a published version keeps the old name.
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

// findUses returns the offsets of the identifiers in a file that denote the
// GroupVersion of one of these packages, and that can take the new name.
//
// Which variable a name denotes depends on scopes alone, so the type checker
// sees the file by itself, with stand-ins for the packages. That works the same
// behind any build tag, and in modules whose dependencies are not at hand.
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
		// Where the file has the declaration itself, this one is a harmless duplicate.
		text := fmt.Sprintf("package %s; var %s struct{ Group, Version string }", file.Name.Name, oldName)
		sibling, _ := parser.ParseFile(fset, "", text, 0)
		files = append(files, sibling)
	}

	self := types.NewPackage(f.ImportPath(), file.Name.Name)
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	importer := &standIns{renamed: renamed}
	settings := &types.Config{Importer: importer, Error: func(error) {}, FakeImportC: true}
	_ = types.NewChecker(settings, fset, self, info).Files(files) // all that other files declare is undefined
	variables := importer.variables
	if isInRenamed {
		variables = append(variables, self.Scope().Lookup(oldName))
	}

	var offsets []int
	for ident, object := range info.Uses {
		if slices.Contains(variables, object) && !wouldBeCaptured(self, file, ident) {
			offsets = append(offsets, int(ident.Pos()-file.FileStart))
		}
	}
	slices.Sort(offsets)
	return offsets
}

// wouldBeCaptured reports whether the new name would denote a local variable at this place.
func wouldBeCaptured(self *types.Package, file *ast.File, use *ast.Ident) bool {
	scope, other := self.Scope().Innermost(use.Pos()).LookupParent(newName, use.Pos())
	if other == nil || scope == self.Scope() {
		return false
	}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok && selector.Sel == use {
			return false // no scope is searched for the x of pkg.x
		}
	}
	return true
}

// standIns imports the renamed packages as just their one variable, and others as empty.
type standIns struct {
	renamed   []*project.PackageSource
	variables []types.Object
	imported  int
}

func (s *standIns) Import(importPath string) (*types.Package, error) {
	// The real name is not known, and this one can clash with none.
	s.imported++
	standIn := types.NewPackage(importPath, fmt.Sprintf("unknown·%d", s.imported))
	for _, pkg := range s.renamed {
		if pkg.ImportPath == importPath {
			standIn.SetName(pkg.Name)
			variable := types.NewVar(token.NoPos, standIn, oldName, types.NewStruct(nil, nil))
			standIn.Scope().Insert(variable)
			s.variables = append(s.variables, variable)
		}
	}
	standIn.MarkComplete()
	return standIn, nil
}
