package upstream

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// A source is one parsed Go file of a tree and the edits planned for it.
type source struct {
	path string
	text string
	file *ast.File

	tree  *tree
	edits []udiff.Edit
}

func (t *tree) parse(path string) (*source, error) {
	text, err := t.read(path)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, unrecognised(path, "valid Go, but "+err.Error())
	}
	return &source{path: path, text: text, file: file, tree: t}, nil
}

func (s *source) offset(pos token.Pos) int { return int(pos - s.file.FileStart) }

// replace plans an edit. Offsets always refer to the text as it was parsed, whatever edits are planned already.
func (s *source) replace(start, end int, text string) {
	s.edits = append(s.edits, udiff.Edit{Start: start, End: end, New: text})
}

func (s *source) insert(pos token.Pos, text string) { s.replace(s.offset(pos), s.offset(pos), text) }

func (s *source) replaceNode(n ast.Node, text string) {
	s.replace(s.offset(n.Pos()), s.offset(n.End()), text)
}

func (s *source) edited() bool { return len(s.edits) > 0 }

// save applies the planned edits to the tree.
func (s *source) save() error {
	if !s.edited() {
		return nil
	}
	text, err := udiff.Apply(s.text, s.edits)
	if err != nil {
		return unrecognised(s.path, "separate places for the edits, but "+err.Error())
	}
	return s.tree.write(s.path, text)
}

// licence returns the header that a new file beside this one should carry: the
// first comment, if that is above the package clause and is not the package comment.
func (s *source) licence() string {
	if len(s.file.Comments) == 0 {
		return ""
	}
	first := s.file.Comments[0]
	if first == s.file.Doc || first.End() >= s.file.Package {
		return ""
	}
	return s.text[:s.offset(first.End())] + "\n\n"
}

// findAll returns the nodes of type N in and below root.
func findAll[N ast.Node](root ast.Node) []N {
	return find(root, func(N) bool { return true })
}

// find returns the nodes of type N in and below root that match.
func find[N ast.Node](root ast.Node, match func(N) bool) []N {
	var found []N
	for node := range ast.Preorder(root) {
		if n, ok := node.(N); ok && match(n) {
			found = append(found, n)
		}
	}
	return found
}

// findOne returns the only matching node in a file. what describes the node for the error if there is not exactly one.
func findOne[N ast.Node](s *source, what string, match func(N) bool) (N, error) {
	found := find(s.file, match)
	if len(found) != 1 {
		var none N
		return none, unrecognised(s.path, fmt.Sprintf("one %s, found %d", what, len(found)))
	}
	return found[0], nil
}

// contains reports whether a node in or below root matches.
func contains[N ast.Node](root ast.Node, match func(N) bool) bool { return len(find(root, match)) > 0 }

// writtenAs reports whether e is written as code, ignoring spacing.
func writtenAs(e ast.Expr, code string) bool { return e != nil && types.ExprString(e) == code }

// selects reports whether e has the form x.name, for any x.
func selects(e ast.Expr, name string) bool {
	selector, ok := e.(*ast.SelectorExpr)
	return ok && selector.Sel.Name == name
}

// callOfMethod matches a call of the named method.
func callOfMethod(name string) func(*ast.CallExpr) bool {
	return func(call *ast.CallExpr) bool { return selects(call.Fun, name) }
}

// literalOf matches a composite literal of the named type.
func literalOf(typ string) func(*ast.CompositeLit) bool {
	return func(lit *ast.CompositeLit) bool { return writtenAs(lit.Type, typ) }
}

// stringValue returns the value of a string literal, or "" for anything else.
func stringValue(e ast.Expr) string {
	lit, ok := e.(*ast.BasicLit)
	if !ok || lit.Kind != token.STRING {
		return ""
	}
	value, _ := strconv.Unquote(lit.Value) // the parser has validated it
	return value
}

// valueSpec finds the declaration of a constant or variable.
func (s *source) valueSpec(name string) (*ast.ValueSpec, error) {
	return findOne(s, "declaration of "+name, func(spec *ast.ValueSpec) bool {
		return len(spec.Names) == 1 && len(spec.Values) == 1 && spec.Names[0].Name == name
	})
}

// hasString reports whether a string literal of the file contains part.
func (s *source) hasString(part string) bool {
	return contains(s.file, func(lit *ast.BasicLit) bool { return strings.Contains(stringValue(lit), part) })
}

// structType finds the declaration of a struct.
func (s *source) structType(name string) (*ast.StructType, error) {
	spec, err := findOne(s, "struct "+name, func(spec *ast.TypeSpec) bool {
		_, ok := spec.Type.(*ast.StructType)
		return ok && spec.Name.Name == name
	})
	if err != nil {
		return nil, err
	}
	return spec.Type.(*ast.StructType), nil
}

// needFields checks that a struct has the fields which the added code uses.
func (s *source) needFields(structName string, needed ...string) error {
	typ, err := s.structType(structName)
	if err != nil {
		return err
	}
	var declared []string
	for _, field := range typ.Fields.List {
		for _, name := range field.Names {
			declared = append(declared, name.Name)
		}
	}
	for _, name := range needed {
		if !slices.Contains(declared, name) {
			return unrecognised(s.path, "a field "+name+" in "+structName)
		}
	}
	return nil
}
