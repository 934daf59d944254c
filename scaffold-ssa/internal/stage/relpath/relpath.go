// Package relpath has predicates on slash-separated paths, such as import paths and paths relative to a project. It
// must not look at the disk.
package relpath

import (
	"slices"
	"strings"
)

// Within reports whether name is dir or lies below it.
func Within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// WithinAny reports whether name is one of dirs or lies below one.
func WithinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(name, dir) })
}

// HasElement reports whether a path has an element with one of these names.
func HasElement(name string, parts ...string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return slices.Contains(parts, part)
	})
}

// HiddenFromGo reports whether the go command's ./... pattern skips a path.
func HiddenFromGo(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "vendor" || part == "testdata" || strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".")
	})
}
