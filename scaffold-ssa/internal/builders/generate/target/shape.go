//go:build go1.23

package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// complete writes a field in a shape whose builder can send every valid value, and sends nothing that was not set.
func (s *structCopy) complete(f field) string {
	t := deref(f.Type())
	var goType string
	switch {
	case f.embedded:
		goType = s.structRef(t, f)
	case !s.takesBuilder(t, f.doc):
		goType = s.plain(f.Type(), f, 0)
		if item, ok := strings.CutPrefix(goType, "[]*"); ok {
			goType = "[]" + item // the setter for a list of pointers does not compile
		}
	case isStruct(t):
		goType = "*" + s.structRef(t, f)
	case f.listHelper() != "" && !slices.Contains(s.listHelpers, f.listHelper()):
		s.listHelpers = append(s.listHelpers, f.listHelper())
		goType = "*[]" + s.structRef(itemOf(t), f)
	case isStruct(itemOf(t)) && !isArray(t):
		goType = s.collection(t, f) + s.structRef(itemOf(t), f)
	default:
		goType = s.nested(t, f)
	}
	isCollection := strings.HasPrefix(goType, "[]") || strings.HasPrefix(goType, "map[")
	switch {
	case isCollection && s.sendsEmpty(f):
		return f.line(f.name+markEmpty, goType, f.jsonName+markEmpty)
	case f.hasOption("string"):
		return f.line(f.name, goType, f.jsonName+markString)
	}
	return f.line(f.name, goType, f.jsonName)
}

// listHelper returns the name of the method that the generator writes for a field of type *[]T, or
// "". The name depends on T alone, so only one such field for each T can stay a pointer in a builder.
func (f field) listHelper() string {
	_, isPointer := types.Unalias(f.Type()).(*types.Pointer)
	list, isList := deref(f.Type()).(*types.Slice)
	if !isPointer || !isList || !isStruct(list.Elem()) || objectOf(list.Elem()) == nil {
		return ""
	}
	return "ensure" + exported(objectOf(list.Elem()).Name())
}

func isArray(t types.Type) bool {
	_, ok := t.Underlying().(*types.Array)
	return ok
}

// takesBuilder reports whether a type is a struct with fields to set, or a collection of those.
func (l *loader) takesBuilder(t types.Type, fieldDoc comment) bool {
	for depth := 0; t != nil && depth < maxDepth && !l.isOpaque(t, fieldDoc); depth++ {
		if isStruct(t) {
			return l.isTagged(t)
		}
		t = itemOf(t)
	}
	return false
}

// isOpaque reports whether a type's JSON is something other than its fields, as with a Quantity. A
// MarshalJSON method is not enough to tell: without a marker, the CRD lists the fields all the same.
func (l *loader) isOpaque(t types.Type, fieldDoc comment) bool {
	if !hasMethod(t, "MarshalJSON") {
		return hasMethod(t, "MarshalText")
	}
	// A mere wrapper is opaque too: it holds an inline map, or embeds a struct that writes its own JSON.
	isWrapper := slices.ContainsFunc(l.fields(t), func(f field) bool {
		inner := deref(f.Type())
		if !f.embedded {
			return f.hasOption("inline")
		}
		return inner != t && hasMethod(inner, "MarshalJSON") && !l.takesBuilder(inner, nil)
	})
	return isWrapper || slices.Concat(l.docOf(t), fieldDoc).has(
		validation+"Type", validation+"items:Type", validation+"XIntOrString", validation+"items:XIntOrString",
		validation+"Schemaless", validation+"XPreserveUnknownFields", "kubebuilder:pruning:PreserveUnknownFields")
}

// sendsEmpty reports whether a list or map must be sent when it is empty, since leaving it out means something else.
func (l *loader) sendsEmpty(f field) bool {
	// Before v0.34, apimachinery knows no omitzero, and would send null for a list that is not set.
	if l.kubernetesMinor() < 34 {
		return false
	}
	least := slices.Concat(f.doc, l.docOf(deref(f.Type()))).value(validation+"MinItems", validation+"MinProperties")
	if least != "" && least != "0" {
		return false
	}
	_, isPointer := types.Unalias(f.Type()).(*types.Pointer)
	isRequired := f.doc.has("required", "k8s:required", validation+"Required") ||
		(!f.hasOption("omitempty") && !f.doc.has("optional", "k8s:optional", validation+"Optional"))
	return isRequired || isPointer || (f.hasOption("omitzero") && !f.hasOption("omitempty"))
}

// collection returns the start of a list or map type, such as "[]" or "map[string]".
func (s *structCopy) collection(t types.Type, f field) string {
	switch t := t.Underlying().(type) {
	case *types.Map:
		return "map[" + s.plain(t.Key(), f, 0) + "]"
	case *types.Array:
		return fmt.Sprintf("[%d]", t.Len())
	}
	return "[]"
}

// structRef refers to a struct in such a way that the generator substitutes its builder.
func (s *structCopy) structRef(t types.Type, f field) string {
	builders := s.existingBuilder(s.ctx, t)
	if builders == "" {
		return s.pkg.ref(s.structOf(t, f))
	}
	object := objectOf(t)
	d := s.packageAt(s.pathInCopy(object.Pkg().Path())).stub(object.Name())
	if !isBuiltIn(nameOf(t)) {
		s.mapped[d.pkg.path+"."+d.name+":"+s.pathInCopy(builders)] = true
	}
	// The generator repeats an embedded struct's setters on the outer builder, so it must see the fields.
	if f.embedded {
		body := &structCopy{copier: s.copier, pkg: d.pkg, isExisting: true}
		d.pkg.declarations[d.name] = "type " + d.name + " struct {\n" + body.members(t, false) + "}"
	}
	return s.pkg.ref(d)
}

// nested writes a collection of collections. The generator copies such a type unchanged, so it names builders itself.
func (s *structCopy) nested(t types.Type, f field) string {
	if !isStruct(t) {
		return s.collection(t, f) + s.nested(itemOf(t), f)
	}
	const suffix = "ApplyConfiguration"
	if builders := s.existingBuilder(s.ctx, t); builders != "" {
		return s.pkg.ref(s.packageAt(s.pathInCopy(builders)).stub(objectOf(t).Name() + suffix))
	}
	d := s.structOf(t, f)
	s.reached = append(s.reached, s.pkg.ref(d))
	return s.pkg.ref(s.packageAt(s.generatedPath(d.pkg)).stub(d.name + suffix))
}

// plain writes a type that setters take as it is, without a builder. A type that the builders'
// package cannot name, such as an unexported one, is replaced by its underlying type.
func (s *structCopy) plain(t types.Type, f field, depth int) string {
	if t.Underlying() == types.Typ[types.Invalid] {
		s.problemf("%s: the type of %s is not declared", s.position(f.Pos()), f.Name())
	}
	if object := objectOf(t); object != nil && s.canName(t) {
		return s.pkg.ref(s.packageAt(s.pathInCopy(object.Pkg().Path())).stub(object.Name() + markPlain))
	}
	if depth == maxDepth || (objectOf(t) != nil && (hasMethod(t, "MarshalJSON") || hasMethod(t, "MarshalText"))) {
		return "interface{}"
	}
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Name()
	case *types.Pointer:
		return "*" + s.plain(t.Elem(), f, depth+1)
	case *types.Struct:
		if len(s.fields(t)) == 0 {
			return "struct{}"
		}
	case *types.Chan, *types.Signature:
		s.problemf("%s: %s has a type that JSON cannot hold", s.position(f.Pos()), f.Name())
	case interface {
		types.Type
		Elem() types.Type
	}:
		return s.collection(t, f) + s.plain(t.Elem(), f, depth+1)
	}
	return "interface{}"
}

// canName reports whether the builders can refer to a named type: it is exported, importable and not generic.
func (t *tree) canName(named types.Type) bool {
	object := objectOf(named)
	importPath := object.Pkg().Path() + "/"
	if i := strings.LastIndex("/"+importPath, "/internal/"); i >= 0 {
		if i == 0 || !strings.HasPrefix(t.outPackage()+"/", importPath[:i]) {
			return false
		}
	}
	return object.Exported() && types.Unalias(named).(*types.Named).TypeArgs().Len() == 0
}
