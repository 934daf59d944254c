package ssa

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ToBuilder fills a builder, that is an apply configuration, from a value of its Go type:
//
//	template, err := ssa.ToBuilder(corev1ac.PodTemplateSpec(), site.Spec.Template)
//
// An apply claims each field that it sends, and the JSON of a struct has some that say nothing. So these are
// left out: nulls; optional structs that are not behind a pointer and have no field in JSON; those that
// Kubernetes' own types take for unset, such as targetPort: 0; and of a whole object, its status and the
// metadata that the server sets. All else stays: pointers that are set, the items of lists, and zeros without
// omitempty. A Secret's stringData becomes data, where an apply can remove a key.
//
// The server refuses an empty struct from the manager that held its fields, so none is sent, and a CRD's
// defaults inside it do not come about. [Owner.Apply] has a way around that, which a builder does not.
func ToBuilder[B any](builder *B, value any) (*B, error) {
	fields, err := fieldsOf(value, saysNothing)
	if err != nil {
		return nil, err
	}
	pointer := pointerTo(value)
	if _, isObject := pointer.Interface().(client.Object); isObject {
		delete(fields, statusPart)
		if fields["metadata"] != nil {
			fields["metadata"] = without(fields["metadata"], setByServer...)
		}
		goType := pointer.Type().Elem()
		isTypedSecret := goType.PkgPath() == "k8s.io/api/core/v1" && goType.Name() == "Secret"
		if isTypedSecret || (fields["apiVersion"] == "v1" && fields["kind"] == "Secret") {
			putStringData(fields)
		}
	}
	decoder := json.NewDecoder(bytes.NewReader(asJSON(fields)))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(builder); err != nil {
		return nil, fmt.Errorf("ssa: a %T does not fit a %T; if it should, run make generate: %w", value, builder, err)
	}
	return builder, nil
}

// goField is a field of a struct or an entry of a map, with its JSON.
type goField struct {
	// in is the struct or the map.
	in         reflect.Type
	value      reflect.Value
	isOptional bool
	json       any
}

// fieldTest picks the fields to leave out.
type fieldTest func(goField) bool

// isZero is false for a map's entry, which the code has set whatever its value.
func isZero(f goField) bool { return f.in.Kind() == reflect.Struct && f.value.IsZero() }

func saysNothing(f goField) bool {
	isUnset := strings.HasPrefix(f.in.PkgPath(), "k8s.io/api/") && f.value.IsZero()
	return f.json == (null{}) || (f.isOptional && f.value.Kind() == reflect.Struct && (isEmpty(f.json) || isUnset))
}

// fieldsOf is the JSON of a struct, without the fields that a test picks. The test may be nil.
func fieldsOf(value any, isLeftOut fieldTest) (object, error) {
	if reflect.Indirect(reflect.ValueOf(value)).Kind() != reflect.Struct {
		return nil, fmt.Errorf("ssa: a %T is nil, or no struct", value)
	}
	pointer := pointerTo(value)
	fields, err := jsonOf(pointer.Interface())
	if err == nil {
		isLeftOut.prune(fields, pointer)
	}
	return fields, err
}

var marshaler = reflect.TypeOf((*json.Marshaler)(nil)).Elem()

// prune goes through a Go value and its JSON side by side.
func (isLeftOut fieldTest) prune(data any, value reflect.Value) {
	for value.Kind() == reflect.Pointer || value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	// The JSON of a type that writes its own, such as a RawExtension, does not follow its fields.
	if !value.IsValid() || reflect.PointerTo(value.Type()).Implements(marshaler) {
		return
	}
	fields, _ := data.(object)
	items, _ := data.([]any)
	switch {
	case value.Kind() == reflect.Struct:
		isLeftOut.pruneStruct(fields, value, map[string]bool{})
	case value.Kind() == reflect.Map && value.Type().Key().Kind() == reflect.String:
		for _, key := range value.MapKeys() {
			entry := value.MapIndex(key)
			if fields[key.String()] == (null{}) && entry.Type() == reflect.TypeOf([]byte{}) {
				fields[key.String()] = "" // Create stores the key, with no bytes
			}
			isLeftOut.pruneField(fields, key.String(), goField{in: value.Type(), value: entry})
		}
	default:
		for i, item := range items {
			isLeftOut.prune(item, value.Index(i))
		}
	}
}

// pruneStruct takes the names that an outer struct has, as those hide an embedded one's.
func (isLeftOut fieldTest) pruneStruct(fields object, value reflect.Value, seen map[string]bool) {
	var embedded []reflect.Value
	for i := 0; i < value.NumField(); i++ {
		field, member := value.Type().Field(i), value.Field(i)
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous && reflect.Indirect(member).Kind() == reflect.Struct {
			embedded = append(embedded, reflect.Indirect(member))
			continue
		}
		if name == "" {
			name = field.Name
		}
		if !seen[name] {
			seen[name] = true
			isOptional := strings.Contains(options, "omitempty") || strings.Contains(options, "omitzero")
			isLeftOut.pruneField(fields, name, goField{in: value.Type(), value: member, isOptional: isOptional})
		}
	}
	for _, inner := range embedded {
		isLeftOut.pruneStruct(fields, inner, seen)
	}
}

func (isLeftOut fieldTest) pruneField(fields object, name string, f goField) {
	f.json = fields[name]
	isLeftOut.prune(f.json, f.value)
	if isLeftOut != nil && isLeftOut(f) {
		delete(fields, name)
	}
}

// pointerTo lets a struct that was passed by value use the methods of its pointer.
func pointerTo(value any) reflect.Value {
	given := reflect.ValueOf(value)
	if given.Kind() == reflect.Pointer {
		return given
	}
	pointer := reflect.New(given.Type())
	pointer.Elem().Set(given)
	return pointer
}
