// Package outline owns the short form in which a generator reads a project's
// dependencies. The generators type-check all of those from source, which takes most
// of their time. They use only the types, and pass over type errors. It must not know Kubernetes.
package outline

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
)

// placeholder stands where declarations were, or the markers above them would go to the next type.
const placeholder = "const _ = 0"

// of returns a Go file with only its types and constants, and the signatures of the methods by which
// a type writes its own JSON. These keep their lines, by which the generators match comments to types.
// A file with none of these has no outline.
func of(source []byte) ([]byte, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	decls := slices.DeleteFunc(file.Decls, isImport) // imports stay as they are
	if !slices.ContainsFunc(decls, isKept) {
		return nil, nil
	}
	offsetOf := files.File(file.Pos()).Offset

	var short []byte
	var done int
	replace := func(from, to token.Pos, text string) {
		start, end := offsetOf(from), offsetOf(to)
		short = append(short, source[done:start]...)
		short = append(short, bytes.Repeat([]byte("\n"), bytes.Count(source[start:end], []byte("\n")))...)
		short = append(short, text...)
		done = end
	}
	// Declarations that follow each other go as one, with the comments between them.
	var dropped []ast.Decl
	endDropped := func() {
		if len(dropped) > 0 {
			replace(dropped[0].Pos(), dropped[len(dropped)-1].End(), placeholder)
		}
		dropped = nil
	}
	for _, decl := range decls {
		if !isKept(decl) {
			dropped = append(dropped, decl)
			continue
		}
		endDropped()
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
			replace(fn.Body.Pos(), fn.Body.End(), "")
		}
	}
	endDropped()
	return append(short, source[done:]...), nil
}

func isImport(decl ast.Decl) bool {
	general, ok := decl.(*ast.GenDecl)
	return ok && general.Tok == token.IMPORT
}

func isKept(decl ast.Decl) bool {
	switch decl := decl.(type) {
	case *ast.GenDecl:
		return decl.Tok != token.VAR || slices.ContainsFunc(decl.Specs, isArray)
	case *ast.FuncDecl:
		return isMarshaler(decl)
	}
	return false
}

// isArray tells a variable whose length is a constant, which a type may use.
func isArray(spec ast.Spec) bool {
	variable := spec.(*ast.ValueSpec)
	types := []ast.Expr{variable.Type}
	for _, value := range variable.Values {
		if literal, ok := value.(*ast.CompositeLit); ok {
			types = append(types, literal.Type)
		}
	}
	return slices.ContainsFunc(types, func(t ast.Expr) bool {
		array, ok := t.(*ast.ArrayType)
		return ok && array.Len != nil
	})
}

func isMarshaler(fn *ast.FuncDecl) bool {
	return fn.Recv != nil && (fn.Name.Name == "MarshalJSON" || fn.Name.Name == "MarshalText")
}

// usedImports lists the import paths that a file's declarations refer to. nameOf gives the name of a package.
func usedImports(name string, nameOf func(importPath string) string) ([]string, error) {
	file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	qualifiers := map[string]bool{".": true}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if qualifier, ok := selector.X.(*ast.Ident); ok {
				qualifiers[qualifier.Name] = true
			}
		}
	}
	var used []string
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // the file has parsed
		localName := nameOf(importPath)
		if spec.Name != nil {
			localName = spec.Name.Name
		}
		if qualifiers[localName] {
			used = append(used, importPath)
		}
	}
	return used, nil
}
