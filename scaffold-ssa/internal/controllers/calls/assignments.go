package calls

import (
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file tells an assignment that replaces a part of an object from one that adds to it.

// assignments are those to one object.
type assignments struct {
	// origins are the inputs from which the object has come as a whole.
	origins []*flow.Input
	// replaced are the places that are assigned, kept those that get their stored content back,
	// and filled those that have an assignment below them.
	replaced, kept, filled map[assignedPlace]bool
	// emptyTests has the guards of each event that need something to be nil or empty.
	emptyTests map[*flow.Event][]flow.Guard
}

// assignedPlace keeps apart what is set in different phases of an object's life.
type assignedPlace struct {
	path                string
	isEdit, isOnlyIfNew bool
}

func (f Field) placeKey(depth int) assignedPlace {
	return assignedPlace{strings.Join(f.Path[:depth], "."), f.IsEdit, f.IsOnlyIfNew}
}

func newAssignments(ofObject []flow.Source) *assignments {
	all := &assignments{
		replaced:   map[assignedPlace]bool{},
		kept:       map[assignedPlace]bool{},
		filled:     map[assignedPlace]bool{},
		emptyTests: map[*flow.Event][]flow.Guard{},
	}
	for _, s := range ofObject {
		if !s.IsComputed {
			all.origins = append(all.origins, s.Input)
		}
	}
	return all
}

// add completes the field of an assignment. isUnseen says that this merges unknown fields into a struct.
func (all *assignments) add(f *Field, a flow.Assignment) (isUnseen bool) {
	f.IsOnlyIfNew = all.isBehindEmpty(a.Placed, isOnlyInStored)
	for depth := 1; depth < len(f.Path); depth++ {
		all.filled[f.placeKey(depth)] = true
	}
	// A new map or list that gets the entries of the stored one replaces nothing.
	if unknown := slices.Index(f.steps, ""); unknown > 0 && all.isFromStored(*f, unknown) {
		all.kept[f.placeKey(unknown)] = true
	}
	here, layout := sourcePath(f.Path), layoutOf(*f, a)
	isSamePlace := func(s flow.Source) bool { return s.Path == here }
	isOther := func(s flow.Source) bool { return !all.isOwn(s) || s.IsComputed || !isSamePlace(s) }
	f.isPutBack = layout != single && len(f.Sources) > 0 && !slices.ContainsFunc(f.Sources, isOther)
	switch {
	case a.Adds:
		return layout == structure && len(f.Sources) > 0 && !f.isPutBack
	case f.isPutBack || (layout == collection && all.isFromStored(*f, len(f.Path))):
	case layout != single && all.isBehindEmpty(a.Placed, isSamePlace): // it makes a map that is nil
	default:
		all.replaced[f.placeKey(len(f.Path))] = true
	}
	return false
}

// assignedDepth is that of the outermost place around a field that is replaced, or 0.
func (all *assignments) assignedDepth(f Field) int {
	for depth := 1; depth <= len(f.Path); depth++ {
		if place := f.placeKey(depth); all.replaced[place] && !all.kept[place] {
			return depth
		}
	}
	return 0
}

func (all *assignments) hasContent(f Field) bool { return all.filled[f.placeKey(len(f.Path))] }

func (all *assignments) isOwn(s flow.Source) bool { return slices.Contains(all.origins, s.Input) }

// isFromStored reports whether a field's value derives from what the object has had at the start of its path.
func (all *assignments) isFromStored(f Field, depth int) bool {
	place := sourcePath(f.Path[:depth]) + "."
	return slices.ContainsFunc(f.Sources, func(s flow.Source) bool {
		return all.isOwn(s) && (strings.HasPrefix(place, s.Path+".") || strings.HasPrefix(s.Path, place))
	})
}

// isBehindEmpty reports whether an event happens only if some part of the object is nil or empty.
func (all *assignments) isBehindEmpty(e *flow.Event, isPart func(flow.Source) bool) bool {
	if len(all.origins) == 0 {
		return false
	}
	tests, isKnown := all.emptyTests[e]
	if !isKnown {
		tests = slices.DeleteFunc(e.Guards(nil), func(g flow.Guard) bool { return !g.NeedsEmpty() })
		all.emptyTests[e] = tests
	}
	return slices.ContainsFunc(tests, func(g flow.Guard) bool {
		return slices.ContainsFunc(g.Sources, func(s flow.Source) bool { return all.isOwn(s) && isPart(s) })
	})
}

// isOnlyInStored reports whether a source is a field that every stored object has, and no new one.
func isOnlyInStored(s flow.Source) bool {
	return s.Within("metadata.uid") || s.Within("metadata.resourceVersion") || s.Within("metadata.creationTimestamp")
}

func sourcePath(path []string) string {
	return strings.ReplaceAll("."+strings.Join(path, "."), anyItem, flow.AnyKey)
}

// layout is how a value divides.
type layout int

const (
	single layout = iota
	structure
	collection
)

func layoutOf(f Field, a flow.Assignment) layout {
	if f.isShared() && len(f.Path) == 2 {
		return collection
	}
	for _, c := range append([]*flow.Cell{a.Path[len(a.Path)-1]}, a.Cells...) {
		if c.Type == nil || types.IsInterface(c.Type) {
			continue
		}
		_, isStruct := gotypes.Deref(c.Type).Underlying().(*types.Struct)
		switch elem := gotypes.Elem(c.Type); {
		case gotypes.WritesOwnJSON(c.Type):
		case isStruct:
			return structure
		case elem != nil && !types.Identical(elem, types.Typ[types.Byte]):
			return collection
		}
		break
	}
	return single
}
