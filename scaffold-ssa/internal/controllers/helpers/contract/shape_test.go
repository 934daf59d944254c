//go:build e2e

package contract

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// This file generates Go types, their schemas and their values.

type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// text picks a string. Some mean something else in YAML than in JSON, and the webhook denies one.
func (d dice) text() string {
	if d.oneIn(30) {
		return denied
	}
	return pick(d, "", "", "a", "b", "null", "line\u0085\u007f\u2028\ufeff\U0001F600")
}

type form int

const (
	text form = iota
	number
	boolean
	duration
	structure
	dictionary
	atomicList
	setList
	keyedList
)

// shape is a Go type together with its markers.
type shape struct {
	form form
	// isAtomic is +structType=atomic or +mapType=atomic.
	isAtomic bool
	fields   []field
	// item is the element of a list or a map. In a keyed list, the item's fields say which of them are keys.
	item *shape
}

type field struct {
	name string
	*shape
	isPointer, omitsEmpty, isRequired, isNullable, hasDefault, isKey bool
}

var nameKey = field{name: "name", shape: &shape{}, isRequired: true, isKey: true}

func (d dice) shape(depth int) *shape {
	s := &shape{form: pick(d, text, text, number, boolean, duration, setList)}
	if depth > 0 && d.oneIn(2) {
		s.form = pick(d, structure, structure, dictionary, atomicList, keyedList)
	}
	switch s.form {
	case structure:
		s.fields, s.isAtomic = d.fields(1+d.IntN(3), depth-1), d.oneIn(6)
	case dictionary:
		s.item, s.isAtomic = pick(d, &shape{}, &shape{form: structure, fields: d.fields(2, 0)}), d.oneIn(6)
	case setList:
		s.item = &shape{}
	case atomicList:
		s.item = pick(d, &shape{}, &shape{form: structure, fields: d.fields(2, 0)})
	case keyedList:
		s.item = &shape{form: structure, fields: append([]field{nameKey}, d.fields(2, depth-1)...)}
		if d.oneIn(3) { // as the protocol of a port is
			zone := field{name: "zone", shape: &shape{}, omitsEmpty: true, hasDefault: true, isKey: true}
			s.item.fields = append(s.item.fields, zone)
		}
	}
	return s
}

func (d dice) fields(count, depth int) []field {
	var fields []field
	for i := range count {
		f := field{name: fmt.Sprint("f", i), shape: d.shape(depth), omitsEmpty: !d.oneIn(3)}
		f.isPointer = f.item == nil && d.oneIn(3)
		canBeNull := !f.omitsEmpty && (f.isPointer || f.item != nil)
		f.isNullable = canBeNull && d.oneIn(3)
		f.isRequired = !f.omitsEmpty && (!canBeNull || f.isNullable) && d.oneIn(2)
		f.hasDefault = f.form < structure && d.oneIn(3)
		fields = append(fields, f)
	}
	return fields
}

func (s *shape) goType() reflect.Type {
	switch s.form {
	case text:
		return reflect.TypeFor[string]()
	case number:
		return reflect.TypeFor[int64]()
	case boolean:
		return reflect.TypeFor[bool]()
	case duration:
		return reflect.TypeFor[metav1.Duration]()
	case dictionary:
		return reflect.MapOf(reflect.TypeFor[string](), s.item.goType())
	case structure:
		var fields []reflect.StructField
		for _, f := range s.fields {
			made := reflect.StructField{Name: strings.ToUpper(f.name), Type: f.goType()}
			if f.isPointer {
				made.Type = reflect.PointerTo(made.Type)
			}
			made.Tag = reflect.StructTag(`json:"` + f.name + map[bool]string{true: ",omitempty"}[f.omitsEmpty] + `"`)
			fields = append(fields, made)
		}
		return reflect.StructOf(fields)
	}
	return reflect.SliceOf(s.item.goType())
}

func (s *shape) schema() apiextensionsv1.JSONSchemaProps {
	types := map[form]string{
		text: "string", number: "integer", boolean: "boolean", duration: "string",
		structure: "object", dictionary: "object",
	}
	schema := apiextensionsv1.JSONSchemaProps{Type: cmp.Or(types[s.form], "array")}
	if s.isAtomic {
		schema.XMapType = new("atomic")
	}
	switch s.form {
	case structure:
		schema.Properties = map[string]apiextensionsv1.JSONSchemaProps{}
		for _, f := range s.fields {
			schema.Properties[f.name] = f.fieldSchema()
			if f.isRequired {
				schema.Required = append(schema.Required, f.name)
			}
		}
	case dictionary:
		schema.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: new(s.item.schema())}
	case atomicList, setList, keyedList:
		schema.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(s.item.schema())}
		schema.XListType = new(map[form]string{atomicList: "atomic", setList: "set", keyedList: "map"}[s.form])
		for _, f := range s.item.fields {
			if f.isKey && s.form == keyedList {
				schema.XListMapKeys = append(schema.XListMapKeys, f.name)
			}
		}
	}
	return schema
}

func (f field) fieldSchema() apiextensionsv1.JSONSchemaProps {
	schema := f.schema()
	schema.Nullable = f.isNullable
	if f.hasDefault {
		defaults := map[form]string{text: `"default"`, number: "7", boolean: "true", duration: `"5m0s"`}
		schema.Default = &apiextensionsv1.JSON{Raw: []byte(defaults[f.form])}
	}
	return schema
}

// fill sets a random value. Many are zero, nil or empty, since those are hard to tell from unset.
func (s *shape) fill(d dice, value reflect.Value) {
	value.SetZero()
	if d.oneIn(4) {
		return
	}
	if value.Kind() == reflect.Pointer {
		value.Set(reflect.New(value.Type().Elem()))
		s.fill(d, value.Elem())
		return
	}
	switch s.form {
	case text:
		value.SetString(d.text())
	case number:
		value.SetInt(pick[int64](d, 1, 7, 1<<60+1))
	case boolean:
		value.SetBool(true)
	case duration:
		value.Set(reflect.ValueOf(metav1.Duration{Duration: time.Hour}))
	case structure:
		for i, f := range s.fields {
			f.fill(d, value.Field(i))
		}
	case dictionary:
		value.Set(reflect.MakeMap(value.Type()))
	default:
		value.Set(reflect.MakeSlice(value.Type(), 0, 0))
	}
	if s.item != nil {
		for _, i := range d.Perm(3)[:d.IntN(4)] {
			s.add(d, value, fmt.Sprint("k", i))
		}
	}
}

// add puts an entry or item with this key into a map or a list, unless the key is there already.
func (s *shape) add(d dice, value reflect.Value, key string) {
	item := reflect.New(s.item.goType()).Elem()
	s.item.fill(d, item)
	switch s.form {
	case dictionary:
		if value.IsNil() {
			value.Set(reflect.MakeMap(value.Type()))
		}
		value.SetMapIndex(reflect.ValueOf(key), item)
		return
	case setList:
		item.SetString(key)
	case keyedList:
		item.Field(0).SetString(key)
	}
	if s.form == atomicList || !itemNamed(value, key).IsValid() {
		value.Set(reflect.Append(value, item))
	}
}

// itemNamed returns the item with a key in a set or a keyed list.
func itemNamed(list reflect.Value, key string) reflect.Value {
	for _, item := range list.Seq2() {
		name := item
		if item.Kind() == reflect.Struct {
			name = item.Field(0)
		}
		if name.String() == key {
			return item
		}
	}
	return reflect.Value{}
}

// place is a field at any depth of a struct, outside any atomic value.
type place struct {
	field
	path string
	// in finds the field in a value. Its result is invalid if a pointer or an item on the way is missing.
	in func(root reflect.Value) reflect.Value
}

// places lists all fields of a struct at every depth, except for the keys of lists.
func (s *shape) places(path string, in func(reflect.Value) reflect.Value) []place {
	var all []place
	for i, f := range s.fields {
		if f.isKey {
			continue
		}
		p := place{field: f, path: path + "." + f.name, in: func(root reflect.Value) reflect.Value {
			if outer := reflect.Indirect(in(root)); outer.IsValid() {
				return outer.Field(i)
			}
			return reflect.Value{}
		}}
		all = append(all, p)
		switch {
		case f.form == structure && !f.isAtomic:
			all = append(all, f.places(p.path, p.in)...)
		case f.form == keyedList:
			all = append(all, f.item.places(p.path+"[name=k0]", func(root reflect.Value) reflect.Value {
				if list := p.in(root); list.IsValid() {
					return itemNamed(list, "k0")
				}
				return reflect.Value{}
			})...)
		}
	}
	return all
}

// isShared reports whether several managers can each hold members of a map or a list.
func (s *shape) isShared() bool { return s.item != nil && s.form != atomicList && !s.isAtomic }
