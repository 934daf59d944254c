package migrate

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// renameUses follows the rename in every file that sees the project's own copy
// of a package. A nested module that requires a published version keeps the old name.
func (plan *Plan) renameUses(p *project.Project, renamed []*project.Package) {
	for _, s := range p.Sources {
		visible := slices.DeleteFunc(slices.Clone(renamed), func(pkg *project.Package) bool {
			return !s.Module.Sees(pkg.Module) || s.Dir() != pkg.Dir && !s.Contains(pkg.ImportPath)
		})
		if len(visible) == 0 || !s.Contains(oldName) {
			continue
		}
		for _, offset := range resolveUses(s, visible) {
			if !plan.covered(s, offset) {
				plan.replace(s, offset, offset+len(oldName), newName)
			}
		}
	}
}

// resolveUses finds the identifiers in a file that denote the GroupVersion of
// one of these packages.
//
// Which variable a name denotes depends on scopes alone, so the type checker
// sees the file by itself, with stand-ins for the packages. That works the same
// behind any build tag, and in modules whose dependencies are not at hand.
func resolveUses(s *project.Source, packages []*project.Package) (offsets []int) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, s.Path, s.Data, parser.SkipObjectResolution)
	if err != nil {
		return nil // it did not build before
	}
	self := types.NewPackage(s.ImportPath(), file.Name.Name)
	files := []*ast.File{file}
	inside := slices.ContainsFunc(packages, func(pkg *project.Package) bool { return pkg.Dir == s.Dir() && pkg.Name == file.Name.Name })
	if inside {
		// Where the file has the declaration itself, this one is a harmless duplicate.
		sibling, _ := parser.ParseFile(fset, "", fmt.Sprintf("package %s; var %s struct{ Group, Version string }", file.Name.Name, oldName), 0)
		files = append(files, sibling)
	}

	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	importer := &standIns{packages: packages}
	config := &types.Config{Importer: importer, Error: func(error) {}, FakeImportC: true}
	_ = types.NewChecker(config, fset, self, info).Files(files) // all that other files declare is undefined
	targets := importer.targets
	if inside {
		targets = append(targets, self.Scope().Lookup(oldName))
	}

	for id, object := range info.Uses {
		if !slices.Contains(targets, object) {
			continue
		}
		// A local variable with the new name would capture the use; it keeps the old one.
		if _, local := self.Scope().Innermost(id.Pos()).LookupParent(newName, id.Pos()); local != nil && isLocal(local) && !isSelected(file, id) {
			continue
		}
		offsets = append(offsets, int(id.Pos()-file.FileStart))
	}
	slices.Sort(offsets)
	return offsets
}

func isLocal(object types.Object) bool { return object.Parent() != object.Pkg().Scope() }

func isSelected(file *ast.File, id *ast.Ident) bool {
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok && selector.Sel == id {
			return true
		}
	}
	return false
}

// standIns imports the API packages as just their one variable, and others as empty.
type standIns struct {
	packages []*project.Package
	targets  []types.Object
	count    int
}

func (i *standIns) Import(importPath string) (*types.Package, error) {
	i.count++
	stand := types.NewPackage(importPath, fmt.Sprintf("unknown·%d", i.count))
	for _, pkg := range i.packages {
		if pkg.ImportPath == importPath {
			stand.SetName(pkg.Name)
			target := types.NewVar(token.NoPos, stand, oldName, types.NewStruct(nil, nil))
			stand.Scope().Insert(target)
			i.targets = append(i.targets, target)
		}
	}
	stand.MarkComplete()
	return stand, nil
}
