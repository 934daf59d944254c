package rewrite

import (
	"bytes"
	"go/ast"
	"go/types"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// Imports are edited as text. astutil.AddImport works on the syntax tree, and printing that would
// reformat the whole file, while the user should have to review only what had to change.

// newImports holds, for each file, the names of the imports to add, by import path.
type newImports map[*gosource.File]map[string]string

// nameOf returns the name by which a file refers to a package. A missing import is added under the given name.
func (imports newImports) nameOf(f *gosource.File, importPath, name string) string {
	if spec := importOf(f, importPath); spec != nil {
		return importName(spec)
	}
	if imports[f] == nil {
		imports[f] = map[string]string{}
	}
	imports[f][importPath] = name
	return name
}

func (plan *planner) addImports(imports newImports) {
	for f, names := range imports {
		for _, importPath := range slices.Sorted(maps.Keys(names)) {
			plan.addImport(f, importPath, names[importPath])
		}
	}
}

// addImport inserts an import in sorted order among the k8s.io imports of a block, or else as a new declaration.
func (plan *planner) addImport(f *gosource.File, importPath, name string) {
	quoted := strconv.Quote(importPath)
	text := quoted
	if name != path.Base(importPath) {
		text = name + " " + quoted
	}
	const nowhere = -1
	at := nowhere
	for _, spec := range f.AST().Imports {
		start, end := f.Line(f.Offset(spec.Pos()))
		standsAlone := bytes.HasPrefix(f.Data[start:end], []byte("import"))
		if standsAlone || !strings.HasPrefix(spec.Path.Value, `"k8s.io/`) {
			continue
		}
		if spec.Path.Value < quoted {
			at = end
		} else if at == nowhere {
			at = start
		}
	}
	if at != nowhere {
		plan.insert(f, at, "\t"+text+"\n")
		return
	}
	_, afterClause := f.Line(f.Offset(f.AST().Package))
	plan.insert(f, afterClause, "\nimport "+text+"\n")
}

// removeImportUsedOnce removes an import whose only use the plan replaces.
func (plan *planner) removeImportUsedOnce(f *gosource.File, importPath string) {
	spec := importOf(f, importPath)
	if spec == nil {
		return
	}
	uses := 0
	for node := range ast.Preorder(f.AST()) {
		if selector, ok := node.(*ast.SelectorExpr); ok && types.ExprString(selector.X) == importName(spec) {
			uses++
		}
	}
	if uses == 1 {
		start, end := f.Line(f.Offset(spec.Pos()))
		plan.remove(f, start, end)
	}
}

func importOf(f *gosource.File, importPath string) *ast.ImportSpec {
	for _, spec := range f.AST().Imports {
		if spec.Path.Value == strconv.Quote(importPath) {
			return spec
		}
	}
	return nil
}

// importName returns the name that an import declares. It assumes that the package is named after its folder.
func importName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	return path.Base(strings.Trim(spec.Path.Value, `"`))
}

// moveImports updates the project's imports. newPaths maps the old import paths of builders to their new ones.
func (plan *planner) moveImports(newPaths map[string]string) {
	if len(newPaths) == 0 {
		return
	}
	for _, f := range plan.project.Sources {
		isRegenerated := relpath.WithinAny(f.Path, plan.project.Makefile.OutputDirs())
		if isRegenerated {
			continue
		}
		for _, spec := range f.AST().Imports {
			importPath, _ := strconv.Unquote(spec.Path.Value) // a malformed path matches nothing
			if moved := newPaths[importPath]; moved != "" {
				plan.replaceNode(f, spec.Path, strconv.Quote(moved))
			}
		}
	}
}
