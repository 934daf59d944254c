//go:build go1.23

package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// loader reads type declarations from source. It compiles nothing, since a new
// Kind does not compile before controller-gen has written its DeepCopy methods.
type loader struct {
	runner                         // runs in the module of the requested packages
	requested   []*source          // the packages that newLoader was asked for
	packages    map[string]*source // those and their dependencies, by import path
	fileSet     *token.FileSet
	docs        map[token.Pos]comment // the comments of types and fields, by the position of their names
	builderDirs map[string]string     // the folders of existing builders, by import path
	problems    []error
}

// source is a package as go list describes it, and what has been read of it.
type source struct {
	ImportPath, Name, Dir string
	GoFiles, CgoFiles     []string
	Standard, DepOnly     bool
	Module                *module
	Error                 *struct{ Pos, Err string }

	types    *types.Package
	comments comment // all comments in the package; read only for a requested one
}

type module struct {
	Path, Version, Dir string
	Replace            *module
}

// newLoader lists the packages in dirs, which are all in one module, and their dependencies. It parses nothing yet.
func newLoader(ctx context.Context, dirs []string) (*loader, error) {
	l := &loader{
		runner:      runner{dir: dirs[0]},
		packages:    map[string]*source{},
		fileSet:     token.NewFileSet(),
		docs:        map[token.Pos]comment{},
		builderDirs: map[string]string{},
	}
	for !isModule(l.dir) && l.dir != "." {
		l.dir = filepath.Dir(l.dir)
	}
	// The go command refuses a module that lies below a go.work and is not in it.
	modules, err := l.run(ctx, "go", "list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		return nil, err
	}
	if !slices.Contains(strings.Split(string(modules), "\n"), absolute(l.dir)) {
		l.env = []string{"GOWORK=off"}
	}

	args := []string{"list", "-e", "-deps", "-json=ImportPath,Name,Dir,GoFiles,CgoFiles,Standard,DepOnly,Module,Error"}
	for _, dir := range dirs {
		args = append(args, absolute(dir))
	}
	listed, err := l.run(ctx, "go", args...)
	for decoder := json.NewDecoder(bytes.NewReader(listed)); err == nil && decoder.More(); {
		pkg := &source{}
		err = decoder.Decode(pkg)
		l.packages[pkg.ImportPath] = pkg
		isExcluded := pkg.Error != nil && strings.HasPrefix(pkg.Error.Err, "build constraints exclude")
		if !pkg.DepOnly && !isExcluded {
			l.requested = append(l.requested, pkg)
		}
	}
	return l, err
}

func (l *loader) problemf(format string, args ...any) {
	l.problems = append(l.problems, fmt.Errorf(format, args...))
}

func (l *loader) err() error { return errors.Join(l.problems...) }

func (l *loader) position(at token.Pos) string {
	position := l.fileSet.Position(at)
	return fmt.Sprintf("%s:%d", position.Filename, position.Line)
}

// check type-checks a package's declarations. To save time, it reads only the imports that its types refer to.
func (l *loader) check(pkg *source) {
	if pkg.types != nil {
		return
	}
	if pkg.Error != nil {
		l.problemf("%s", strings.TrimPrefix(pkg.Error.Pos+": "+pkg.Error.Err, ": "))
	}
	var parsed []*ast.File
	needed := map[string]bool{}
	for _, name := range slices.Concat(pkg.GoFiles, pkg.CgoFiles) {
		if name == "generated.pb.go" && strings.HasPrefix(pkg.ImportPath, "k8s.io/api") {
			continue // it is large, and has only methods for protobuf
		}
		name = relative(filepath.Join(pkg.Dir, name))
		file, err := parser.ParseFile(l.fileSet, name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			l.problemf("%w", err)
			continue
		}
		for _, group := range file.Comments {
			if !pkg.DepOnly {
				pkg.comments = append(pkg.comments, linesOf(group)...)
			}
		}
		l.index(file, needed)
		parsed = append(parsed, file)
	}

	if pkg.Standard {
		delete(needed, "runtime") // it is large too, and os needs it only for unexported fields
	}

	pkg.types = types.NewPackage(pkg.ImportPath, pkg.Name)
	// Type errors are ignored here. One that leaves a field without a type is reported where that field is used.
	config := &types.Config{IgnoreFuncBodies: true, Error: func(error) {}, Importer: importer{l, needed}}
	_ = types.NewChecker(config, l.fileSet, pkg.types, nil).Files(parsed)
}

// importer type-checks the imports that a package's types need, and refuses the others.
type importer struct {
	*loader
	needed map[string]bool
}

func (i importer) Import(importPath string) (*types.Package, error) {
	if !i.needed[importPath] {
		return nil, errors.ErrUnsupported
	}
	i.check(i.packages[importPath])
	return i.packages[importPath].types, nil
}

// index records a file's comments on types and fields, and the imports that its types need.
func (l *loader) index(file *ast.File, needed map[string]bool) {
	qualifiers := map[string]bool{".": true}
	visit := func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.InterfaceType, *ast.FuncType:
			return false
		case *ast.SelectorExpr:
			qualifiers[types.ExprString(node.X)] = true
		case *ast.Field:
			// Record every position, since the name of an embedded field lies somewhere inside its type.
			for inner := range ast.Preorder(node) {
				l.docs[inner.Pos()] = linesOf(node.Doc)
			}
		}
		return true
	}
	end := file.Name.End()
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.TYPE {
			ast.Inspect(decl, visit)
			l.indexTypes(file, decl, end)
		}
		end = decl.End()
	}
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		imported := l.packages[importPath]
		if imported == nil {
			continue
		}
		name := cmp.Or(imported.Name, filepath.Base(importPath)) // a missing package has no name
		if spec.Name != nil {
			name = spec.Name.Name
		}
		needed[importPath] = needed[importPath] || qualifiers[name]
	}
}

// indexTypes records each type's doc comment and the comment block above that, since generators read markers in both.
func (l *loader) indexTypes(file *ast.File, decl *ast.GenDecl, previousEnd token.Pos) {
	for _, spec := range decl.Specs {
		spec := spec.(*ast.TypeSpec)
		var detached, doc comment
		for _, group := range file.Comments {
			switch {
			case group == spec.Doc || (group == decl.Doc && len(decl.Specs) == 1):
				doc = append(doc, linesOf(group)...)
			case group.Pos() > previousEnd+1 && group.End() < spec.Pos():
				detached = linesOf(group)
			}
		}
		l.docs[spec.Name.Pos()] = append(detached, doc...)
		previousEnd = spec.End()
	}
}
