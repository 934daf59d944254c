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

// comment holds the lines of a Go comment, markers included.
type comment []string

func linesOf(group *ast.CommentGroup) comment {
	if group.Text() == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(group.Text(), "\n"), "\n")
}

// values returns the value of each marker with one of these names, such as "map" for +listType=map.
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

// validation is the prefix of controller-gen's schema markers.
const validation = "kubebuilder:validation:"

// field is a struct's field, as encoding/json sees it.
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

// allFields lists a struct's fields, also those that JSON leaves out. It returns nil for any other type.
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

// fields lists the fields of a struct that appear in its JSON.
func (l *loader) fields(t types.Type) []field {
	return slices.DeleteFunc(l.allFields(t), func(f field) bool { return f.hidden })
}

// isTagged reports whether a struct has a json tag, without which the generator gives it no builder.
func (l *loader) isTagged(t types.Type) bool {
	return slices.ContainsFunc(l.fields(t), func(f field) bool { return f.tagged })
}

func (l *loader) docOf(t types.Type) comment {
	if object := objectOf(t); object != nil {
		return l.docs[object.Pos()]
	}
	return nil
}

// objectOf returns the declaration of a named type, or nil for an unnamed or predeclared one.
func objectOf(t types.Type) *types.TypeName {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return nil
	}
	return named.Obj()
}

// nameOf returns a type's name with its whole import path.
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

// itemOf returns the item type of a list or map, without pointers, or nil for any other type.
func itemOf(t types.Type) types.Type {
	if collection, ok := deref(t).Underlying().(interface{ Elem() types.Type }); ok {
		return deref(collection.Elem())
	}
	return nil
}

func hasMethod(t types.Type, name string) bool {
	return types.NewMethodSet(types.NewPointer(t)).Lookup(nil, name) != nil
}
