package upstream

import (
	"fmt"
	"go/ast"
	"regexp"
	"strings"
	"text/template/parse"
)

// A templateBody is the text/template that a Kubebuilder template file scaffolds from.
//
// Its text is the Go source of the constant, after the opening quote. A template
// that holds a backtick is several literals joined by "+". The template parser takes the
// joins for plain text, so an offset in the template plus start is the offset in the file.
type templateBody struct {
	*source
	start    int
	template string
	root     *parse.ListNode
}

// A match is a place in a templateBody.
type match struct {
	start, end int // offsets in the Go file
	text       string
	group      func(name string) string // returns what a named group of the pattern matched
}

// templateBody finds the constant that the file assigns to TemplateBody.
func (t *tree) templateBody(path string) (*templateBody, error) {
	s, err := t.parse(path)
	if err != nil {
		return nil, err
	}
	assign, err := findOne(s, "assignment to TemplateBody", func(a *ast.AssignStmt) bool {
		return selects(a.Lhs[0], "TemplateBody")
	})
	if err != nil {
		return nil, err
	}
	constant, ok := assign.Rhs[0].(*ast.Ident)
	if !ok {
		return nil, unrecognised(path, "TemplateBody to be set to a named constant")
	}
	spec, err := s.valueSpec(constant.Name)
	if err != nil {
		return nil, err
	}
	start, end := s.offset(spec.Values[0].Pos()), s.offset(spec.Values[0].End())
	template, isRaw := strings.CutPrefix(s.text[start:end], "`")
	if !isRaw {
		return nil, unrecognised(path, constant.Name+" to be a raw string")
	}

	parsed := parse.New(constant.Name)
	parsed.Mode = parse.SkipFuncCheck // the functions are Kubebuilder's
	if _, err := parsed.Parse(template, "", "", map[string]*parse.Tree{}); err != nil {
		return nil, unrecognised(path, "a valid template, but "+err.Error())
	}
	return &templateBody{source: s, start: start + len("`"), template: template, root: parsed.Root}, nil
}

// matches returns every match of a pattern in which ^ and $ bound a line.
func (b *templateBody) matches(pattern string) []match {
	re := regexp.MustCompile("(?m)" + pattern)
	submatches := re.FindAllStringSubmatch(b.template, -1)
	var found []match
	for i, span := range re.FindAllStringIndex(b.template, -1) {
		m := match{start: b.start + span[0], end: b.start + span[1], text: submatches[i][0]}
		m.group = func(name string) string { return submatches[i][re.SubexpIndex(name)] }
		found = append(found, m)
	}
	return found
}

func (b *templateBody) contains(pattern string) bool { return len(b.matches(pattern)) > 0 }

// onlyMatch returns the match of a pattern that must occur exactly once, outside any
// template condition. what describes the match for the error.
func (b *templateBody) onlyMatch(what, pattern string) (match, error) {
	found := b.matches(pattern)
	if len(found) != 1 {
		return match{}, unrecognised(b.path, fmt.Sprintf("one %s in the template, found %d", what, len(found)))
	}
	if !b.unconditional(found[0]) {
		return match{}, unrecognised(b.path, "the "+what+" to be outside any template condition")
	}
	return found[0], nil
}

// unconditional reports whether m starts in text that is outside every if, range and with.
func (b *templateBody) unconditional(m match) bool {
	for _, node := range b.root.Nodes {
		text, ok := node.(*parse.TextNode)
		if !ok {
			continue
		}
		start := b.start + int(text.Pos)
		end := start + len(text.Text)
		if start <= m.start && m.start < end {
			return true
		}
	}
	return false
}

func (b *templateBody) replaceMatch(m match, text string) { b.replace(m.start, m.end, text) }

func (b *templateBody) insertBefore(m match, text string) { b.replace(m.start, m.start, text) }

func (b *templateBody) insertAfter(m match, text string) { b.replace(m.end, m.end, text) }
