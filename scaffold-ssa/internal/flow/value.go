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
	// Sources are the inputs that a number, a bool or a string comes from.
	Sources []Source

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
	// Machine stands for files and the network.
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

// mostOfEach bounds the texts and the unremarkable sources of a value, which a long function would pile up.
const mostOfEach = 32

// Or is the value that may be either.
func (v Value) Or(other Value) Value {
	either := Value{
		Cells:      union(v.Cells, other.Cells),
		Texts:      union(v.Texts, other.Texts),
		IsComputed: v.IsComputed || other.IsComputed,
		Sources:    union(v.Sources, other.Sources),
		closures:   union(v.closures, other.closures),
	}
	if len(either.Texts) > mostOfEach {
		either.Texts = either.Texts[:mostOfEach]
		either.IsComputed = true
	}
	if len(either.Sources) > mostOfEach {
		either.Sources = firstOfEachInput(either.Sources)
	}
	for i := range max(len(v.tuple), len(other.tuple)) {
		either.tuple = append(either.tuple, v.result(i).Or(other.result(i)))
	}
	return either
}

// firstOfEachInput keeps the first sources, and of the later ones those that bring a known input of their own.
func firstOfEachInput(sources []Source) []Source {
	kept := slices.Clone(sources[:mostOfEach])
	for _, s := range sources[mostOfEach:] {
		isLike := func(k Source) bool { return k.Input == s.Input || (k.Origin == s.Origin && s.Origin != Server) }
		if !slices.ContainsFunc(kept, isLike) {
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
	made := Value{Texts: v.Texts, IsComputed: true}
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
	a = slices.Clip(a)
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(a, item)
		}
	}
	return a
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
