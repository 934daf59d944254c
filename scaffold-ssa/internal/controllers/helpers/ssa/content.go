package ssa

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// This file handles objects as JSON. A value is an object, a []any, a scalar or null, and nil where there is none.

type object = map[string]any

// null is that of JSON, which a CRD may store.
type null struct{}

func (null) MarshalJSON() ([]byte, error) { return []byte("null"), nil }

// The parts of an object that are written apart, by the name of the subresource.
const (
	mainPart   = ""
	statusPart = "status"
)

// setByServer is the metadata that no write decides.
var setByServer = []string{
	"uid", "resourceVersion", "generation", "creationTimestamp",
	"deletionTimestamp", "deletionGracePeriodSeconds", "managedFields", "selfLink",
}

// jsonOf is what a client would send for a struct.
func jsonOf(value any) (object, error) {
	var fields object
	err := convert(value, &fields)
	markNulls(fields)
	return fields, err
}

// convert keeps integers exact, and minds the case of names, as the server does.
func convert(from, into any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return utiljson.Unmarshal(data, into)
}

func markNulls(value any) any {
	switch value := value.(type) {
	case nil:
		return null{}
	case object:
		for name, member := range value {
			value[name] = markNulls(member)
		}
	case []any:
		for i, item := range value {
			value[i] = markNulls(item)
		}
	}
	return value
}

// contentOf is what a write to one part decides of an object.
func contentOf(fields object, part string) object {
	if part == statusPart {
		return only(fields, statusPart)
	}
	content := without(fields, "apiVersion", "kind")
	content["metadata"] = without(without(fields["metadata"], setByServer...), "name", "namespace")
	return content
}

func only(value any, names ...string) object {
	fields, _ := value.(object)
	kept := object{}
	for _, name := range names {
		if fields[name] != nil {
			kept[name] = fields[name]
		}
	}
	return kept
}

func without(value any, names ...string) object {
	fields, _ := value.(object)
	kept := object{}
	for name, member := range fields {
		kept[name] = member
	}
	for _, name := range names {
		delete(kept, name)
	}
	return kept
}

// putStringData moves a Secret's stringData into its data. The server does so too,
// but then nobody holds the key, and no apply can remove it.
func putStringData(secret object) {
	texts, data := without(secret["stringData"]), without(secret["data"])
	for key, text := range texts {
		data[key] = base64.StdEncoding.EncodeToString([]byte(fmt.Sprint(text)))
	}
	if len(data) > 0 {
		secret["data"] = data
	}
	delete(secret, "stringData")
}

func withoutNulls(value any) any {
	switch value := value.(type) {
	case object:
		kept := object{}
		for name, member := range value {
			if member != (null{}) {
				kept[name] = withoutNulls(member)
			}
		}
		return kept
	case []any:
		kept := make([]any, len(value))
		for i, item := range value {
			kept[i] = withoutNulls(item)
		}
		return kept
	}
	return value
}

func equal(a, b any) bool { return reflect.DeepEqual(a, b) }

func isScalar(value any) bool {
	switch value.(type) {
	case string, bool, int64, float64:
		return true
	}
	return false
}

// isEmpty reports whether a value is an object or a list with nothing in it.
func isEmpty(value any) bool { return equal(value, object{}) || equal(value, []any{}) }

// asJSON is for values that have come from JSON, and so can go back.
func asJSON(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

// notYAML matches the characters that JSON allows in a string, and YAML changes or refuses.
var notYAML = regexp.MustCompile(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)

// asYAML is JSON that the server, which reads an apply as YAML, takes as it is meant.
func asYAML(value any) []byte {
	return notYAML.ReplaceAllFunc(asJSON(value), func(character []byte) []byte {
		return []byte(fmt.Sprintf(`\u%04x`, []rune(string(character))[0]))
	})
}

// blank is an object of the same type that has nothing but its name.
func blank(obj client.Object) client.Object {
	empty := reflect.New(reflect.TypeOf(obj).Elem()).Interface().(client.Object)
	empty.GetObjectKind().SetGroupVersionKind(obj.GetObjectKind().GroupVersionKind())
	empty.SetName(obj.GetName())
	empty.SetNamespace(obj.GetNamespace())
	return empty
}

func overwrite(obj, with client.Object) {
	reflect.ValueOf(obj).Elem().Set(reflect.ValueOf(with.DeepCopyObject()).Elem())
}
