// Package jsonobj reads, edits and compares Kubernetes objects as plain JSON values. It must not know the project's Go
// types or any server.
package jsonobj

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

type (
	// Value is any JSON value, with whole numbers as int64.
	Value  = any
	Object = map[string]Value
	List   = []Value
)

// Decode parses one JSON object.
func Decode(data []byte) (Object, error) {
	var o Object
	err := kjson.Unmarshal(data, &o)
	return o, err
}

// Encode returns a value as JSON, with sorted keys.
func Encode(v Value) json.RawMessage {
	data, _ := json.Marshal(v) // a Value always encodes
	return data
}

// Keys returns an object's keys, sorted.
func Keys(o Object) []string { return slices.Sorted(maps.Keys(o)) }

// IsEnvelope reports whether a top-level field is apiVersion, kind or metadata, which every Kind has.
func IsEnvelope(name string) bool {
	return name == "apiVersion" || name == "kind" || name == "metadata"
}

// Content returns a shallow copy of an object without apiVersion, kind and metadata.
func Content(o Object) Object {
	o = maps.Clone(o)
	maps.DeleteFunc(o, func(name string, _ Value) bool { return IsEnvelope(name) })
	return o
}

// Get returns a nested field, or nil. As in package unstructured, the path cannot lead through a list.
func Get(o Object, at ...string) Value {
	v, _, _ := unstructured.NestedFieldNoCopy(o, at...)
	return v
}

// Has reports whether a nested field is present, even if it is null.
func Has(o Object, at ...string) bool {
	_, found, _ := unstructured.NestedFieldNoCopy(o, at...)
	return found
}

// Reaches reports whether v has a value at a schema path. At each list or map on the way, one item is enough.
func Reaches(v Value, at crdschema.Path) bool { return len(ValuesAt(v, at)) > 0 }

// With returns a deep copy of an object in which a nested field is set to v.
func With(o Object, v Value, at ...string) Object {
	o = runtime.DeepCopyJSON(o)
	_ = unstructured.SetNestedField(o, v, at...) // fails only if the path leads through something other than objects
	return o
}

// Without returns a deep copy of an object from which a nested field is removed.
func Without(o Object, at ...string) Object {
	o = runtime.DeepCopyJSON(o)
	unstructured.RemoveNestedField(o, at...)
	return o
}

// ValuesAt lists the distinct values at a path, which may lead through the items of lists.
func ValuesAt(v Value, at crdschema.Path) List {
	if len(at) == 0 {
		return List{v}
	}
	inner, _ := v.(List)
	object, _ := v.(Object)
	for _, name := range Keys(object) {
		if name == at[0] || at[0] == crdschema.Each {
			inner = append(inner, object[name])
		}
	}
	var values List
	for _, member := range inner {
		for _, value := range ValuesAt(member, at[1:]) {
			if !slices.ContainsFunc(values, func(known Value) bool { return reflect.DeepEqual(known, value) }) {
				values = append(values, value)
			}
		}
	}
	return values
}

// Excerpt returns only the part of an object that lies on a path. List items on the way keep their scalar fields too,
// since those may be their keys.
func Excerpt(o Object, at crdschema.Path) Value { return excerpt(o, at, false) }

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

// HasKeys reports whether a list item is the one that managedFields names by these keys.
// The item may omit a key that has a default.
func HasKeys(item Object, keys value.FieldList) bool {
	return !slices.ContainsFunc(keys, func(key value.Field) bool {
		own, has := item[key.Name]
		return has && !value.Equals(value.NewValueInterface(own), key.Value)
	})
}
