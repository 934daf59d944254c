//go:build go1.21

package main

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// fault is a field that could not be set as asked.
type fault struct {
	Path []string
	// Why is "setter" for one that is missing or wrong, "shape" for a builder that
	// cannot hold the value, and "value" for one that the field's own type refuses.
	Why string
}

type building struct{ faults []fault }

var byResult = map[reflect.Type]reflect.Value{}

func isBuilder(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && strings.HasSuffix(t.Name(), "ApplyConfiguration")
}

func deref(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

func with(path []string, name string) []string { return append(slices.Clip(path), name) }

// fill sets fields through the setters of builder. They belong to the struct
// type owner, which is the builder's own or that of a struct embedded at index.
func (b *building) fill(builder reflect.Value, owner reflect.Type, index []int, fields map[string]any, path []string) {
	for name, value := range fields {
		at := with(path, name)
		field, ok := fieldFor(owner, name)
		if !ok {
			b.faults = append(b.faults, fault{at, "setter"})
			continue
		}
		field.Index = append(slices.Clip(index), field.Index...)
		// The setters of an embedded struct, such as metadata, are on its owner.
		if inner, isObject := value.(map[string]any); isObject && field.Anonymous && isBuilder(deref(field.Type)) {
			b.fill(builder, deref(field.Type), field.Index, inner, at)
			continue
		}
		setter := builder.MethodByName("With" + field.Name)
		if setter.IsValid() && setter.Type().NumIn() == 1 && setter.Type().Out(0) == builder.Type() && fits(setter.Type().In(0), field.Type) {
			arg, ok := b.make(setter.Type().In(0), value, at)
			if !ok {
				continue
			}
			if setsOnly(builder.Type(), field, arg) {
				call(setter, arg)
				continue
			}
		}
		// As a user would, go on by setting the field itself.
		b.faults = append(b.faults, fault{at, "setter"})
		if arg, ok := b.make(field.Type, value, at); ok {
			reach(builder, field.Index).Set(arg)
		}
	}
}

func call(setter, arg reflect.Value) {
	if setter.Type().IsVariadic() {
		setter.CallSlice([]reflect.Value{arg})
	} else {
		setter.Call([]reflect.Value{arg})
	}
}

// fieldFor finds the field that encoding/json gives a name: the outermost one.
func fieldFor(t reflect.Type, name string) (reflect.StructField, bool) {
	var inline []reflect.StructField
	for i := 0; i < t.NumField(); i++ {
		field := t.Field(i)
		switch tag, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case tag == name:
			return field, true
		case tag == "" && field.Anonymous && deref(field.Type).Kind() == reflect.Struct:
			inline = append(inline, field)
		}
	}
	for _, outer := range inline {
		if field, ok := fieldFor(deref(outer.Type), name); ok {
			field.Index = append([]int{outer.Index[0]}, field.Index...)
			return field, true
		}
	}
	return reflect.StructField{}, false
}

// fits reports whether a parameter is for a field of this type, pointers aside.
func fits(parameter, field reflect.Type) bool {
	parameter, field = deref(parameter), deref(field)
	if parameter != field && parameter.Kind() == field.Kind() && (field.Kind() == reflect.Slice || field.Kind() == reflect.Map) {
		return fits(parameter.Elem(), field.Elem())
	}
	return parameter == field
}

// setsOnly tries a setter on an empty builder, and reports whether it sets its
// own field and no other.
func setsOnly(builderType reflect.Type, field reflect.StructField, arg reflect.Value) bool {
	if kind := arg.Kind(); (kind == reflect.Slice || kind == reflect.Map) && arg.Len() == 0 {
		return true // nothing to set
	}
	scratch, control := reflect.New(builderType.Elem()), reflect.New(builderType.Elem())
	call(scratch.MethodByName("With"+field.Name), arg)
	own := reach(scratch, field.Index)
	if own.IsZero() {
		return false
	}
	own.SetZero()
	reach(control, field.Index)
	return reflect.DeepEqual(scratch.Interface(), control.Interface())
}

// reach returns a field of a builder, and makes the embedded structs on the way.
func reach(v reflect.Value, index []int) reflect.Value {
	for _, i := range index {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() {
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
		v = v.Field(i)
	}
	return v
}

// make turns a JSON value into one of type t, through builders where t has them.
func (b *building) make(t reflect.Type, value any, path []string) (reflect.Value, bool) {
	fields, isObject := value.(map[string]any)
	items, isList := value.([]any)
	result := reflect.New(t).Elem()
	switch kind := t.Kind(); {
	case isObject && isBuilder(t):
		builder := reflect.New(t)
		if constructor, ok := byResult[builder.Type()]; ok {
			builder = constructor.Call(nil)[0]
		}
		b.fill(builder, t, nil, fields, path)
		return builder.Elem(), true
	case kind == reflect.Pointer:
		elem, ok := b.make(t.Elem(), value, path)
		result.Set(reflect.New(t.Elem()))
		result.Elem().Set(elem)
		return result, ok
	case isList && kind == reflect.Slice && isBuilder(deref(t.Elem())):
		for _, item := range items {
			if elem, ok := b.make(t.Elem(), item, with(path, "[*]")); ok {
				result.Set(reflect.Append(result, elem))
			}
		}
		return result, true
	case isObject && kind == reflect.Map && isBuilder(deref(t.Elem())):
		result.Set(reflect.MakeMap(t))
		for key, item := range fields {
			if elem, ok := b.make(t.Elem(), item, with(path, "[*]")); ok {
				result.SetMapIndex(reflect.ValueOf(key).Convert(t.Key()), elem)
			}
		}
		return result, true
	}
	data, _ := json.Marshal(value) // it was decoded from JSON
	if err := json.Unmarshal(data, result.Addr().Interface()); err != nil {
		why := "shape"
		if _, own := result.Addr().Interface().(json.Unmarshaler); own || !isBuilder(t) && parsesItself(t, map[reflect.Type]bool{}) {
			why = "value"
		}
		b.faults = append(b.faults, fault{path, why})
		return result, false
	}
	return result, true
}

// parsesItself reports whether t, or a type in it, has rules of its own for its JSON.
func parsesItself(t reflect.Type, seen map[reflect.Type]bool) bool {
	if t = deref(t); seen[t] {
		return false
	}
	seen[t] = true
	for _, method := range []string{"UnmarshalJSON", "UnmarshalText"} {
		if _, ok := reflect.PointerTo(t).MethodByName(method); ok {
			return true
		}
	}
	switch t.Kind() {
	case reflect.Slice, reflect.Map:
		return parsesItself(t.Elem(), seen)
	case reflect.Struct:
		return slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return parsesItself(f.Type, seen) })
	}
	return false
}
