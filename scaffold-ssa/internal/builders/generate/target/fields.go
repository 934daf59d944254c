//go:build go1.23

package main

import (
	"cmp"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

const metaV1 = "k8s.io/apimachinery/pkg/apis/meta/v1"

// comment is the lines of one, markers included.
type comment []string

func linesOf(group *ast.CommentGroup) comment {
	if group.Text() == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(group.Text(), "\n"), "\n")
}

// values has what follows each marker of these names.
func (c comment) values(names ...string) []string {
	var values []string
	for _, line := range c {
		for _, name := range names {
			rest, found := strings.CutPrefix(strings.TrimSpace(line), "+"+name)
			if found && (rest == "" || strings.ContainsAny(rest[:1], ":= \t")) {
				values = append(values, strings.Trim(strings.TrimLeft(rest, ":= \t"), "\"`"))
			}
		}
	}
	return values
}

func (c comment) value(names ...string) string { return cmp.Or(c.values(names...)...) }
func (c comment) has(names ...string) bool     { return len(c.values(names...)) > 0 }

// validation starts the names of controller-gen's markers for schemas.
const validation = "kubebuilder:validation:"

// field is one of a struct, as encoding/json sees it.
type field struct {
	*types.Var
	owner            types.Type
	name, jsonName   string
	options          []string
	embedded, inline bool
	tagged, hidden   bool
	doc              comment
}

func (f field) hasOption(name string) bool { return slices.Contains(f.options, name) }

// allFields has nothing for a type that is no struct.
func (l *loader) allFields(t types.Type) []field {
	var fields []field
	structure, _ := t.Underlying().(*types.Struct)
	for i := 0; structure != nil && i < structure.NumFields(); i++ {
		v := structure.Field(i)
		tag, tagged := reflect.StructTag(structure.Tag(i)).Lookup("json")
		parts := strings.Split(tag, ",")
		embedsStruct := v.Embedded() && isStruct(deref(v.Type()))
		fields = append(fields, field{
			Var:      v,
			owner:    t,
			name:     v.Name(),
			jsonName: cmp.Or(parts[0], v.Name()),
			options:  parts[1:],
			embedded: embedsStruct,
			inline:   embedsStruct && parts[0] == "",
			tagged:   tagged,
			hidden:   tag == "-" || (!v.Exported() && !v.Embedded()),
			doc:      l.docs[v.Pos()],
		})
	}
	return fields
}

// fields are those that reach the JSON.
func (l *loader) fields(t types.Type) []field {
	return slices.DeleteFunc(l.allFields(t), func(f field) bool { return f.hidden })
}

// isTagged is the generator's test of whether a struct can have a builder.
func (l *loader) isTagged(t types.Type) bool {
	return slices.ContainsFunc(l.fields(t), func(f field) bool { return f.tagged })
}

func (l *loader) docOf(t types.Type) comment {
	if object := objectOf(t); object != nil {
		return l.docs[object.Pos()]
	}
	return nil
}

// objectOf is nil for a type that no package declares.
func objectOf(t types.Type) *types.TypeName {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return nil
	}
	return named.Obj()
}

// nameOf has the whole import path.
func nameOf(t types.Type) string { return types.TypeString(types.Unalias(t), nil) }

func isStruct(t types.Type) bool {
	_, ok := t.Underlying().(*types.Struct)
	return ok
}

func deref(t types.Type) types.Type {
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return deref(pointer.Elem())
	}
	return types.Unalias(t)
}

// itemOf is what a list or a map holds, without pointers, or nil.
func itemOf(t types.Type) types.Type {
	if collection, ok := deref(t).Underlying().(interface{ Elem() types.Type }); ok {
		return deref(collection.Elem())
	}
	return nil
}

func hasMethod(t types.Type, name string) bool {
	return types.NewMethodSet(types.NewPointer(t)).Lookup(nil, name) != nil
}
