package calls

import (
	"go/types"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/controllers/flow"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gotypes"
)

// This file decides whether an assignment replaces a part of an object, or only adds to it. That sets how wide a
// field's [OwnedPath] is: cm.Data = data owns all of data, and cm.Data["a"] = b owns only data[a].

// assignments collects the assignments to one object.
type assignments struct {
	// origins are the inputs that the whole object is a copy of, such as the Get that filled it.
	origins []*flow.Input
	// replaced holds the paths that are assigned, kept those that get their stored content back, and filled those with
	// an assignment below them.
	replaced, kept, filled map[assignedKey]bool
	// emptyTests caches, for each event, the guards that need something to be nil or empty.
	emptyTests map[*flow.Event][]flow.Guard
}

// assignedKey is a path, together with the phase of the object's life in which it is set.
type assignedKey struct {
	path                string
	isEdit, isOnlyIfNew bool
}

func (f Field) keyAt(depth int) assignedKey {
	return assignedKey{strings.Join(f.Path[:depth], "."), f.IsEdit, f.IsOnlyIfNew}
}

func newAssignments(ofObject []flow.Source) *assignments {
	all := &assignments{
		replaced:   map[assignedKey]bool{},
		kept:       map[assignedKey]bool{},
		filled:     map[assignedKey]bool{},
		emptyTests: map[*flow.Event][]flow.Guard{},
	}
	for _, s := range ofObject {
		if !s.IsComputed {
			all.origins = append(all.origins, s.Input)
		}
	}
	return all
}

// add records an assignment, and sets f's IsOnlyIfNew and isPutBack. isUnseen is true if the assignment merges unknown
// fields into a struct.
func (all *assignments) add(f *Field, a flow.Assignment) (isUnseen bool) {
	f.IsOnlyIfNew = all.isOnlyIfEmpty(a.Placed, isOnlyInStored)
	for depth := 1; depth < len(f.Path); depth++ {
		all.filled[f.keyAt(depth)] = true
	}
	// A new map or list that gets the entries of the stored one replaces nothing.
	if unknown := slices.Index(f.steps, ""); unknown > 0 && all.isFromStored(*f, unknown) {
		all.kept[f.keyAt(unknown)] = true
	}
	here, layout := sourcePath(f.Path), layoutOf(*f, a)
	isSamePlace := func(s flow.Source) bool { return s.Path == here }
	isOther := func(s flow.Source) bool { return !all.isOwn(s) || s.IsComputed || !isSamePlace(s) }
	f.isPutBack = layout != scalar && len(f.Sources) > 0 && !slices.ContainsFunc(f.Sources, isOther)
	switch {
	case a.Adds:
		return layout == structure && len(f.Sources) > 0 && !f.isPutBack
	case f.isPutBack || (layout == collection && all.isFromStored(*f, len(f.Path))):
	case layout != scalar && all.isOnlyIfEmpty(a.Placed, isSamePlace): // it only initialises a nil map
	default:
		all.replaced[f.keyAt(len(f.Path))] = true
	}
	return false
}

// assignedDepth returns the length of the shortest prefix of f's path that is replaced, or 0.
func (all *assignments) assignedDepth(f Field) int {
	for depth := 1; depth <= len(f.Path); depth++ {
		if prefix := f.keyAt(depth); all.replaced[prefix] && !all.kept[prefix] {
			return depth
		}
	}
	return 0
}

func (all *assignments) hasContent(f Field) bool { return all.filled[f.keyAt(len(f.Path))] }

func (all *assignments) isOwn(s flow.Source) bool { return slices.Contains(all.origins, s.Input) }

// isFromStored reports whether f's value derives from what the object itself held at a prefix of f's path.
func (all *assignments) isFromStored(f Field, depth int) bool {
	prefix := sourcePath(f.Path[:depth]) + "."
	return slices.ContainsFunc(f.Sources, func(s flow.Source) bool {
		return all.isOwn(s) && (strings.HasPrefix(prefix, s.Path+".") || strings.HasPrefix(s.Path, prefix))
	})
}

// isOnlyIfEmpty reports whether an event happens only if a part of the object that isPart accepts is nil or empty.
func (all *assignments) isOnlyIfEmpty(e *flow.Event, isPart func(flow.Source) bool) bool {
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

// isOnlyInStored reports whether a source is a field that every stored object has, and a new object lacks.
func isOnlyInStored(s flow.Source) bool {
	return s.Within("metadata.uid") || s.Within("metadata.resourceVersion") || s.Within("metadata.creationTimestamp")
}

// sourcePath writes a field's path in the syntax of [flow.Source].
func sourcePath(path []string) string {
	return strings.ReplaceAll("."+strings.Join(path, "."), anyItem, flow.AnyKey)
}

// layout says whether a value is a scalar, a struct, or a map or list in JSON.
type layout int

const (
	scalar layout = iota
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
	return scalar
}
