package migrate

import (
	"fmt"
	"go/ast"
	"go/build/constraint"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// moveGroup leaves one +groupName, in doc.go: gengo reads no other file, and
// without it takes the folder's name for the group.
func (plan *Plan) moveGroup(p *project.Project, pkg *project.Package) error {
	name := path.Join(pkg.Dir, "doc.go")
	kept := false
	for _, m := range pkg.GroupMarkers {
		// controller-gen reads no marker in a block comment, and both read one above the package clause.
		if m.Source.Path == name && !kept && (!m.InBlock || len(pkg.GroupMarkers) == 1) {
			kept = true
			plan.tidyGroup(m)
		} else {
			plan.removeMarker(m)
		}
	}
	if kept {
		return nil
	}

	marker := "// +groupName=" + pkg.Group
	if i := slices.IndexFunc(pkg.Sources, func(s *project.Source) bool { return s.Path == name }); i >= 0 {
		doc := pkg.Sources[i]
		start, _ := doc.Line(doc.Offset(doc.AST().Package))
		// Directly above the clause, the marker would start a second doc comment.
		if doc.AST().Doc == nil && hasDocComment(pkg) {
			marker += "\n"
		}
		if comment := doc.AST().Doc; comment != nil && doc.CommentEnd(comment.List[len(comment.List)-1]) > start {
			start = doc.Offset(comment.Pos()) // a block comment ends on the clause's line
		}
		plan.replace(doc, start, start, marker+"\n")
		return nil
	}
	if p.Has(name) {
		return report.Position{File: name}.Errorf("remove its build constraint, or rename it", "the generator reads the group from this file, but it is not part of the build")
	}
	// The doc comment stays where it is, and the blank line keeps this from being another.
	plan.create(p, name, pkg.GroupMarkers[0].Source, fmt.Sprintf("%s\n\npackage %s\n", marker, pkg.Name))
	return nil
}

func hasDocComment(pkg *project.Package) bool {
	return slices.ContainsFunc(pkg.Sources, func(s *project.Source) bool { return s.AST().Doc != nil })
}

// tidyGroup drops quotes and spaces, which the generators copy into Go strings.
func (plan *Plan) tidyGroup(m project.Marker) {
	if plain := "+groupName=" + m.Value; m.Text() != plain {
		plan.replace(m.Source, m.Start, m.End, plain)
	}
}

// removeMarker takes a marker's line out, and leaves the file as gofmt would.
func (plan *Plan) removeMarker(m project.Marker) {
	s := m.Source
	start, end := s.Line(m.Start)
	lineAt := func(offset int) (string, int, int) {
		if offset < 0 || offset >= len(s.Data) {
			return "", offset, offset
		}
		from, to := s.Line(offset)
		return strings.TrimSpace(string(s.Data[min(from, to):to])), from, to
	}
	lead := strings.TrimSpace(string(s.Data[start:m.Start]))
	switch {
	case m.InBlock && (lead != "" || strings.TrimSpace(string(s.Data[m.End:end])) != ""):
		start, end = m.Start, m.End
	case !m.InBlock && lead != "//": // it follows code
		start, end = start+strings.LastIndex(string(s.Data[start:m.Start]), "//"), m.End
	case !m.InBlock:
		above, aboveStart, _ := lineAt(start - 1)
		below, _, belowEnd := lineAt(end)
		switch {
		case above == "//" && !strings.HasPrefix(below, "//") && !plan.covered(s, aboveStart):
			start = aboveStart
		case (above == "" && below == "" || below == "//" && (above == "" || above == "//")) && !plan.covered(s, end):
			end = belowEnd
		}
	}
	plan.replace(s, start, end, "")
}

var licenceWords = regexp.MustCompile(`(?i)copyright|licen[sc]e`)

// licenceHeader is the notice at the top of a file, or else the project's
// boilerplate, with a blank line after it.
func licenceHeader(p *project.Project, s *project.Source) string {
	file := s.AST()
	var header string
	for _, group := range file.Comments {
		isNotice := group.Pos() < file.Package && group != file.Doc && !slices.ContainsFunc(group.List, func(c *ast.Comment) bool {
			text := strings.TrimSpace(strings.TrimPrefix(c.Text, "//"))
			return constraint.IsGoBuild(c.Text) || strings.HasPrefix(text, "+") || strings.HasPrefix(text, "Code generated")
		})
		if isNotice && (header != "" || licenceWords.MatchString(group.Text())) {
			header += string(s.Data[s.Offset(group.Pos()):s.CommentEnd(group.List[len(group.List)-1])]) + "\n\n"
		}
	}
	if name := p.Boilerplate(); header == "" && name != "" {
		data, _ := p.ReadFile(name) // the scan has just listed it
		if text := strings.TrimSpace(strings.TrimPrefix(string(data), project.BOM)); text != "" {
			header = strings.ReplaceAll(text, "YEAR", strconv.Itoa(time.Now().Year())) + "\n\n"
		}
	}
	return header
}
