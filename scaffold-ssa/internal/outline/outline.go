// Package outline owns the short form in which a generator reads a project's
// dependencies. The generators type-check all of those from source, which takes
// most of their time, and use only the declarations. It must not know Kubernetes,
// or any other package of this module.
package outline

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
)

// of returns a Go file with nothing between the braces of its function bodies and
// composite literals, as that cannot change the type of anything that the file
// declares. The rest keeps its lines, by which the generators match comments to types.
func of(source []byte) ([]byte, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	offsetOf := files.File(file.Pos()).Offset

	var short []byte
	var done int
	empty := func(leftBrace, rightBrace token.Pos) {
		start, end := offsetOf(leftBrace)+1, offsetOf(rightBrace)
		short = append(short, source[done:start]...)
		lines := bytes.Count(source[start:end], []byte("\n"))
		short = append(short, bytes.Repeat([]byte("\n"), lines)...)
		done = end
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.BlockStmt:
			empty(node.Lbrace, node.Rbrace)
			return false
		case *ast.CompositeLit:
			if !hasLengthOfItsElements(node) {
				empty(node.Lbrace, node.Rbrace)
			}
			return false
		}
		return true
	})
	return append(short, source[done:]...), nil
}

// hasLengthOfItsElements reports whether a literal is written [...]T{a, b}.
func hasLengthOfItsElements(literal *ast.CompositeLit) bool {
	array, ok := literal.Type.(*ast.ArrayType)
	if !ok {
		return false
	}
	_, ok = array.Len.(*ast.Ellipsis)
	return ok
}
