// Package jsonobj owns Kubernetes objects as plain JSON, and their comparison
// along a schema. It must not know Go types or servers.
package jsonobj

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

type (
	// Value is any JSON value, with whole numbers as int64.
	Value = any
	// Object is a JSON object.
	Object = map[string]Value
	// List is a JSON array.
	List = []Value
)

// Decode reads an object.
func Decode(data []byte) (Object, error) {
	var o Object
	err := kjson.Unmarshal(data, &o)
	return o, err
}

// Encode writes a value, with its keys in order.
func Encode(v Value) json.RawMessage {
	data, _ := json.Marshal(v) // it holds JSON values alone
	return data
}

// Keys lists an object's keys in order.
func Keys(o Object) []string { return slices.Sorted(maps.Keys(o)) }

// IsEnvelope reports whether a top-level field is one that every Kind has.
func IsEnvelope(name string) bool {
	return name == "apiVersion" || name == "kind" || name == "metadata"
}

// Content is an object without those fields.
func Content(o Object) Object {
	o = maps.Clone(o)
	maps.DeleteFunc(o, func(name string, _ Value) bool { return IsEnvelope(name) })
	return o
}

// Get returns the value at a path that leads through objects alone, or nil.
func Get(o Object, at ...string) Value {
	v, _, _ := unstructured.NestedFieldNoCopy(o, at...)
	return v
}

// Has reports whether there is a value at such a path, if only null.
func Has(o Object, at ...string) bool {
	_, found, _ := unstructured.NestedFieldNoCopy(o, at...)
	return found
}

// Reaches reports whether there is a value at any path, in any item of the lists and maps on its way.
func Reaches(v Value, at crdschema.Path) bool {
	if len(at) == 0 {
		return true
	}
	members, _ := v.(List)
	fields, _ := v.(Object)
	for name, member := range fields {
		if name == at[0] || at[0] == crdschema.Each {
			members = append(members, member)
		}
	}
	return slices.ContainsFunc(members, func(member Value) bool { return Reaches(member, at[1:]) })
}

// With is a copy of an object with the value at such a path set.
func With(o Object, v Value, at ...string) Object {
	o = runtime.DeepCopyJSON(o)
	_ = unstructured.SetNestedField(o, v, at...) // it fails only for another kind of path
	return o
}

// Without is a copy of an object without the value at such a path.
func Without(o Object, at ...string) Object {
	o = runtime.DeepCopyJSON(o)
	unstructured.RemoveNestedField(o, at...)
	return o
}

// Excerpt keeps the part of an object that lies on a path.
func Excerpt(o Object, at crdschema.Path) Value { return excerpt(o, at, false) }

// excerpt also keeps the scalars of list items, which may be their keys.
func excerpt(v Value, at crdschema.Path, isItem bool) Value {
	if len(at) == 0 {
		return v
	}
	switch v := v.(type) {
	case Object:
		kept := Object{}
		for name, member := range v {
			if name == at[0] || at[0] == crdschema.Each {
				kept[name] = excerpt(member, at[1:], false)
			} else if isItem && isScalar(member) {
				kept[name] = member
			}
		}
		return kept
	case List:
		kept := make(List, len(v))
		for i, item := range v {
			kept[i] = excerpt(item, at[1:], true)
		}
		return kept
	}
	return v
}

func isScalar(v Value) bool {
	switch v.(type) {
	case Object, List:
		return false
	}
	return true
}
