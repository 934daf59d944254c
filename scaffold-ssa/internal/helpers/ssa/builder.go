package ssa

import (
	"bytes"
	"encoding/base64"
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
// An apply claims each field that it sends, and the JSON of a struct has some that nobody
// chose. So these are left out: nulls; structs that are optional, empty and not behind a
// pointer; and of a whole object, its status and the metadata that the server sets. All
// else stays: pointers that are set, such as replicas: 0, the items of lists, and zeros
// without omitempty. A Secret's stringData becomes data, where an apply can remove a key.
//
// Where a CRD requires an optional struct, or has defaults inside it, an empty one differs from
// none. Make that field a pointer.
func ToBuilder[B any](builder *B, value any) (*B, error) {
	fields, err := fieldsOfObject(value)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	if err := decode(data, builder); err != nil {
		return nil, fmt.Errorf("ssa: a %T does not fit a %T; if it should, run make generate: %w", value, builder, err)
	}
	return builder, nil
}

// fieldsOfObject is [fieldsOf], without what an apply of a whole object must not have.
func fieldsOfObject(value any) (map[string]any, error) {
	fields, err := fieldsOf(value)
	if err != nil {
		return nil, err
	}
	pointer := pointerTo(value)
	if _, isObject := pointer.Interface().(client.Object); !isObject {
		return fields, nil
	}
	delete(fields, statusPart)
	metadata, _ := fields["metadata"].(map[string]any)
	for _, name := range []string{
		"uid", "resourceVersion", "generation", "creationTimestamp",
		"deletionTimestamp", "deletionGracePeriodSeconds", "managedFields", "selfLink",
	} {
		delete(metadata, name)
	}

	goType := pointer.Type().Elem()
	isTypedSecret := goType.PkgPath() == "k8s.io/api/core/v1" && goType.Name() == "Secret"
	if isTypedSecret || (fields["apiVersion"] == "v1" && fields["kind"] == "Secret") {
		texts, _ := fields["stringData"].(map[string]any)
		for key, text := range texts {
			mapIn(fields, "data")[key] = base64.StdEncoding.EncodeToString([]byte(fmt.Sprint(text)))
		}
		delete(fields, "stringData")
	}
	return fields, nil
}

// fieldsOf is the JSON of a struct, without the fields that nobody chose.
func fieldsOf(value any) (map[string]any, error) {
	if reflect.Indirect(reflect.ValueOf(value)).Kind() != reflect.Struct {
		return nil, fmt.Errorf("ssa: a %T is nil, or no struct", value)
	}
	pointer := pointerTo(value)
	data, err := json.Marshal(pointer.Interface())
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	if err := decode(data, &fields); err != nil {
		return nil, err
	}
	prune(fields, pointer)
	return fields, nil
}

var marshaler = reflect.TypeOf((*json.Marshaler)(nil)).Elem()

// prune goes through a Go value and its JSON side by side.
func prune(data any, value reflect.Value) {
	for value.Kind() == reflect.Pointer || value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	// The JSON of a type that writes its own, such as a RawExtension, does not follow its fields.
	if !value.IsValid() || reflect.PointerTo(value.Type()).Implements(marshaler) {
		return
	}
	fields, _ := data.(map[string]any)
	items, _ := data.([]any)
	switch {
	case value.Kind() == reflect.Struct:
		pruneStruct(fields, value, map[string]bool{})
	case value.Kind() == reflect.Map && value.Type().Key().Kind() == reflect.String:
		pruneMap(fields, value)
	default:
		for i, item := range items {
			prune(item, value.Index(i))
		}
	}
}

func pruneMap(entries map[string]any, value reflect.Value) {
	for _, key := range value.MapKeys() {
		name, member := key.String(), value.MapIndex(key)
		switch {
		case entries[name] != nil:
			prune(entries[name], member)
		case member.Type() == reflect.TypeOf([]byte{}):
			entries[name] = "" // Create stores the key, with no bytes
		default:
			delete(entries, name)
		}
	}
}

// pruneStruct takes the names that an outer struct has, as those hide an embedded one's.
func pruneStruct(fields map[string]any, value reflect.Value, seen map[string]bool) {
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
		if seen[name] {
			continue
		}
		seen[name] = true
		prune(fields[name], member)
		inner, isMap := fields[name].(map[string]any)
		isOptional := strings.Contains(options, "omitempty") || strings.Contains(options, "omitzero")
		isEmpty := member.Kind() == reflect.Struct && (member.IsZero() || (isMap && len(inner) == 0))
		if fields[name] == nil || (isOptional && isEmpty) {
			delete(fields, name)
		}
	}
	for _, inner := range embedded {
		pruneStruct(fields, inner, seen)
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

// mapIn is the object in a field, which it adds if need be.
func mapIn(fields map[string]any, name string) map[string]any {
	inner, isMap := fields[name].(map[string]any)
	if !isMap {
		inner = map[string]any{}
		fields[name] = inner
	}
	return inner
}

// decode keeps large numbers exact, and loses no field.
func decode(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
