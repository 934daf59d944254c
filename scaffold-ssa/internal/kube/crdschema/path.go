package crdschema

import (
	"regexp"
	"slices"
	"strings"
)

// Path leads from the top of an object to a field of its schema. A fieldpath.Path
// cannot stand in: it names one item of a list, and this names all of them.
type Path []string

// Each stands in a Path for every item of a list or value of a map.
const Each = "[*]"

// To is a longer path that shares no memory with p.
func (p Path) To(name string) Path { return append(slices.Clip(p), name) }

// HasPrefix reports whether p is prefix or leads through it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// String writes the path as in spec.ports[*].name.
func (p Path) String() string { return strings.ReplaceAll(strings.Join(p, "."), "."+Each, Each) }

// In names the field with its Kind, as in Widget.spec.size.
func (p Path) In(kind string) string { return append(Path{kind}, p...).String() }

// At is the schema that a path leads to, or nil if the schema does not name each of its steps.
func At(s *Schema, at Path) *Schema {
	for _, name := range at {
		switch {
		case s == nil:
		case name == Each:
			s = Items(s)
		default:
			s = Property(s, name)
		}
	}
	return s
}

// IsInAtomic reports whether a field lies inside a value of which no manager can own a part.
func IsInAtomic(s *Schema, at Path) bool {
	for i := range at {
		if holder := At(s, at[:i]); holder != nil && !SharesMembers(holder) {
			return true
		}
	}
	return false
}

// step matches the start of a field as the server writes it: .name, [0], [key] or [name="a"].
var step = regexp.MustCompile(`^(?:\[(?:"(?:[^"\\]|\\.)*"|[^\]])*\]|[^.\[]+)\.?`)

// PathOf reads a field as the server writes it, as far as the schema knows it.
func PathOf(s *Schema, field string) Path {
	var at Path
	for field = strings.TrimPrefix(field, "."); field != ""; {
		next := step.FindString(field)
		name := strings.TrimSuffix(next, ".")
		// A property's own name may hold dots.
		for _, property := range PropertyNames(s) {
			if field == property || strings.HasPrefix(field, property+".") || strings.HasPrefix(field, property+"[") {
				name = property
				next = property
			}
		}
		switch {
		case next == "":
			return at
		case Items(s) != nil:
			at, s = at.To(Each), Items(s)
		case Property(s, name) != nil:
			at, s = at.To(name), Property(s, name)
		case name[0] == '[':
			return at
		default:
			return at.To(name) // an unknown field, or one that is newly required
		}
		field = strings.TrimPrefix(field[len(next):], ".")
	}
	return at
}
