package project

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Source is a Go file of the project, whatever its build tags.
type Source struct {
	Path   string
	Data   []byte
	Module *Module

	once sync.Once
	fset *token.FileSet
	file *ast.File
	err  error
}

// Dir is the file's folder.
func (s *Source) Dir() string { return path.Dir(s.Path) }

// ImportPath is that of the file's folder.
func (s *Source) ImportPath() string { return s.Module.ImportPath(s.Dir()) }

// IsTest reports whether it is a test file.
func (s *Source) IsTest() bool { return strings.HasSuffix(s.Path, "_test.go") }

// Contains is the cheap test that spares most files from being parsed.
func (s *Source) Contains(text string) bool { return bytes.Contains(s.Data, []byte(text)) }

// Syntax parses the file once. After an error the tree is partial, but not nil.
func (s *Source) Syntax() (*token.FileSet, *ast.File, error) {
	s.once.Do(func() {
		s.fset = token.NewFileSet()
		s.file, s.err = parser.ParseFile(s.fset, s.Path, s.Data, parser.ParseComments|parser.SkipObjectResolution)
	})
	return s.fset, s.file, s.err
}

// AST is the file's syntax, as far as it parses.
func (s *Source) AST() *ast.File {
	_, file, _ := s.Syntax()
	return file
}

// Offset is the index in Data of a position in AST.
func (s *Source) Offset(pos token.Pos) int { return int(pos - s.AST().FileStart) }

// At is the position of an index in Data.
func (s *Source) At(offset int) report.Position {
	return report.Position{File: s.Path, Line: 1 + bytes.Count(s.Data[:offset], []byte("\n"))}
}

// Line returns the bounds of the line around an index, with its line end and
// without a byte order mark.
func (s *Source) Line(offset int) (start, end int) {
	start = bytes.LastIndexByte(s.Data[:offset], '\n') + 1
	if start == 0 && bytes.HasPrefix(s.Data, []byte(BOM)) {
		start = len(BOM)
	}
	if i := bytes.IndexByte(s.Data[offset:], '\n'); i >= 0 {
		return start, offset + i + 1
	}
	return start, len(s.Data)
}

// BOM is the byte order mark that some editors put at the start of a file.
const BOM = "\ufeff"

// Builds reports whether the file is part of its package on this platform, with these tags.
func (s *Source) Builds(tags ...string) bool {
	context := build.Default
	context.BuildTags = tags
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(s.Data)), nil }
	match, err := context.MatchFile(s.Dir(), path.Base(s.Path))
	return match || err != nil // a file that does not parse is the build's to report
}

// TypeDecl is the declaration of a type at package level.
type TypeDecl struct {
	Source *Source
	Spec   *ast.TypeSpec
	// Start is where the declaration starts: at "type", or at the name in a group.
	Start int
	// Markers are those of the two nearest comment blocks, which is where generators look.
	Markers []Marker
}

// Position is the line of the declaration.
func (d *TypeDecl) Position() report.Position { return d.Source.At(d.Start) }

// Types lists the types that the file declares at package level.
func (s *Source) Types() (decls []*TypeDecl) {
	for _, decl := range s.AST().Decls {
		group, ok := decl.(*ast.GenDecl)
		if !ok || group.Tok != token.TYPE {
			continue
		}
		for _, spec := range group.Specs {
			start := spec.Pos()
			if !group.Lparen.IsValid() {
				start = group.Pos()
			}
			if spec, ok := spec.(*ast.TypeSpec); ok {
				decls = append(decls, &TypeDecl{Source: s, Spec: spec, Start: s.Offset(start), Markers: s.markersAbove(start)})
			}
		}
	}
	return decls
}

// Types lists the types that the package declares.
func (pkg *Package) Types() (decls []*TypeDecl) {
	for _, s := range pkg.Sources {
		decls = append(decls, s.Types()...)
	}
	return decls
}

// IsObject reports whether the type embeds TypeMeta and ObjectMeta, which is
// what makes controller-gen write a CRD for it.
func (d *TypeDecl) IsObject() bool {
	fields, ok := d.Spec.Type.(*ast.StructType)
	if !ok {
		return false
	}
	embeds := map[string]bool{}
	for _, field := range fields.Fields.List {
		switch name := field.Type.(type) {
		case *ast.SelectorExpr:
			embeds[name.Sel.Name] = embeds[name.Sel.Name] || field.Names == nil
		case *ast.Ident:
			embeds[name.Name] = embeds[name.Name] || field.Names == nil
		}
	}
	return embeds["TypeMeta"] && embeds["ObjectMeta"]
}

// ObjectMetaFields lists the struct fields named ObjectMeta of the file's types.
func (s *Source) ObjectMetaFields() (found []*ast.Field) {
	if !s.Contains("ObjectMeta") {
		return nil
	}
	for _, d := range s.Types() {
		if fields, ok := d.Spec.Type.(*ast.StructType); ok {
			for _, field := range fields.Fields.List {
				if fieldName(field) == "ObjectMeta" {
					found = append(found, field)
				}
			}
		}
	}
	return found
}

func fieldName(field *ast.Field) string {
	if len(field.Names) > 0 {
		return field.Names[0].Name
	}
	t := field.Type
	if pointer, ok := t.(*ast.StarExpr); ok {
		t = pointer.X
	}
	switch t := t.(type) {
	case *ast.SelectorExpr:
		return t.Sel.Name
	case *ast.Ident:
		return t.Name
	}
	return ""
}
