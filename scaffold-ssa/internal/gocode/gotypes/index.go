package gotypes

import (
	"go/types"
	"sync"
)

// Index finds the fields of structs by their names in JSON. It reads each struct once,
// as a walk through a schema asks for every field on every path. Goroutines may share it.
type Index struct {
	// structs maps a types.Type to its *structIndex.
	structs sync.Map
}

type structIndex struct {
	named  map[string]Field
	inline []Field
}

// Find returns the inline fields on the way to the field that has a name in a struct's JSON, and then that field.
// Without one it returns nil.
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
