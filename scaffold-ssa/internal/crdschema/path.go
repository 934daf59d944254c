package crdschema

import (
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
