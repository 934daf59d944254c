package rewrite

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// moveGroup leaves exactly one +groupName marker, in doc.go. applyconfiguration-gen reads it from
// no other file, and without it takes the folder's name for the group.
func (plan *planner) moveGroup(pkg *project.PackageSource) error {
	name := path.Join(pkg.Dir, "doc.go")
	kept := false
	for _, m := range pkg.GroupMarkers {
		// controller-gen ignores markers in block comments, so such a marker stays only if it is the only one.
		isUsable := m.File.Path == name && (!m.InBlock || len(pkg.GroupMarkers) == 1)
		if isUsable && !kept {
			kept = true
			plan.normalizeGroup(m)
		} else {
			plan.removeMarker(m)
		}
	}
	if kept {
		return nil
	}

	marker := "// +groupName=" + pkg.Group + "\n"
	if doc := pkg.Files.Find(name); doc != nil {
		plan.addAbovePackageClause(pkg, doc, marker)
		return nil
	}
	if plan.project.HasFile(name) {
		return report.InFile(name).
			Problemf("the generator reads the group from this file, but it is not part of the build").
			Next("remove its build constraint, or rename it")
	}
	// The package comment stays where it is. The blank line keeps the marker from becoming a second one.
	plan.create(pkg, name, marker+"\npackage "+pkg.Name+"\n")
	return nil
}

// addAbovePackageClause puts a marker where both generators read it.
func (plan *planner) addAbovePackageClause(pkg *project.PackageSource, f *gosource.File, marker string) {
	at, _ := f.Line(f.Offset(f.AST().Package))
	comment := f.AST().Doc
	isDocumented := slices.ContainsFunc(pkg.Files, func(other *gosource.File) bool { return other.AST().Doc != nil })
	switch {
	case comment == nil && isDocumented:
		marker += "\n" // directly above the clause, it would start a second doc comment
	case comment != nil && f.CommentEnd(comment) > at:
		at = f.Offset(comment.Pos()) // a block comment ends on the clause's line
	}
	plan.insert(f, at, marker)
}

// normalizeGroup removes quotes and spaces from the marker, since the generators would copy them into Go strings.
func (plan *planner) normalizeGroup(m gosource.Marker) {
	plain := "+groupName=" + m.Value
	if m.Text() != plain {
		plan.replace(m.File, m.Start, m.End, plain)
	}
}

// line is one line of a file. Its text is trimmed of white space.
type line struct {
	text       string
	start, end int
}

// lineAt returns the line that contains an offset, or an empty line if the offset is outside the file.
func lineAt(f *gosource.File, offset int) line {
	if offset < 0 || offset >= len(f.Data) {
		return line{start: offset, end: offset}
	}
	start, end := f.Line(offset)
	return line{text: f.Trimmed(min(start, end), end), start: start, end: end}
}

// removeMarker takes a marker out, and leaves the file as gofmt would.
func (plan *planner) removeMarker(m gosource.Marker) {
	f := m.File
	own := lineAt(f, m.Start)
	switch {
	case m.InBlock && own.text != m.Text(): // the comment starts or ends on this line
		plan.remove(f, m.Start, m.End)
	case m.InBlock:
		plan.remove(f, own.start, own.end)
	case f.TextBefore(m.Start) != "//": // it follows code
		slashes := own.start + bytes.LastIndex(f.Data[own.start:m.Start], []byte("//"))
		plan.remove(f, slashes, m.End)
	default:
		plan.removeCommentLine(f, own)
	}
}

// removeCommentLine removes a line, and a blank or "//" line next to it that would no longer separate anything.
func (plan *planner) removeCommentLine(f *gosource.File, own line) {
	const blank, emptyComment = "", "//"
	above, below := lineAt(f, own.start-1), lineAt(f, own.end)
	endsInEmptyComment := above.text == emptyComment && !strings.HasPrefix(below.text, "//")
	startsWithEmptyComment := above.text == blank && below.text == emptyComment
	doublesSeparator := above.text == below.text && (above.text == blank || above.text == emptyComment)
	switch {
	case endsInEmptyComment && !plan.isReplaced(f, above.start):
		plan.remove(f, above.start, own.end)
	case (startsWithEmptyComment || doublesSeparator) && !plan.isReplaced(f, own.end):
		plan.remove(f, own.start, below.end)
	default:
		plan.remove(f, own.start, own.end)
	}
}
