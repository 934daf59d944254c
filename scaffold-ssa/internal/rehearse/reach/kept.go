package reach

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
)

// One statement may be a literal of a hundred lines. This file finds the parts of a changed step that are as they were.

// keptParts returns a test for the parts of a changed step that the other build's has too. In a long literal, only the
// elements that differ have to be seen.
func (c *Change) keptParts(b *build, st *step) func(ast.Node) bool {
	twin := c.twins[st]
	if twin == nil {
		return func(ast.Node) bool { return false }
	}
	isPart := func(node ast.Node) bool {
		return is[*ast.KeyValueExpr](node) || is[*ast.CallExpr](node) || is[*ast.CompositeLit](node)
	}
	kept := map[string]bool{}
	for node := range twin.nodes {
		if isPart(node) {
			kept[c.renamed.Replace(c.other(b).textOf(node))] = true
		}
	}
	return func(node ast.Node) bool {
		// If the whole value is the same, it now goes somewhere else.
		isWhole := len(st.calls) > 0 && node == st.calls[0].CallExpr
		return isPart(node) && !isWhole && kept[c.renamed.Replace(b.textOf(node))]
	}
}

// isKeptField reports whether a field of a composite literal is the same in a changed step's twin.
func (c *Change) isKeptField(b *build, st *step, field value) bool {
	if c.twins[st] == nil {
		return false
	}
	other, literal := c.other(b), field.expr
	// Both steps must put the literal into the same place.
	before, _, _ := strings.Cut(c.text(st), "*ast.CompositeLit")
	if otherBefore, _, _ := strings.Cut(c.text(c.twins[st]), "*ast.CompositeLit"); before != otherBefore {
		return false
	}
	for node := range c.twins[st].nodes {
		if twin, ok := node.(*ast.CompositeLit); ok && other.typeOf(twin).String() == b.typeOf(literal).String() {
			otherText := other.textOfField(value{expr: twin, path: field.path})
			return c.renamed.Replace(b.textOfField(field)) == c.renamed.Replace(otherText)
		}
	}
	return false
}

func (s *Source) textOfField(v value) string {
	literal, ok := s.base(v).expr.(*ast.CompositeLit)
	if !ok || v.path == "" {
		return s.textOf(v.expr)
	}
	text := "{"
	for _, element := range s.elements(literal, v.path) {
		text += s.textOfField(element) + ","
	}
	return text + "}"
}

// keptTests returns a test for the parts of a step's conditions that the other build has in the same sense.
func (c *Change) keptTests(b *build, st *step) func(ast.Node) bool {
	var others []string
	if twin := c.twins[st]; twin != nil {
		for _, condition := range conditionsIn(twin) {
			for _, test := range manager.Tests(condition) {
				others = append(others, c.renamed.Replace(c.other(b).textOfTest(test, condition)))
			}
		}
	}
	isKept := map[ast.Node]bool{}
	for _, condition := range conditionsIn(st) {
		for _, test := range manager.Tests(condition) {
			isKept[test] = slices.Contains(others, c.renamed.Replace(b.textOfTest(test, condition)))
		}
	}
	return func(node ast.Node) bool { return isKept[node] }
}

// textOfTest returns the text of a test, with the negations and the mix of operators above it in its condition.
func (s *Source) textOfTest(test, condition ast.Expr) string {
	text := s.textOf(test)
	for node := range ast.Preorder(condition) {
		if node.Pos() > test.Pos() || node.End() < test.End() {
			continue
		}
		if e, ok := node.(*ast.UnaryExpr); ok && e.Op == token.NOT {
			text += "!"
		} else if e, ok := node.(*ast.BinaryExpr); ok && e.Op == token.LOR && text[len(text)-1] != '|' {
			text += "|"
		}
	}
	return text
}
