package migrate

import (
	"go/ast"
	"reflect"
	"strconv"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// tagObjectMeta gives every ObjectMeta field a json tag that does not change its JSON. The generator
// looks at one such field, chosen at random, and skips the whole package if that field has no tag.
func (plan *planner) tagObjectMeta(pkg *project.Package) error {
	for _, f := range pkg.Files {
		for _, field := range f.ObjectMetaFields() {
			if err := plan.tagField(f, field); err != nil {
				return err
			}
		}
	}
	return nil
}

func (plan *planner) tagField(f *gosource.File, field *ast.Field) error {
	tag := `json:"ObjectMeta"`
	if field.Names == nil {
		tag = `json:",inline"`
	}
	typeEnd := f.Offset(field.Type.End())
	if field.Tag == nil {
		plan.insert(f, typeEnd, " `"+tag+"`")
		return nil
	}
	existing, _ := strconv.Unquote(field.Tag.Value) // the package compiles
	value, hasJSON := reflect.StructTag(existing).Lookup("json")
	if value == "-" {
		return f.At(typeEnd).
			Problemf(`a field named ObjectMeta with json:"-" makes the generator skip the package at random`).
			Next("give the field another name")
	}
	if !hasJSON {
		plan.replaceNode(f, field.Tag, "`"+tag+" "+existing+"`")
	}
	return nil
}
