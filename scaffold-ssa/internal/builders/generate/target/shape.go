//go:build go1.23

package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// complete writes a field so that its builder can say all that the JSON can, and says no more.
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

// listHelper is the method that the generator writes for a pointer to a list of structs. It is
// named after the item alone, so only one such field of a builder can stay a pointer.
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

// isOpaque reports whether a type's JSON is other than its fields. A MarshalJSON alone does not say so:
// without a marker, the CRD lists the fields all the same.
func (l *loader) isOpaque(t types.Type, fieldDoc comment) bool {
	if !hasMethod(t, "MarshalJSON") {
		return hasMethod(t, "MarshalText")
	}
	// An inline map, or a struct with JSON of its own, is all that the outer one holds.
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

// sendsEmpty reports whether an empty list or map says something that leaving it out does not.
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

// collection is how a list or a map is written, up to the type of its items.
func (s *structCopy) collection(t types.Type, f field) string {
	switch t := t.Underlying().(type) {
	case *types.Map:
		return "map[" + s.plain(t.Key(), f, 0) + "]"
	case *types.Array:
		return fmt.Sprintf("[%d]", t.Len())
	}
	return "[]"
}

// structRef names a struct for which the generator will put in the builder.
func (s *structCopy) structRef(t types.Type, f field) string {
	builders := s.existingBuilder(s.ctx, t)
	if builders == "" {
		return s.pkg.ref(s.structOf(t, f))
	}
	object := objectOf(t)
	d := s.packageAt(s.pathInCopy(object.Pkg().Path())).standIn(object.Name())
	if !isBuiltIn(nameOf(t)) {
		s.mapped[d.pkg.path+"."+d.name+":"+s.pathInCopy(builders)] = true
	}
	// The setters of an embedded struct are written again on its owner.
	if f.embedded {
		body := &structCopy{copier: s.copier, pkg: d.pkg, isExisting: true}
		d.pkg.declarations[d.name] = "type " + d.name + " struct {\n" + body.members(t, false) + "}"
	}
	return s.pkg.ref(d)
}

// nested writes a collection of collections, which the generator copies as it is, with builders inside.
func (s *structCopy) nested(t types.Type, f field) string {
	if !isStruct(t) {
		return s.collection(t, f) + s.nested(itemOf(t), f)
	}
	const suffix = "ApplyConfiguration"
	if builders := s.existingBuilder(s.ctx, t); builders != "" {
		return s.pkg.ref(s.packageAt(s.pathInCopy(builders)).standIn(objectOf(t).Name() + suffix))
	}
	d := s.structOf(t, f)
	s.reached = append(s.reached, s.pkg.ref(d))
	return s.pkg.ref(s.packageAt(s.generatedPath(d.pkg)).standIn(d.name + suffix))
}

// plain writes a type that the builder holds as it is. One that cannot be named
// from there gives way to what it is made of.
func (s *structCopy) plain(t types.Type, f field, depth int) string {
	if t.Underlying() == types.Typ[types.Invalid] {
		s.problemf("%s: the type of %s is not declared", s.position(f.Pos()), f.Name())
	}
	if object := objectOf(t); object != nil && s.canName(t) {
		return s.pkg.ref(s.packageAt(s.pathInCopy(object.Pkg().Path())).standIn(object.Name() + markPlain))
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
