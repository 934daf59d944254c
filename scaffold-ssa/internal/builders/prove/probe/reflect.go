//go:build go1.21

package main

import (
	"reflect"
	"slices"
	"strings"
)

func isBuilder(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && strings.HasSuffix(t.Name(), "ApplyConfiguration")
}

func deref(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

func isCollection(t reflect.Type) bool { return t.Kind() == reflect.Slice || t.Kind() == reflect.Map }

// holdsBuilders reports whether a collection has builders at any depth. A named collection is an
// API type, and has none.
func holdsBuilders(t reflect.Type) bool {
	item := deref(t.Elem())
	return isBuilder(item) || (item.Name() == "" && isCollection(item) && holdsBuilders(item))
}

// structFields are a struct's fields by their JSON names, and its inline embedded structs.
type structFields struct {
	named  map[string]reflect.StructField
	inline []reflect.StructField
}

var knownFields = map[reflect.Type]structFields{}

func fieldsOf(t reflect.Type) structFields {
	fields, isKnown := knownFields[t]
	if isKnown {
		return fields
	}
	fields.named = map[string]reflect.StructField{}
	for i := 0; i < t.NumField(); i++ {
		field := t.Field(i)
		jsonName, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if _, isTaken := fields.named[jsonName]; !isTaken {
			fields.named[jsonName] = field
		}
		if jsonName == "" && field.Anonymous && deref(field.Type).Kind() == reflect.Struct {
			fields.inline = append(fields.inline, field)
		}
	}
	knownFields[t] = fields
	return fields
}

// fieldNamed finds the field with a JSON name. As in encoding/json, the outermost one wins.
func fieldNamed(t reflect.Type, name string) (reflect.StructField, bool) {
	fields := fieldsOf(t)
	if field, ok := fields.named[name]; ok {
		return field, true
	}
	for _, outer := range fields.inline {
		if field, ok := fieldNamed(deref(outer.Type), name); ok {
			field.Index = append([]int{outer.Index[0]}, field.Index...)
			return field, true
		}
	}
	return reflect.StructField{}, false
}

// fieldAt returns a field of a builder, and allocates the embedded structs on the way to it.
func fieldAt(v reflect.Value, index []int) reflect.Value {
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

var knownMethods = map[reflect.Type]map[string]int{}

// withMethod returns a field's With… method. It keeps a table, since MethodByName would search
// thousands of setters for each field of a wide struct.
func withMethod(builder reflect.Value, field reflect.StructField) reflect.Value {
	t := builder.Type()
	if knownMethods[t] == nil {
		knownMethods[t] = map[string]int{}
		for i := 0; i < t.NumMethod(); i++ {
			knownMethods[t][t.Method(i).Name] = i
		}
	}
	i, ok := knownMethods[t]["With"+field.Name]
	if !ok {
		return reflect.Value{}
	}
	return builder.Method(i)
}

// setterOf finds the With… method for a field, if the builder has one of the right type.
func setterOf(builder reflect.Value, field reflect.StructField) (reflect.Value, bool) {
	setter := withMethod(builder, field)
	if !setter.IsValid() {
		return setter, false
	}
	signature := setter.Type()
	return setter, signature.NumIn() == 1 && signature.Out(0) == builder.Type() && fits(signature.In(0), field.Type)
}

// fits reports whether a parameter is for a field of this type, pointers aside.
func fits(parameter, field reflect.Type) bool {
	parameter = deref(parameter)
	field = deref(field)
	if parameter != field && parameter.Kind() == field.Kind() && isCollection(field) {
		return fits(parameter.Elem(), field.Elem())
	}
	return parameter == field
}

func call(setter, arg reflect.Value) {
	if setter.Type().IsVariadic() {
		setter.CallSlice([]reflect.Value{arg})
	} else {
		setter.Call([]reflect.Value{arg})
	}
}

// setsOnlyItsField tries a setter on an empty builder, and reports whether it sets its
// own field and no other.
func setsOnlyItsField(builderType reflect.Type, field reflect.StructField, arg reflect.Value) bool {
	if isCollection(arg.Type()) && arg.Len() == 0 {
		return true // nothing to set
	}
	tried := reflect.New(builderType.Elem())
	call(withMethod(tried, field), arg)
	own := fieldAt(tried, field.Index)
	if own.IsZero() {
		return false
	}
	// With that field cleared, the builder must equal one in which only the embedded structs were allocated.
	own.SetZero()
	if len(field.Index) == 1 {
		return tried.Elem().IsZero() // the same test, but fast enough for a wide struct
	}
	untouched := reflect.New(builderType.Elem())
	fieldAt(untouched, field.Index)
	return reflect.DeepEqual(tried.Interface(), untouched.Interface())
}

// holdsParser reports whether t, or a type inside it, has an UnmarshalJSON or UnmarshalText method.
func holdsParser(t reflect.Type, seen map[reflect.Type]bool) bool {
	t = deref(t)
	if seen[t] {
		return false
	}
	seen[t] = true
	for _, method := range []string{"UnmarshalJSON", "UnmarshalText"} {
		if _, ok := reflect.PointerTo(t).MethodByName(method); ok {
			return true
		}
	}
	if isCollection(t) {
		return holdsParser(t.Elem(), seen)
	}
	if t.Kind() != reflect.Struct {
		return false
	}
	return slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool {
		return holdsParser(f.Type, seen)
	})
}
