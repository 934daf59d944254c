package jsonobj

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kjson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// DecodeAll reads a file as kubectl does: every YAML or JSON document, and every item
// of a List. It returns all objects that it could read, and the first error.
func DecodeAll(data []byte) ([]Object, error) {
	text := transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	documents := utilyaml.NewYAMLReader(bufio.NewReader(text))
	var objects []Object
	var firstErr error
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, firstErr
		}
		if err != nil {
			return objects, err
		}
		found, err := decodeDocument(document)
		objects = append(objects, found...)
		if err != nil && firstErr == nil {
			cause := strings.TrimPrefix(err.Error(), "error converting YAML to JSON: yaml: ")
			firstErr = fmt.Errorf("document %d: %s", number, cause)
		}
	}
}

// decodeDocument takes one of YAML, or several of JSON in a row.
func decodeDocument(document []byte) ([]Object, error) {
	var objects []Object
	decoder := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(document), 4096)
	for {
		var raw json.RawMessage
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return objects, err
		}
		var v Value
		_ = kjson.Unmarshal(raw, &v) // a document of comments alone is empty, and stays nil
		objects = append(objects, objectsIn(v)...)
	}
}

// objectsIn opens lists, and passes over scalars.
func objectsIn(v Value) []Object {
	items, _ := v.(List)
	if object, ok := v.(Object); ok {
		kind, _ := object["kind"].(string)
		items, ok = object["items"].(List)
		if !ok || !strings.HasSuffix(kind, "List") {
			return []Object{object}
		}
	}
	var objects []Object
	for _, item := range items {
		objects = append(objects, objectsIn(item)...)
	}
	return objects
}
