//go:build go1.23

package main

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// structCopy writes the body of one struct.
type structCopy struct {
	*copier
	pkg         *packageCopy
	isExisting  bool     // the struct's builder exists already, so its fields must stay as they are
	reached     []string // structs that need a builder, although no field of the copy refers to them
	listHelpers []string // the names from field.listHelper that are in use
}

// members returns the struct's fields as source text. A blank field makes the generator visit a struct in s.reached.
func (s *structCopy) members(t types.Type, isKind bool) string {
	text := ""
	for _, f := range s.arrange(t, isKind) {
		if !s.isKept(f) {
			text += s.complete(f)
			continue
		}
		if audit != nil {
			audit(s, f, isKind)
		}
		text += s.declared(f)
	}
	for _, name := range s.reached {
		text += "_ []" + name + "\n"
	}
	return text
}

// arrange lists the fields of the copy. Where the generator would get the setters of an embedded
// struct wrong, that struct's fields take its place. Each field gets a unique Go name.
func (s *structCopy) arrange(t types.Type, isKind bool) []field {
	var arranged, flattened []field
	for _, f := range s.allFields(t) {
		switch {
		case s.isKept(f):
			arranged = append(arranged, f)
		case f.hidden:
		case f.embedded && s.staysEmbedded(f, isKind):
			arranged = append(arranged, f)
		case f.inline:
			flattened = append(flattened, f)
		default:
			f.embedded = false
			arranged = append(arranged, f)
		}
	}
	// Go level by level, since of two fields with the same JSON name, encoding/json sends the outer one.
	seen := map[types.Type]bool{t: true}
	for i := 0; i < len(flattened); i++ {
		inner := deref(flattened[i].Type())
		for _, f := range s.fields(inner) {
			isShadowed := slices.ContainsFunc(arranged, func(outer field) bool {
				return !outer.inline && outer.jsonName == f.jsonName
			})
			switch {
			case seen[inner]:
			case f.inline:
				flattened = append(flattened, f)
			case !isShadowed:
				f.embedded = false
				arranged = append(arranged, f)
			}
		}
		seen[inner] = true
	}
	s.rename(arranged)
	return arranged
}

// rename prefixes a field's name with its struct's name if the name is taken: Labels becomes WidgetLabels.
func (s *structCopy) rename(fields []field) {
	var taken []string
	for _, f := range fields {
		if f.embedded {
			taken = append(taken, s.namesIn(f, 0)...)
		}
		taken = append(taken, "With"+f.name) // its setter
	}
	for i, f := range fields {
		if f.embedded || s.isKept(f) {
			continue
		}
		name := exported(f.name)
		for slices.Contains(taken, name) {
			prefix := "Own"
			if owner := objectOf(f.owner); owner != nil {
				prefix = exported(owner.Name())
			}
			name = prefix + name
		}
		fields[i].name = name
		taken = append(taken, name)
	}
}

// staysEmbedded reports whether the generator writes correct setters for an embedded struct.
func (s *structCopy) staysEmbedded(f field, inKind bool) bool {
	t := deref(f.Type())
	isTypeMeta := nameOf(t) == metaV1+".TypeMeta"
	if inKind && (isTypeMeta || nameOf(t) == metaV1+".ObjectMeta") {
		return true
	}
	existing := s.existingBuilder(s.ctx, t)
	switch {
	case isTypeMeta: // the constructor would invent a kind
		return false
	case !s.takesBuilder(t, f.doc):
		return false
	case existing != "" && !strings.HasPrefix(existing, "k8s.io/"): // the types of its fields are unknown
		return false
	case !f.inline && slices.ContainsFunc(s.fields(t), func(inner field) bool { return inner.embedded }):
		return false // the inner struct's setters would not allocate the outer struct
	}
	own := s.namesIn(f, 0)
	return !slices.ContainsFunc(s.fields(f.owner), func(other field) bool {
		return other.Var != f.Var && slices.ContainsFunc(s.namesIn(other, 0), func(name string) bool {
			return slices.Contains(own, name)
		})
	})
}

// maxDepth ends the descent into a recursive type.
const maxDepth = 10

// namesIn lists the Go names, methods and JSON names that a field brings into its struct.
func (l *loader) namesIn(f field, depth int) []string {
	names := []string{exported(f.name)}
	if !f.inline {
		names = append(names, "json:"+f.jsonName)
	}
	if f.listHelper() != "" {
		names = append(names, f.listHelper())
	}
	if !f.embedded || depth == maxDepth {
		return names
	}
	for _, inner := range l.fields(deref(f.Type())) {
		for _, name := range l.namesIn(inner, depth+1) {
			if f.inline || !strings.HasPrefix(name, "json:") {
				names = append(names, name)
			}
		}
	}
	return names
}

func (f field) line(name, goType, jsonName string) string {
	if f.inline {
		jsonName = ",inline"
	}
	if f.embedded {
		name = ""
	}
	return fmt.Sprintf("%s%s %s `json:%q`\n", commentText(f.doc), name, goType, jsonName)
}
