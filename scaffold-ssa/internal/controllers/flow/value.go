package flow

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// Value is all that an expression may evaluate to. The zero Value is nil, or a constant that is not tracked.
type Value struct {
	// Cells are what a pointer, map, slice or interface may refer to. For a struct, they are where it is stored.
	Cells []*Cell
	// Strings are the constants that a string may equal. If IsComputed is set, it is only made from them.
	Strings    []string
	IsComputed bool
	// areKeys marks the key of a range loop over a map. Its Strings are whole keys even if IsComputed is set, which
	// then means that the map has unknown keys too.
	areKeys bool
	// Sources are the inputs that a number, a bool or a string derives from.
	Sources []Source
	// ErrorSites are the events at which an error was made, mostly library calls. A bool such as err != nil has those
	// of the error that it tests.
	ErrorSites []*Event

	closures []*closure
	tuple    []Value
	// constBool is set for a bool whose value is known.
	constBool *bool
}

type closure struct {
	*ssa.Function
	bindings []Value
	// made is the MakeClosure instruction, or nil for a plain function.
	made ssa.Instruction
}

type Origin int

const (
	// Unknown is the origin of an entry point's parameters, and of a library's variables and results.
	Unknown Origin = iota
	Server
	Clock
	Random
	File
)

// Input is data that enters the program from outside.
type Input struct {
	Origin Origin
	At     *Event
	// Name is the library function or variable, the type of the parameter, or whatever the [Model] has chosen.
	Name string
}

// Source is the part of an input that a value derives from.
type Source struct {
	*Input
	// Path leads from the input to the part, as in ".spec.size". It is empty for the whole input.
	Path string
	// IsComputed is false for a plain copy of the part, and true for a value that was calculated from it.
	IsComputed bool
}

// Within reports whether the source is at or below a path, such as "spec.size".
func (s Source) Within(path string) bool { return strings.HasPrefix(s.Path+".", "."+path+".") }

func String(s string) Value { return Value{Strings: []string{s}} }

// Ref returns a value that refers to any of the cells.
func Ref(cells ...*Cell) Value { return Value{Cells: cells} }

// Constants lists the values of a string that can only be a constant. For any other it returns nil.
func (v Value) Constants() []string {
	if v.IsComputed || len(v.Sources) > 0 {
		return nil
	}
	return v.Strings
}

// maxPerValue limits the strings, sources and error sites of a value, which a long function would pile up.
const maxPerValue = 32

// Or returns the join of two values: the value that may be either.
func (v Value) Or(other Value) Value {
	either := Value{
		Cells:      union(v.Cells, other.Cells),
		Strings:    v.Strings,
		IsComputed: v.IsComputed || other.IsComputed,
		Sources:    joinSources(v.Sources, other.Sources),
		ErrorSites: v.ErrorSites,
		areKeys:    v.hasWholeStrings() && other.hasWholeStrings() && (v.areKeys || other.areKeys),
		closures:   union(v.closures, other.closures),
	}
	if len(v.ErrorSites) < maxPerValue {
		either.ErrorSites = union(v.ErrorSites, other.ErrorSites)
	}
	if len(v.Strings) < maxPerValue {
		either.Strings = union(v.Strings, other.Strings)
	} else if len(other.Strings) > 0 {
		either.IsComputed = true
	}
	for i := range max(len(v.tuple), len(other.tuple)) {
		either.tuple = append(either.tuple, v.result(i).Or(other.result(i)))
	}
	return either
}

func (v Value) hasWholeStrings() bool { return v.areKeys || !v.IsComputed }

// joinSources returns the union of two lists. Once the list is full, it only takes a source that says something new:
// one with another origin, or from a Server input of another name.
func joinSources(kept, more []Source) []Source {
	if len(kept) == 0 {
		return more
	}
	kept = slices.Clip(kept)
	for _, s := range more {
		isLike := func(k Source) bool { return k.Origin == s.Origin && (s.Origin != Server || k.Name == s.Name) }
		if !slices.Contains(kept, s) && (len(kept) < maxPerValue || !slices.ContainsFunc(kept, isLike)) {
			kept = append(kept, s)
		}
	}
	return kept
}

func (v Value) result(index int) Value {
	if index < len(v.tuple) {
		return v.tuple[index]
	}
	return Value{}
}

// computed returns the result of some calculation on v.
func (v Value) computed() Value {
	made := Value{Strings: v.Strings, IsComputed: true, ErrorSites: v.ErrorSites}
	for _, s := range v.Sources {
		s.IsComputed = true
		made.Sources = union(made.Sources, []Source{s})
	}
	return made
}

// concat returns a + b. Constants stay constants.
func concat(a, b Value) Value {
	if len(a.Constants()) == 0 || len(b.Constants()) == 0 {
		return a.Or(b).computed()
	}
	var joined Value
	for _, left := range a.Strings {
		for _, right := range b.Strings {
			joined = joined.Or(String(left + right))
		}
	}
	return joined
}

// union returns the items of a, and then those of b that a lacks. It changes neither.
func union[T comparable](a, b []T) []T {
	if len(a) == 0 {
		return b
	}
	all := orderedSet[T]{items: slices.Clip(a)}
	all.add(b...)
	return all.items
}

// orderedSet is a set that keeps insertion order, so that the results of a run are deterministic.
type orderedSet[T comparable] struct {
	items []T
	// has is an index of items. Most sets are tiny, so it is only built once linear searches get costly.
	has      map[T]bool
	searches int
}

func (s *orderedSet[T]) add(items ...T) {
	const few = 16
	for _, item := range items {
		if s.searches++; s.has == nil && s.searches > few && len(s.items) > few {
			s.has = make(map[T]bool, len(s.items))
			for _, known := range s.items {
				s.has[known] = true
			}
		}
		if s.has[item] || (s.has == nil && slices.Contains(s.items, item)) {
			continue
		}
		s.items = append(s.items, item)
		if s.has != nil {
			s.has[item] = true
		}
	}
}

func isScalar(t types.Type) bool {
	_, isBasic := t.Underlying().(*types.Basic)
	return isBasic
}

// isAggregate reports whether t is a struct or an array, whose content an assignment copies.
func isAggregate(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return true
	}
	return false
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

func isBool(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsBoolean != 0
}
