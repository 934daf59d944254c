package gosource

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Marker is a comment line such as "+groupName=shop.example.com". controller-tools has a
// parser for markers, but it gives no offsets, and reads only the markers that it knows.
type Marker struct {
	File *File
	// Start and End are the offsets of the marker's text, which starts at the plus sign.
	Start, End int
	// Name is the text between the plus sign and the first equals sign.
	Name string
	// Value is the text after that equals sign, without quotes.
	Value string
	// InBlock is true inside a /* */ comment.
	InBlock bool
}

func (m Marker) Position() report.Position { return m.File.At(m.Start) }

// Text is the marker as it is written.
func (m Marker) Text() string { return string(m.File.Data[m.Start:m.End]) }

func (m Marker) IsAbovePackage() bool { return m.Start < m.File.Offset(m.File.AST().Package) }

// Markers is a list of markers in source order.
type Markers []Marker

// Find returns the first marker with this name.
func (markers Markers) Find(name string) (Marker, bool) {
	for _, m := range markers {
		if m.Name == name {
			return m, true
		}
	}
	return Marker{}, false
}

func (markers Markers) Has(name string) bool {
	_, found := markers.Find(name)
	return found
}

func (f *File) Markers(name string) Markers {
	return slices.DeleteFunc(f.MarkersWithPrefix(name), func(m Marker) bool { return m.Name != name })
}

// MarkersWithPrefix lists the file's markers whose names start with prefix.
func (f *File) MarkersWithPrefix(prefix string) Markers {
	if !f.Contains("+" + prefix) {
		return nil
	}
	var markers Markers
	for _, group := range f.AST().Comments {
		markers = append(markers, f.markersIn(group)...)
	}
	return slices.DeleteFunc(markers, func(m Marker) bool { return !strings.HasPrefix(m.Name, prefix) })
}

func (f *File) markersIn(group *ast.CommentGroup) Markers {
	var markers Markers
	for _, comment := range group.List {
		offset := f.Offset(comment.Slash) + len("//")
		body := string(f.Data[offset:f.endOf(comment)])
		if isBlock(comment) {
			body = strings.TrimSuffix(body, "*/")
		}
		for line := range strings.Lines(body) {
			text := strings.TrimSpace(line)
			if strings.HasPrefix(text, "+") {
				start := offset + strings.Index(line, "+")
				name, value, _ := strings.Cut(text[1:], "=")
				markers = append(markers, Marker{
					File:    f,
					Start:   start,
					End:     start + len(text),
					Name:    strings.TrimSuffix(strings.TrimSpace(name), ":"), // +name:=value is allowed too
					Value:   strings.Trim(value, "\"` \t"),
					InBlock: isBlock(comment),
				})
			}
			offset += len(line)
		}
	}
	return markers
}

// markersAbove returns the markers in a declaration's doc comment, and in the comment block
// that ends one blank line above it.
func (f *File) markersAbove(pos token.Pos) Markers {
	comments := f.AST().Comments
	lineOf := func(pos token.Pos) int { return f.fset.PositionFor(pos, false).Line }
	var markers Markers
	top := lineOf(pos)
	for gap := 1; gap <= 2; gap++ {
		for _, group := range comments {
			if lineOf(group.End()) == top-gap {
				markers = append(f.markersIn(group), markers...)
				top = lineOf(group.Pos())
				break
			}
		}
	}
	return markers
}
