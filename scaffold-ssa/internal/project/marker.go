package project

import (
	"bytes"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Marker is a comment line such as "+groupName=shop.example.com".
type Marker struct {
	Source *Source
	// Start and End bound the text from the plus sign on.
	Start, End int
	// Name is what stands between the plus sign and the first equals sign.
	Name string
	// Value is what follows, without quotes.
	Value string
	// InBlock is true inside a /* */ comment.
	InBlock bool
}

// Position is the marker's line.
func (m Marker) Position() report.Position { return m.Source.At(m.Start) }

// Text is the marker as it is written.
func (m Marker) Text() string { return string(m.Source.Data[m.Start:m.End]) }

// Find returns the first marker with this name.
func Find(markers []Marker, name string) (Marker, bool) {
	if i := slices.IndexFunc(markers, func(m Marker) bool { return m.Name == name }); i >= 0 {
		return markers[i], true
	}
	return Marker{}, false
}

// Markers lists the file's markers with this name.
func (s *Source) Markers(name string) (markers []Marker) {
	if !s.Contains("+" + name) {
		return nil
	}
	for _, group := range s.AST().Comments {
		markers = append(markers, s.markersIn(group)...)
	}
	return slices.DeleteFunc(markers, func(m Marker) bool { return m.Name != name })
}

// Markers lists the package's markers with this name, wherever they stand.
func (pkg *Package) Markers(name string) (markers []Marker) {
	for _, s := range pkg.Sources {
		markers = append(markers, s.Markers(name)...)
	}
	return markers
}

// CommentEnd is the index in Data after a comment. The syntax tree's own answer
// is short by the carriage returns in it.
func (s *Source) CommentEnd(c *ast.Comment) int {
	start := s.Offset(c.Slash)
	if strings.HasPrefix(c.Text, "/*") {
		if i := bytes.Index(s.Data[start+2:], []byte("*/")); i >= 0 {
			return start + i + len("/**/")
		}
		return len(s.Data)
	}
	_, end := s.Line(start)
	return start + len(bytes.TrimRight(s.Data[start:end], "\r\n"))
}

func (s *Source) markersIn(group *ast.CommentGroup) (markers []Marker) {
	for _, c := range group.List {
		offset, inBlock := s.Offset(c.Slash)+len("//"), strings.HasPrefix(c.Text, "/*")
		body := string(s.Data[offset:s.CommentEnd(c)])
		if inBlock {
			body = strings.TrimSuffix(body, "*/")
		}
		for line := range strings.Lines(body) {
			if text := strings.TrimSpace(line); strings.HasPrefix(text, "+") {
				start := offset + strings.Index(line, "+")
				name, value, _ := strings.Cut(text[1:], "=")
				markers = append(markers, Marker{
					Source: s, Start: start, End: start + len(text), InBlock: inBlock,
					Name: strings.TrimSuffix(strings.TrimSpace(name), ":"), Value: strings.Trim(value, "\"` \t"),
				})
			}
			offset += len(line)
		}
	}
	return markers
}

// markersAbove reads the doc comment of a declaration, and the block that ends
// one blank line above that.
func (s *Source) markersAbove(pos token.Pos) (markers []Marker) {
	fset, file, _ := s.Syntax()
	lineOf := func(pos token.Pos) int { return fset.PositionFor(pos, false).Line }
	top := lineOf(pos)
	for gap := 1; gap <= 2; gap++ {
		for _, group := range file.Comments {
			if lineOf(group.End()) == top-gap {
				markers = append(s.markersIn(group), markers...)
				top = lineOf(group.Pos())
				break
			}
		}
	}
	return markers
}
