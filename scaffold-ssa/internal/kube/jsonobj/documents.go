package jsonobj

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	kjson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
)

// DecodeAll reads a manifest file as kubectl does: every YAML or JSON document, and every item of a List. It returns
// all objects that it could read, and the first error, from which the values of Secrets are removed.
func DecodeAll(data []byte) ([]Object, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	objects, err := decodeText(text)
	return objects, secret.WithoutQuotes(err, map[string][]byte{"": text})
}

func decodeText(text []byte) ([]Object, error) {
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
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
		if slices.ContainsFunc(found, hasNonStringName) {
			found, err = decodeDocument(withQuotedNames(document))
		}
		objects = append(objects, found...)
		if err != nil && firstErr == nil {
			cause := strings.TrimPrefix(err.Error(), "error converting YAML to JSON: yaml: ")
			firstErr = fmt.Errorf("document %d: %s", number, cause)
		}
	}
}

// decodeDocument reads one YAML document, or several JSON documents in a row.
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
		_ = kjson.Unmarshal(raw, &v) // a document with only comments is empty, and leaves v nil
		objects = append(objects, objectsIn(v)...)
	}
}

// objectsIn returns the objects in v. It unpacks arrays and List Kinds, and ignores scalars.
func objectsIn(v Value) []Object {
	items, _ := v.(List)
	if object, ok := v.(Object); ok {
		kind, _ := object["kind"].(string)
		itemKind, isList := strings.CutSuffix(kind, "List")
		items, ok = object["items"].(List)
		if !ok || !isList {
			return []Object{object}
		}
		// In a typed list such as a PodList, the server omits the apiVersion and kind of the items.
		for _, item := range items {
			if item, ok := item.(Object); ok && item["kind"] == nil && itemKind != "" {
				item["apiVersion"], item["kind"] = object["apiVersion"], itemKind
			}
		}
	}
	var objects []Object
	for _, item := range items {
		objects = append(objects, objectsIn(item)...)
	}
	return objects
}

var nameKeys = []string{"name", "generateName", "namespace"}

// hasNonStringName is true for an object named 2024 or no, which YAML reads as a number and a bool.
func hasNonStringName(object Object) bool {
	return slices.ContainsFunc(nameKeys, func(key string) bool {
		switch Get(object, "metadata", key).(type) {
		case int64, float64, bool:
			return true
		}
		return false
	})
}

// withQuotedNames puts quotes around the names in a document's metadata, so that they are read as strings.
func withQuotedNames(document []byte) []byte {
	var root yaml.Node
	if yaml.Unmarshal(document, &root) != nil {
		return document
	}
	var quote func(node *yaml.Node, isMetadata bool)
	quote = func(node *yaml.Node, isMetadata bool) {
		for i, child := range node.Content {
			key := ""
			if node.Kind == yaml.MappingNode && i%2 == 1 {
				key = node.Content[i-1].Value
			}
			if isMetadata && slices.Contains(nameKeys, key) && child.Kind == yaml.ScalarNode && child.Tag != "!!null" {
				child.Tag, child.Style = "!!str", yaml.DoubleQuotedStyle
			}
			quote(child, key == "metadata")
		}
	}
	quote(&root, false)
	quoted, _ := yaml.Marshal(&root)          // it came from YAML
	return append([]byte("---\n"), quoted...) // without ---, YAML that starts with { would be read as JSON
}
