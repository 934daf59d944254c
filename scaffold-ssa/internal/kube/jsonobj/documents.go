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

// DecodeAll reads a file as kubectl does: every YAML or JSON document, and every item
// of a List. It returns all objects that it could read, and the first error, which quotes no Secret.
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
		if slices.ContainsFunc(found, hasNameThatIsNoText) {
			found, err = decodeDocument(withQuotedNames(document))
		}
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
		itemKind, isList := strings.CutSuffix(kind, "List")
		items, ok = object["items"].(List)
		if !ok || !isList {
			return []Object{object}
		}
		// The server leaves out the Kind of the items in a list of one Kind.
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

// hasNameThatIsNoText is true for an object named 2024 or no, which YAML takes for a number and a bool.
func hasNameThatIsNoText(object Object) bool {
	return slices.ContainsFunc(nameKeys, func(key string) bool {
		switch Get(object, "metadata", key).(type) {
		case int64, float64, bool:
			return true
		}
		return false
	})
}

// withQuotedNames makes texts of the names in a document, as they are written.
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
	return append([]byte("---\n"), quoted...) // or one in braces would be taken for JSON
}
