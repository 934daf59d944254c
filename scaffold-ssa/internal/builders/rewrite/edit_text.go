package rewrite

import (
	"cmp"
	"go/ast"
	"go/build/constraint"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

func (plan *planner) replace(f *gosource.File, start, end int, text string) {
	plan.Edits = append(plan.Edits, change.Edit{Path: f.Path, Start: start, End: end, Text: text})
}

func (plan *planner) replaceNode(f *gosource.File, node ast.Node, text string) {
	plan.replace(f, f.Offset(node.Pos()), f.Offset(node.End()), text)
}

func (plan *planner) insert(f *gosource.File, offset int, text string) {
	plan.replace(f, offset, offset, text)
}

func (plan *planner) remove(f *gosource.File, start, end int) { plan.replace(f, start, end, "") }

// isReplaced reports whether an edit already replaces this byte.
func (plan *planner) isReplaced(f *gosource.File, offset int) bool {
	return slices.ContainsFunc(plan.Edits, func(e change.Edit) bool {
		return e.Path == f.Path && e.Start <= offset && offset < e.End
	})
}

// insertAbove puts lines above the one at offset, indented like it.
func (plan *planner) insertAbove(f *gosource.File, offset int, lines ...string) {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(f.Indent(offset) + line + "\n")
	}
	start, _ := f.Line(offset)
	plan.insert(f, start, text.String())
}

// create adds a file to a package, with the licence header and line endings of the file that has +groupName.
func (plan *planner) create(pkg *project.PackageSource, name, body string) {
	like := pkg.GroupMarkers[0].File
	header := cmp.Or(licenceNotice(like), boilerplateNotice(plan.project.Boilerplate))
	text := change.ToLF(header + body)
	if change.UsesCRLF(like.Data) {
		text = change.ToCRLF(text)
	}
	plan.Edits = append(plan.Edits, change.Edit{Path: name, Text: text})
}

var licenceWords = regexp.MustCompile(`(?i)copyright|licen[sc]e`)

// licenceNotice returns a file's licence header: the comments above the package clause, starting
// with the first that mentions a licence or copyright. Each is followed by a blank line.
func licenceNotice(f *gosource.File) string {
	syntax := f.AST()
	var notice string
	for _, group := range syntax.Comments {
		if group.Pos() >= syntax.Package || group == syntax.Doc || slices.ContainsFunc(group.List, isDirective) {
			continue
		}
		if notice != "" || licenceWords.MatchString(group.Text()) {
			notice += string(f.Data[f.Offset(group.Pos()):f.CommentEnd(group)]) + "\n\n"
		}
	}
	return notice
}

// isDirective reports whether tools act on a comment, so that it must not be copied into another file.
func isDirective(comment *ast.Comment) bool {
	text := strings.TrimSpace(strings.TrimPrefix(comment.Text, "//"))
	return constraint.IsGoBuild(comment.Text) || strings.HasPrefix(text, "+") ||
		strings.HasPrefix(text, "Code generated")
}

// boilerplateNotice returns the project's licence header for the top of a new file, with the year filled in.
func boilerplateNotice(boilerplate project.Document) string {
	text := strings.TrimSpace(strings.TrimPrefix(string(boilerplate.Data), change.BOM))
	if text == "" {
		return ""
	}
	return strings.ReplaceAll(text, "YEAR", strconv.Itoa(time.Now().Year())) + "\n\n"
}
