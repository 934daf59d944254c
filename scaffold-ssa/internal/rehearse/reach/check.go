package reach

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// checked is the project's packages with their types. File names are relative to the project.
type checked struct {
	listing
	fset  *token.FileSet
	info  *types.Info
	files []checkedFile
	// packages are the project's, by import path.
	packages map[string]*types.Package
	// tags has the tag of each field of the project's structs.
	tags map[*types.Var]string
}

type checkedFile struct {
	*ast.File
	pkg ownPackage
	// isCopied marks a file that the project has not written: a generated one, or one of the ssa helpers.
	isCopied bool
}

func check(list listing) (*checked, error) {
	c := &checked{listing: list, fset: token.NewFileSet(), packages: map[string]*types.Package{}}
	c.info = &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Instances: map[*ast.Ident]types.Instance{},
	}
	for _, pkg := range list.own {
		var syntax []*ast.File
		for _, name := range slices.Sorted(maps.Keys(pkg.files)) {
			const mode = parser.ParseComments | parser.SkipObjectResolution
			file, err := parser.ParseFile(c.fset, name, pkg.files[name], mode)
			if err != nil {
				return nil, err
			}
			syntax = append(syntax, file)
			isCopied := ast.IsGenerated(file) || path.Dir(name) == list.helpersDir
			c.files = append(c.files, checkedFile{file, pkg, isCopied})
		}
		// With a handler, the check goes on after an error. It cannot know the names of C, which is no error here.
		settings := types.Config{Importer: c, FakeImportC: true, Error: func(error) {}}
		checkedPackage, err := settings.Check(pkg.importPath, c.fset, syntax, c.info)
		if err != nil && !slices.ContainsFunc(syntax, usesCgo) {
			return nil, fmt.Errorf("cannot read the manager's source: %w", err)
		}
		c.packages[pkg.importPath] = checkedPackage
	}
	c.tags = map[*types.Var]string{}
	for expr, typed := range c.info.Types {
		if fields, ok := typed.Type.(*types.Struct); ok && is[*ast.StructType](expr) {
			for i := range fields.NumFields() {
				c.tags[fields.Field(i)] = fields.Tag(i)
			}
		}
	}
	return c, nil
}

func usesCgo(file *ast.File) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
}

// Import is for the type checker.
func (c *checked) Import(importPath string) (*types.Package, error) {
	if pkg := cmp.Or(c.packages[importPath], c.libraries.types[importPath]); pkg != nil {
		return pkg, nil
	}
	return nil, fmt.Errorf("go list does not have the package %s", importPath)
}

func (c *checked) isOwn(object types.Object) bool { return c.packages[packageOf(object)] != nil }

// isState reports whether a variable is a field of the project's that is never serialized, such as a reconciler's.
func (c *checked) isState(field *types.Var) bool {
	tag, isOwn := c.tags[field.Origin()]
	return isOwn && !strings.Contains(tag, "json:")
}

// typeOf never returns nil.
func (c *checked) typeOf(expr ast.Expr) types.Type {
	return cmp.Or[types.Type](c.info.TypeOf(expr), types.Typ[types.Invalid])
}

// objectOf returns what a name denotes, with or without a qualifier or type arguments. For other expressions it is nil.
func (c *checked) objectOf(expr ast.Expr) types.Object {
	switch e := ast.Unparen(expr).(type) {
	case *ast.SelectorExpr:
		return c.objectOf(e.Sel)
	case *ast.IndexListExpr:
		return c.objectOf(e.X)
	case *ast.IndexExpr:
		if function, ok := c.objectOf(e.X).(*types.Func); ok {
			return function
		}
	case *ast.Ident:
		switch object := c.info.ObjectOf(e).(type) {
		case *types.Func:
			return object.Origin()
		case *types.Var:
			return object.Origin()
		default:
			return object
		}
	}
	return nil
}

func packageOf(object types.Object) string {
	if object == nil || object.Pkg() == nil {
		return ""
	}
	return object.Pkg().Path()
}

func isGlobal(object types.Object) bool {
	return packageOf(object) != "" && object.Parent() == object.Pkg().Scope()
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

func isContext(t types.Type) bool { return gotypes.Qualified(t) == "context.Context" }

// embeddedBy returns a digest of the files that the go:embed lines of a comment name, or "" if it has none.
func (p ownPackage) embeddedBy(comment *ast.CommentGroup) string {
	var texts []string
	for _, line := range cmp.Or(comment, &ast.CommentGroup{}).List {
		patterns, isEmbed := strings.CutPrefix(line.Text, "//go:embed")
		// A quoted pattern may have spaces, and is taken to name all files.
		isQuoted := strings.ContainsAny(patterns, "\"`")
		for _, name := range slices.Sorted(maps.Keys(p.embedded)) {
			isNamed := func(pattern string) bool { return matchesFileOrFolder(pattern, name) }
			if isEmbed && (isQuoted || slices.ContainsFunc(strings.Fields(patterns), isNamed)) {
				texts = append(texts, name, string(p.embedded[name]))
			}
		}
	}
	if texts == nil {
		return ""
	}
	return report.Digest(texts...)
}

func matchesFileOrFolder(pattern, name string) bool {
	isMatch, _ := path.Match(strings.TrimPrefix(pattern, "all:"), name) // the compiler has checked the pattern
	return isMatch || name != "." && matchesFileOrFolder(pattern, path.Dir(name))
}
