package upstream

import (
	"go/ast"
	"go/parser"
	"go/token"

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

// span returns the offsets at which n starts and ends.
func (s *source) span(n ast.Node) (start, end int) { return s.offset(n.Pos()), s.offset(n.End()) }

// replace plans an edit. Offsets always refer to the text as it was parsed, whatever edits are planned already.
func (s *source) replace(start, end int, text string) {
	s.edits = append(s.edits, udiff.Edit{Start: start, End: end, New: text})
}

func (s *source) insert(pos token.Pos, text string) { s.replace(s.offset(pos), s.offset(pos), text) }

func (s *source) replaceNode(n ast.Node, text string) {
	start, end := s.span(n)
	s.replace(start, end, text)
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
