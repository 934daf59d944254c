package gotypes

import (
	"go/types"
	"sync"
)

// Index finds the fields of structs by their JSON names. It caches each struct's fields, because a walk through
// a schema looks up every field, which would take quadratic time in a wide struct. Goroutines may share it.
type Index struct {
	// structs maps a types.Type to its *structIndex.
	structs sync.Map
}

type structIndex struct {
	named  map[string]Field
	inline []Field
}

// Find returns the field that has this name in a struct's JSON, preceded by the inline fields
// that lead to it. It returns nil if there is no such field.
func (index *Index) Find(t types.Type, name string) []Field { return index.find(t, name, 0) }

func (index *Index) find(t types.Type, name string, depth int) []Field {
	fields := index.of(t)
	if f, ok := fields.named[name]; ok {
		return []Field{f}
	}
	if depth >= MaxDepth {
		return nil
	}
	for _, f := range fields.inline {
		if inner := index.find(f.Type(), name, depth+1); inner != nil {
			return append([]Field{f}, inner...)
		}
	}
	return nil
}

func (index *Index) of(t types.Type) *structIndex {
	if known, ok := index.structs.Load(t); ok {
		return known.(*structIndex)
	}
	fields := &structIndex{named: map[string]Field{}}
	for _, f := range Fields(t) {
		if _, isTaken := fields.named[f.JSONName]; f.Tagged && !isTaken {
			fields.named[f.JSONName] = f
		}
		if f.Inline() {
			fields.inline = append(fields.inline, f)
		}
	}
	index.structs.Store(t, fields)
	return fields
}
