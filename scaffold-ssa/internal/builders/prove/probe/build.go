//go:build go1.21

package main

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// obstacle is a field that could not be set as asked.
type obstacle struct {
	Path []string
	Why  string
}

// These are the values of obstacle.Why. Package prove has the same constants, and describes them.
const (
	noSetter     = "setter"
	wrongShape   = "shape"
	valueRefused = "value"
)

// constructorOf holds the constructors of nested builders, by the type that they return.
var constructorOf = map[reflect.Type]reflect.Value{}

// construction collects the obstacles that are met while one object is built.
type construction struct{ obstacles []obstacle }

func (c *construction) note(at []string, why string) {
	c.obstacles = append(c.obstacles, obstacle{at, why})
}

// fill sets fields by calling the builder's setters. The fields belong to the struct type owner,
// which is the builder's own type, or that of a struct embedded in it at index.
func (c *construction) fill(
	builder reflect.Value, owner reflect.Type, index []int, fields map[string]any, at []string,
) {
	for name, value := range fields {
		field, ok := fieldNamed(owner, name)
		if !ok {
			c.note(extend(at, name), noSetter)
			continue
		}
		field.Index = append(slices.Clip(index), field.Index...)
		// The setters of an embedded struct, such as metadata, are methods of the outer builder.
		inner, isObject := value.(map[string]any)
		if isObject && field.Anonymous && isBuilder(deref(field.Type)) {
			c.fill(builder, deref(field.Type), field.Index, inner, extend(at, name))
		} else {
			c.set(builder, field, value, extend(at, name))
		}
	}
}

func (c *construction) set(builder reflect.Value, field reflect.StructField, value any, at []string) {
	if text, ok := value.(string); ok && slices.Contains(strings.Split(field.Tag.Get("json"), ",")[1:], "string") {
		value = json.RawMessage(text)
	}
	if setter, ok := setterOf(builder, field); ok {
		arg, ok := c.convert(setter.Type().In(0), value, at)
		if !ok {
			return
		}
		if setsOnlyItsField(builder.Type(), field, arg) {
			call(setter, arg)
			return
		}
	}
	// Without a working setter, set the field directly, as a user would.
	c.note(at, noSetter)
	if arg, ok := c.convert(field.Type, value, at); ok {
		fieldAt(builder, field.Index).Set(arg)
	}
}

// convert turns a JSON value into one of type t, through builders where t has them.
func (c *construction) convert(t reflect.Type, value any, at []string) (reflect.Value, bool) {
	fields, isObject := value.(map[string]any)
	items, isList := value.([]any)
	result := reflect.New(t).Elem()
	switch {
	case isObject && isBuilder(t):
		builder := reflect.New(t)
		if constructor, ok := constructorOf[builder.Type()]; ok {
			builder = constructor.Call(nil)[0]
		}
		c.fill(builder, t, nil, fields, at)
		return builder.Elem(), true
	case t.Kind() == reflect.Pointer:
		elem, ok := c.convert(t.Elem(), value, at)
		result.Set(reflect.New(t.Elem()))
		result.Elem().Set(elem)
		return result, ok
	case isList && t.Kind() == reflect.Slice && holdsBuilders(t):
		result.Set(reflect.MakeSlice(t, 0, len(items)))
		for _, item := range items {
			if elem, ok := c.convert(t.Elem(), item, extend(at, "[*]")); ok {
				result.Set(reflect.Append(result, elem))
			}
		}
		return result, true
	case isObject && t.Kind() == reflect.Map && holdsBuilders(t):
		result.Set(reflect.MakeMap(t))
		for key, item := range fields {
			if elem, ok := c.convert(t.Elem(), item, extend(at, "[*]")); ok {
				result.SetMapIndex(reflect.ValueOf(key).Convert(t.Key()), elem)
			}
		}
		return result, true
	}
	return result, c.decode(value, result, at)
}

// decode unmarshals a value that has no builder, and reports whether its type accepted it.
func (c *construction) decode(value any, into reflect.Value, at []string) bool {
	data, _ := json.Marshal(value) // it was decoded from JSON
	target := into.Addr().Interface()
	if err := json.Unmarshal(data, target); err == nil {
		return true
	}
	_, isParser := target.(json.Unmarshaler)
	// A struct with MarshalJSON but no UnmarshalJSON cannot read its own JSON, so put the value
	// into the first field that accepts it.
	if _, isWriter := target.(json.Marshaler); isWriter && !isParser && into.Kind() == reflect.Struct {
		for i := 0; i < into.NumField(); i++ {
			if into.Field(i).CanSet() && json.Unmarshal(data, into.Field(i).Addr().Interface()) == nil {
				return true
			}
		}
	}
	if isParser || (!isBuilder(into.Type()) && holdsParser(into.Type(), map[reflect.Type]bool{})) {
		c.note(at, valueRefused)
	} else {
		c.note(at, wrongShape)
	}
	return false
}

// extend returns a longer path that shares no memory with at.
func extend(at []string, name string) []string { return append(slices.Clip(at), name) }
