package upstream

import (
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
		return nil, unrecognised(path, "valid Go, but %v", err)
	}
	return &source{path: path, text: text, file: file, tree: t}, nil
}

func (s *source) offset(pos token.Pos) int { return int(pos - s.file.FileStart) }

func (s *source) replace(start, end int, text string) {
	s.edits = append(s.edits, udiff.Edit{Start: start, End: end, New: text})
}

func (s *source) insert(pos token.Pos, text string) { s.replace(s.offset(pos), s.offset(pos), text) }

func (s *source) replaceNode(n ast.Node, text string) {
	s.replace(s.offset(n.Pos()), s.offset(n.End()), text)
}

// save applies the planned edits to the tree.
func (s *source) save() error {
	if len(s.edits) == 0 {
		return nil
	}
	text, err := udiff.Apply(s.text, s.edits)
	if err != nil {
		return unrecognised(s.path, "separate places for the edits, but %v", err)
	}
	return s.tree.write(s.path, text)
}

// licence returns the header that a new file beside this one should carry.
func (s *source) licence() string {
	if c := s.file.Comments; len(c) > 0 && c[0] != s.file.Doc && c[0].End() < s.file.Package {
		return s.text[:s.offset(c[0].End())] + "\n\n"
	}
	return ""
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

// findOne is find for a place that must be unambiguous.
func findOne[N ast.Node](s *source, what string, match func(N) bool) (N, error) {
	found := find(s.file, match)
	if len(found) != 1 {
		var none N
		return none, unrecognised(s.path, "one %s, found %d", what, len(found))
	}
	return found[0], nil
}

// is reports whether e is written as code, give or take spacing.
func is(e ast.Expr, code string) bool { return e != nil && types.ExprString(e) == code }

// literalOf matches a composite literal of the named type.
func literalOf(typ string) func(*ast.CompositeLit) bool {
	return func(lit *ast.CompositeLit) bool { return is(lit.Type, typ) }
}

// stringValue returns the value of a string literal, or "" for anything else.
func stringValue(e ast.Expr) string {
	if lit, ok := e.(*ast.BasicLit); ok && lit.Kind == token.STRING {
		if value, err := strconv.Unquote(lit.Value); err == nil {
			return value
		}
	}
	return ""
}

// value finds the declaration of a constant or variable.
func (s *source) value(name string) (*ast.ValueSpec, error) {
	return findOne(s, "declaration of "+name, func(spec *ast.ValueSpec) bool {
		return len(spec.Names) == 1 && len(spec.Values) == 1 && spec.Names[0].Name == name
	})
}

// hasString reports whether a string literal of the file contains part.
func (s *source) hasString(part string) bool {
	return len(find(s.file, func(lit *ast.BasicLit) bool { return strings.Contains(stringValue(lit), part) })) > 0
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

// needFields checks for the fields of a struct that added code relies on.
func (s *source) needFields(name string, fields ...string) error {
	typ, err := s.structType(name)
	if err != nil {
		return err
	}
	for _, field := range fields {
		if !slices.ContainsFunc(typ.Fields.List, func(f *ast.Field) bool {
			return slices.ContainsFunc(f.Names, func(id *ast.Ident) bool { return id.Name == field })
		}) {
			return unrecognised(s.path, "a field %s in %s", field, name)
		}
	}
	return nil
}
