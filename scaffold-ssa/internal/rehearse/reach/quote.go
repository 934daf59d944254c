package reach

import (
	"fmt"
	"go/ast"
	"strings"
)

// quote returns the start of a node's source, with its line.
func (b *build) quote(node ast.Node) string {
	const maxLength = 100
	text := []rune(strings.Join(strings.Fields(b.sourceOf(node)), " "))
	if len(text) > maxLength {
		text = append(text[:maxLength], '…')
	}
	return fmt.Sprintf("`%s` (%s)", string(text), b.where(node))
}

func (b *build) where(node ast.Node) string {
	if b.isOld {
		return b.position(node.Pos()).String() + " of the old build"
	}
	return b.position(node.Pos()).String()
}

func (s *Source) sourceOf(node ast.Node) string {
	file := s.fset.File(node.Pos())
	for _, pkg := range s.own {
		if data, ok := pkg.files[file.Name()]; ok {
			return string(data[file.Offset(node.Pos()):file.Offset(node.End())])
		}
	}
	return ""
}
