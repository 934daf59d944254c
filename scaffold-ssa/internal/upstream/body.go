package upstream

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"
	"text/template/parse"
)

// A body is the text/template that a Kubebuilder template file scaffolds from.
//
// Its text is the Go source of the constant, after the opening quote. A template
// that holds a backtick is several literals joined by "+"; to the template parser
// the joins are plain text, so its offsets differ from the file's only by start.
type body struct {
	*source
	start    int
	template string
	root     *parse.ListNode
}

// A match is a place in a body: the whole of it, then its groups.
type match struct {
	start, end int
	groups     []string
}

// body finds the constant that the file assigns to TemplateBody.
func (t *tree) body(path string) (*body, error) {
	s, err := t.parse(path)
	if err != nil {
		return nil, err
	}
	assign, err := findOne(s, "assignment to TemplateBody", func(a *ast.AssignStmt) bool {
		field, ok := a.Lhs[0].(*ast.SelectorExpr)
		return ok && field.Sel.Name == "TemplateBody"
	})
	if err != nil {
		return nil, err
	}
	name, ok := assign.Rhs[0].(*ast.Ident)
	if !ok {
		return nil, unrecognised(path, "TemplateBody to be set to a named constant")
	}
	spec, err := s.value(name.Name)
	if err != nil {
		return nil, err
	}
	start, end := s.offset(spec.Values[0].Pos()), s.offset(spec.Values[0].End())
	text, raw := strings.CutPrefix(s.text[start:end], "`")
	if !raw {
		return nil, unrecognised(path, "%s to be a raw string", name.Name)
	}
	b := &body{source: s, start: start + len("`"), template: text}
	parsed := parse.New(name.Name)
	parsed.Mode = parse.SkipFuncCheck
	if _, err := parsed.Parse(b.template, "", "", map[string]*parse.Tree{}); err != nil {
		return nil, unrecognised(path, "a valid template, but %v", err)
	}
	b.root = parsed.Root
	return b, nil
}

// all returns the matches of a pattern in which ^ and $ bound a line.
func (b *body) all(pattern string) []match {
	re := regexp.MustCompile("(?m)" + pattern)
	groups := re.FindAllStringSubmatch(b.template, -1)
	var matches []match
	for i, at := range re.FindAllStringIndex(b.template, -1) {
		matches = append(matches, match{start: b.start + at[0], end: b.start + at[1], groups: groups[i]})
	}
	return matches
}

// one returns the only match, which every project must get.
func (b *body) one(what, pattern string) (match, error) {
	matches := b.all(pattern)
	if len(matches) != 1 {
		return match{}, unrecognised(b.path, "one %s in the template, found %d", what, len(matches))
	}
	if !b.unconditional(matches[0]) {
		return match{}, unrecognised(b.path, "the %s to be outside any template condition", what)
	}
	return matches[0], nil
}

// unconditional reports whether m starts in text that is outside every if, range and with.
func (b *body) unconditional(m match) bool {
	return slices.ContainsFunc(b.root.Nodes, func(n parse.Node) bool {
		text, ok := n.(*parse.TextNode)
		at := m.start - b.start
		return ok && int(text.Pos) <= at && at < int(text.Pos)+len(text.Text)
	})
}
