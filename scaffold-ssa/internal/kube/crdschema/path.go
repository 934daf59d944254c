package crdschema

import (
	"regexp"
	"slices"
	"strings"
)

// Path leads from the top of an object to a field of its schema. Unlike a fieldpath.Path, which names one item of a
// list, it names all items at once.
type Path []string

// Each stands in a Path for every item of a list or value of a map.
const Each = "[*]"

// To returns p with one more step. The result shares no memory with p.
func (p Path) To(name string) Path { return append(slices.Clip(p), name) }

// HasPrefix reports whether p is prefix or leads through it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// String writes the path as in spec.ports[*].name.
func (p Path) String() string { return strings.ReplaceAll(strings.Join(p, "."), "."+Each, Each) }

// In names the field with its Kind, as in Widget.spec.size.
func (p Path) In(kind string) string { return append(Path{kind}, p...).String() }

// At returns the schema at a path, or nil if a step of the path is not declared.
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

// IsInAtomic reports whether a field lies inside an atomic value, which a manager can only own as a whole.
func IsInAtomic(s *Schema, at Path) bool {
	for i := range at {
		if holder := At(s, at[:i]); holder != nil && !SharesMembers(holder) {
			return true
		}
	}
	return false
}

// step matches the first step of a field path as the server writes it: name, [0], [key] or [name="a"].
var step = regexp.MustCompile(`^(?:\[(?:"(?:[^"\\]|\\.)*"|[^\]])*\]|[^.\[]+)\.?`)

// PathOf turns a field path from a server's error, such as spec.ports[0].name, into a Path. It stops at the first step
// that the schema does not declare.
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
