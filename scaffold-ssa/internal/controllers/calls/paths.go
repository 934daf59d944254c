package calls

import (
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
)

// This file works out which path a hand-over must take for a field. The path must reach no further than the assignment
// did: a hand-over takes everything below it, even what another program wrote under the same manager name.

// OwnedPath is a part of an object that the code owns, in the syntax of an Owner's Paths. Path is empty if the code
// owns nothing there.
type OwnedPath struct {
	Path string
	// IsOpen marks a map or list of which the code owns only some entries, whose keys the source does not show.
	IsOpen bool
}

// AssignedPath returns what the code owns by setting the field in an object that it has read.
func (f Field) AssignedPath() (OwnedPath, *Uncertainty) { return f.ownedPath(f.assigned) }

// ReplacedPath returns what the code owns by setting the field in an object that it has built, and that replaces the
// stored one.
func (f Field) ReplacedPath() (OwnedPath, *Uncertainty) { return f.ownedPath(f.topDepth()) }

// EnclosingPaths lists the paths that contain the field, widest first. They start at the likes of spec.template, or at
// the entry if that is a map, as in metadata.labels[app].
func (f Field) EnclosingPaths() []string {
	var paths []string
	for depth := 1; depth <= len(f.steps) && f.steps[depth-1] != ""; depth++ {
		hasEntry := depth < len(f.steps) && strings.HasPrefix(f.steps[depth], "[")
		if depth > f.topDepth() || (depth == f.topDepth() && !hasEntry) {
			paths = append(paths, f.prefix(depth))
		}
	}
	return paths
}

// ownedPath takes the length of the prefix of Path that the code owns as a whole, or 0 if the code only adds.
func (f Field) ownedPath(depth int) (OwnedPath, *Uncertainty) {
	if f.Uncertainty != nil && f.isUncertain(depth) {
		return OwnedPath{}, f.Uncertainty
	}
	unknown := slices.Index(f.steps, "")
	switch {
	case f.isShared() && len(f.Path) > 2 && unknown != 2:
		return OwnedPath{Path: f.prefix(3)}, nil
	case f.Within("stringData") && len(f.Path) > 1 && unknown != 1: // the server merges it into data, key by key
		return OwnedPath{Path: f.prefix(2)}, nil
	case f.isPutBack || (depth == 0 && unknown < 0 && len(f.Sources) == 0):
		return OwnedPath{}, nil
	case unknown >= 0 && (depth == 0 || unknown < depth):
		return OwnedPath{Path: f.prefix(unknown), IsOpen: true}, nil
	case depth == 0:
		return OwnedPath{Path: f.prefix(len(f.Path)), IsOpen: true}, nil
	case f.Within("status.conditions"):
		return OwnedPath{Path: f.prefix(2), IsOpen: true}, nil
	case f.Within("metadata"):
		depth = f.topDepth()
	}
	return OwnedPath{Path: f.prefix(depth)}, nil
}

// isUncertain reports whether the field's Uncertainty matters. An unseen change does not, if it is inside something
// that the code owns as a whole anyway.
func (f Field) isUncertain(depth int) bool {
	known := len(f.Path)
	if i := slices.Index(f.Path, UnknownField); i >= 0 {
		known = i
	}
	return f.Uncertainty.Cause != Unfollowed || depth == 0 || depth > known
}

func (f Field) topDepth() int {
	if f.Within("metadata", "spec", Status) {
		return min(2, len(f.Path))
	}
	return 1
}

// isShared reports whether the field is in a map or list that many managers write to.
func (f Field) isShared() bool {
	return f.Within("metadata.labels", "metadata.annotations", "status.conditions")
}

// prefix returns the first steps of the field in the syntax of an Owner's Paths.
func (f Field) prefix(depth int) string {
	return strings.TrimPrefix(strings.Join(f.steps[:depth], ""), ".")
}

var plainName = regexp.MustCompile(`^[\w-]+$`)

// stepsOf writes each name of a path in the syntax of an Owner's Paths. cells are the cells that the names stand for.
func stepsOf(path []string, cells []*flow.Cell) []string {
	steps := make([]string, len(path))
	for i, name := range path {
		isKey := i > 0 && (isTypedMap(cells[i-1].Type) || (i == 2 && path[0] == "metadata"))
		switch {
		case cells[i].Step.IsItem && name != anyItem:
			steps[i] = name
		case name == "" || strings.ContainsAny(name, "[]") || slices.Contains(unknownNames, name):
		case isKey || !plainName.MatchString(name):
			steps[i] = "[" + name + "]"
		default:
			steps[i] = "." + name
		}
	}
	return steps
}

var unknownNames = []string{flow.AnyKey, UnknownField, foundItem}

// isTypedMap reports whether t is a map with a concrete element type. The keys of a map[string]any are mostly fields.
func isTypedMap(t types.Type) bool {
	if t == nil {
		return false
	}
	entries, isMap := t.Underlying().(*types.Map)
	return isMap && !types.IsInterface(entries.Elem())
}
