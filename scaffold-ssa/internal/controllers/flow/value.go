package flow

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// Value is all that an expression may be.
type Value struct {
	// Cells are what a pointer, map, slice or interface refers to, or where a struct lies.
	Cells []*Cell
	// Texts are the constants that a string may be, or, if IsComputed, be made of.
	Texts      []string
	IsComputed bool
	// areKeys says that Texts are whole keys of a map all the same, which has unknown ones beside them.
	areKeys bool
	// Sources are the inputs that a number, a bool or a string comes from.
	Sources []Source
	// Failures are the places that an error comes from, or that a bool asks about: calls without source, mostly.
	Failures []*Event

	closures []*closure
	tuple    []Value
	// truth is set for a bool that can only be that.
	truth *bool
}

type closure struct {
	*ssa.Function
	bindings []Value
	// made is the instruction that mentions the function.
	made ssa.Instruction
}

// Origin says where an input is from.
type Origin int

// The origins.
const (
	// Unknown is that of an entry point's parameters, and of a library's variables and results.
	Unknown Origin = iota
	Server
	Clock
	Chance
	// Machine stands for files that are read.
	Machine
)

// Input is something that enters the program.
type Input struct {
	Origin Origin
	At     *Event
	// Name is that of a library's function or variable, or of a parameter's type.
	Name string
}

// Source is an input, or a part of it.
type Source struct {
	*Input
	// Path has the names that lead to the part, each after a dot.
	Path string
	// IsComputed tells what is made from the part from the part itself.
	IsComputed bool
}

// Within reports whether the part is the one at a path, or lies below it.
func (s Source) Within(path string) bool { return strings.HasPrefix(s.Path+".", "."+path+".") }

// Text is the value of a constant.
func Text(text string) Value { return Value{Texts: []string{text}} }

// Ref refers to cells.
func Ref(cells ...*Cell) Value { return Value{Cells: cells} }

// Constants lists what a string may be, if it can be nothing else.
func (v Value) Constants() []string {
	if v.IsComputed || len(v.Sources) > 0 {
		return nil
	}
	return v.Texts
}

// mostOfEach bounds the texts, sources and failures of a value, which a long function would pile up.
const mostOfEach = 32

// Or is the value that may be either.
func (v Value) Or(other Value) Value {
	either := Value{
		Cells:      union(v.Cells, other.Cells),
		Texts:      v.Texts,
		IsComputed: v.IsComputed || other.IsComputed,
		Sources:    joinSources(v.Sources, other.Sources),
		Failures:   v.Failures,
		areKeys:    v.hasWholeTexts() && other.hasWholeTexts() && (v.areKeys || other.areKeys),
		closures:   union(v.closures, other.closures),
	}
	if len(v.Failures) < mostOfEach {
		either.Failures = union(v.Failures, other.Failures)
	}
	if len(v.Texts) < mostOfEach {
		either.Texts = union(v.Texts, other.Texts)
	} else if len(other.Texts) > 0 {
		either.IsComputed = true
	}
	for i := range max(len(v.tuple), len(other.tuple)) {
		either.tuple = append(either.tuple, v.result(i).Or(other.result(i)))
	}
	return either
}

func (v Value) hasWholeTexts() bool { return v.areKeys || !v.IsComputed }

// joinSources takes no more into a full list, but for those of an origin or of a Kind that it lacks.
func joinSources(kept, more []Source) []Source {
	if len(kept) == 0 {
		return more
	}
	kept = slices.Clip(kept)
	for _, s := range more {
		isLike := func(k Source) bool { return k.Origin == s.Origin && (s.Origin != Server || k.Name == s.Name) }
		if !slices.Contains(kept, s) && (len(kept) < mostOfEach || !slices.ContainsFunc(kept, isLike)) {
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

// computed is what an operation makes of a value.
func (v Value) computed() Value {
	made := Value{Texts: v.Texts, IsComputed: true, Failures: v.Failures}
	for _, s := range v.Sources {
		s.IsComputed = true
		made.Sources = union(made.Sources, []Source{s})
	}
	return made
}

// concat keeps constants exact.
func concat(a, b Value) Value {
	if len(a.Constants()) == 0 || len(b.Constants()) == 0 {
		return a.Or(b).computed()
	}
	var joined Value
	for _, left := range a.Texts {
		for _, right := range b.Texts {
			joined = joined.Or(Text(left + right))
		}
	}
	return joined
}

// union never writes to its arguments.
func union[T comparable](a, b []T) []T {
	if len(a) == 0 {
		return b
	}
	all := orderedSet[T]{items: slices.Clip(a)}
	all.add(b...)
	return all.items
}

// orderedSet keeps its items in the order in which they came.
type orderedSet[T comparable] struct {
	items []T
	// has is nil until searching items has cost more than making it would.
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

// isAggregate reports whether an assignment copies the content.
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
