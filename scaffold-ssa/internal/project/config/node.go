package config

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// reader validates and stores the value of one key.
type reader func(node) error

// node is a YAML value in the config file. key is its name in error messages.
type node struct {
	*yaml.Node
	file, key string
}

func (n node) position() report.Position { return report.Position{File: n.file, Line: n.Line} }

func (n node) child(value *yaml.Node, key string) node {
	if value.Kind == yaml.AliasNode {
		value = value.Alias
	}
	return node{Node: value, file: n.file, key: key}
}

func (n node) isNull() bool { return n.Tag == "!!null" }

func readString(text *string) reader {
	return func(n node) error {
		if n.Kind != yaml.ScalarNode {
			return n.position().Problemf("%s must be one text", n.key).Next("write one value, in quotes if need be")
		}
		if !n.isNull() {
			*text = n.Value
		}
		return nil
	}
}

func readList(texts *[]string) reader {
	return func(list node) error {
		return list.items(func(item node) error {
			var text string
			err := readString(&text)(item)
			*texts = append(*texts, text)
			return err
		})
	}
}

func readMap(texts *map[string]string) reader {
	return func(mapping node) error {
		return mapping.pairs(func(key, value node) error {
			if *texts == nil {
				*texts = map[string]string{}
			}
			var text string
			err := readString(&text)(value)
			(*texts)[key.Value] = text
			return err
		})
	}
}

func (n node) items(read reader) error {
	if n.Kind != yaml.SequenceNode && !n.isNull() {
		return n.position().Problemf("%s must be a list", n.key).Next(`start each item with "- "`)
	}
	for _, item := range n.Content {
		if err := read(n.child(item, "an item of "+n.key)); err != nil {
			return err
		}
	}
	return nil
}

func (n node) pairs(read func(key, value node) error) error {
	if n.Kind != yaml.MappingNode && !n.isNull() {
		return n.position().Problemf("%s must have keys and values", n.key).Next(`write lines of the form "key: value"`)
	}
	// Decoding into a map resolves merge keys (<<), and refuses duplicate keys.
	var values map[string]yaml.Node
	if err := n.Decode(&values); err != nil {
		cause := strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: unmarshal errors:")), " ")
		return report.InFile(n.file).Problemf("%s", cause).Next("write each key once, as a plain word")
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		key := &yaml.Node{Value: name, Line: value.Line}
		for pair := range slices.Chunk(n.Content, 2) {
			if pair[0].Value == name {
				key = pair[0]
			}
		}
		if err := read(n.child(key, name), n.child(&value, name)); err != nil {
			return err
		}
	}
	return nil
}

// fields passes each value of a mapping to the reader for its key, ignoring case. An unknown key is an error.
func (n node) fields(readers map[string]reader) error {
	return n.pairs(func(key, value node) error {
		read := readers[strings.ToLower(key.Value)]
		if read == nil {
			return key.position().Problemf("%s has the unknown key %q", n.key, key.Value).
				Next("use one of " + strings.Join(slices.Sorted(maps.Keys(readers)), ", "))
		}
		return read(value)
	})
}
