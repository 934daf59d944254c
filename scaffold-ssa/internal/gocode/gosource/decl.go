package gosource

import (
	"go/ast"
	"go/token"
	"iter"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// TypeDecl is the declaration of a type at package level.
type TypeDecl struct {
	File *File
	Spec *ast.TypeSpec
	// Start is the offset of the keyword "type", or of the name in a type ( … ) block.
	Start int
	// Markers come from the two comment blocks above the type, which is where the generators look for them.
	Markers Markers
}

func (d *TypeDecl) Name() string { return d.Spec.Name.Name }

func (d *TypeDecl) Position() report.Position { return d.File.At(d.Start) }

func (d *TypeDecl) fields() []*ast.Field {
	if structType, ok := d.Spec.Type.(*ast.StructType); ok {
		return structType.Fields.List
	}
	return nil
}

// IsObject reports whether the type embeds TypeMeta and ObjectMeta, which is
// what makes controller-gen write a CRD for it.
func (d *TypeDecl) IsObject() bool { return d.embeds("TypeMeta") && d.embeds("ObjectMeta") }

func (d *TypeDecl) embeds(name string) bool {
	return slices.ContainsFunc(d.fields(), func(field *ast.Field) bool {
		return field.Names == nil && typeName(field.Type) == name
	})
}

// Types lists the types that the file declares at package level.
func (f *File) Types() []*TypeDecl {
	var decls []*TypeDecl
	for decl, spec := range f.specs() {
		typeSpec, ok := spec.(*ast.TypeSpec)
		if !ok {
			continue
		}
		start := startOf(decl, spec)
		decls = append(decls, &TypeDecl{
			File:    f,
			Spec:    typeSpec,
			Start:   f.Offset(start),
			Markers: f.markersAbove(start),
		})
	}
	return decls
}

// specs yields each import, constant, type and variable at package level, with its declaration.
func (f *File) specs() iter.Seq2[*ast.GenDecl, ast.Spec] {
	return func(yield func(*ast.GenDecl, ast.Spec) bool) {
		for _, decl := range f.AST().Decls {
			group, ok := decl.(*ast.GenDecl)
			if !ok {
				continue
			}
			for _, spec := range group.Specs {
				if !yield(group, spec) {
					return
				}
			}
		}
	}
}

// startOf returns the position of a declaration's keyword, or of the name if it is one in a ( … ) block.
func startOf(decl *ast.GenDecl, spec ast.Spec) token.Pos {
	if decl.Lparen.IsValid() {
		return spec.Pos()
	}
	return decl.Pos()
}

// ObjectMetaFields lists the fields named ObjectMeta, embedded or not, in the file's struct types.
func (f *File) ObjectMetaFields() []*ast.Field {
	if !f.Contains("ObjectMeta") {
		return nil
	}
	var found []*ast.Field
	for _, decl := range f.Types() {
		for _, field := range decl.fields() {
			if fieldName(field) == "ObjectMeta" {
				found = append(found, field)
			}
		}
	}
	return found
}

func fieldName(field *ast.Field) string {
	if len(field.Names) > 0 {
		return field.Names[0].Name
	}
	if pointer, ok := field.Type.(*ast.StarExpr); ok {
		return typeName(pointer.X)
	}
	return typeName(field.Type)
}

// typeName returns the T of T or pkg.T, and "" for any other expression.
func typeName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.SelectorExpr:
		return expr.Sel.Name
	case *ast.Ident:
		return expr.Name
	}
	return ""
}

// VarDecl is the declaration of a variable at package level.
type VarDecl struct {
	File *File
	Decl *ast.GenDecl
	Spec *ast.ValueSpec
	// Index is the variable's place in Spec.Names: 1 for b in "var a, b int".
	Index int
}

func (v *VarDecl) Ident() *ast.Ident { return v.Spec.Names[v.Index] }

// InGroup reports whether the declaration is in a var ( … ) block.
func (v *VarDecl) InGroup() bool { return v.Decl.Lparen.IsValid() }

// Start returns the offset of the keyword "var", or of the name in a var ( … ) block.
func (v *VarDecl) Start() int { return v.File.Offset(startOf(v.Decl, v.Spec)) }

// Doc is the comment above the variable, or nil.
func (v *VarDecl) Doc() *ast.CommentGroup {
	if v.InGroup() {
		return v.Spec.Doc
	}
	return v.Decl.Doc
}
