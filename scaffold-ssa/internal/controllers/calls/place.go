package calls

import (
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
)

// This file names the place that a field stands for in a hand-over. That must reach no further than the
// assignment did: a path takes all that an old manager's namesake has written below it, too.

// Place is a part of an object, as an Owner's Paths name it. Its path is empty if there is nothing to name.
type Place struct {
	Path string
	// IsOpen marks a map or a list in which the code sets some entries, whose keys the source does not show.
	IsOpen bool
}

// Assigned is what the code replaces with the field in an object that it has read.
func (f Field) Assigned() (Place, *Doubt) { return f.placeAt(f.assigned) }

// Replaced is what the field stands for in an object that the code has built, and sends in the stored one's place.
func (f Field) Replaced() (Place, *Doubt) { return f.placeAt(f.topDepth()) }

// Around has the paths that the field lies in, from its part of the object inwards. An entry is a part of its own.
func (f Field) Around() []string {
	var paths []string
	for depth := 1; depth <= len(f.steps) && f.steps[depth-1] != ""; depth++ {
		hasEntry := depth < len(f.steps) && strings.HasPrefix(f.steps[depth], "[")
		if depth > f.topDepth() || (depth == f.topDepth() && !hasEntry) {
			paths = append(paths, f.spelled(depth))
		}
	}
	return paths
}

// placeAt takes the depth from which all is the code's, or 0 if it only adds.
func (f Field) placeAt(depth int) (Place, *Doubt) {
	if f.Doubt != nil && f.isInDoubt(depth) {
		return Place{}, f.Doubt
	}
	unknown := slices.Index(f.steps, "")
	switch {
	case f.isShared() && len(f.Path) > 2 && unknown != 2:
		return Place{Path: f.spelled(3)}, nil
	case f.Within("stringData") && len(f.Path) > 1 && unknown != 1: // the server merges it into data, key by key
		return Place{Path: f.spelled(2)}, nil
	case f.isPutBack || (depth == 0 && unknown < 0 && len(f.Sources) == 0):
		return Place{}, nil
	case unknown >= 0 && (depth == 0 || unknown < depth):
		return Place{Path: f.spelled(unknown), IsOpen: true}, nil
	case depth == 0:
		return Place{Path: f.spelled(len(f.Path)), IsOpen: true}, nil
	case f.Within("status.conditions"):
		return Place{Path: f.spelled(2), IsOpen: true}, nil
	case f.Within("metadata"):
		depth = f.topDepth()
	}
	return Place{Path: f.spelled(depth)}, nil
}

// isInDoubt is false for an unseen change within a place that is the code's as a whole.
func (f Field) isInDoubt(depth int) bool {
	known := len(f.Path)
	if i := slices.Index(f.Path, Somewhere); i >= 0 {
		known = i
	}
	return f.Doubt.Cause != Unfollowed || depth == 0 || depth > known
}

func (f Field) topDepth() int {
	if f.Within("metadata", "spec", Status) {
		return min(2, len(f.Path))
	}
	return 1
}

// isShared reports whether the field is in a map or a list that many managers write to.
func (f Field) isShared() bool {
	return f.Within("metadata.labels", "metadata.annotations", "status.conditions")
}

func (f Field) spelled(depth int) string {
	return strings.TrimPrefix(strings.Join(f.steps[:depth], ""), ".")
}

var plainName = regexp.MustCompile(`^[\w-]+$`)

// stepsOf spells a path that leads through cells.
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

var unknownNames = []string{flow.AnyKey, Somewhere, foundItem}

// isTypedMap is false for the map of an unstructured object, whose keys are mostly fields.
func isTypedMap(t types.Type) bool {
	if t == nil {
		return false
	}
	entries, isMap := t.Underlying().(*types.Map)
	return isMap && !types.IsInterface(entries.Elem())
}
