package config

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Add reads every document of a file into c. It goes through YAML's nodes, since a
// decoder's errors would speak of Go types and not of the user's keys.
func (c *Config) Add(name string, data []byte) error {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return report.InFile(name).Problemf("%s", strings.TrimPrefix(err.Error(), "yaml: ")).
				Next("mend the YAML; a text with a colon or a leading [, { or * needs quotes")
		}
		top := node{Node: document.Content[0], file: name, key: "the file"}
		if err := top.fields(c.keys()); err != nil {
			return err
		}
	}
}

// reader takes the value of one key.
type reader func(node) error

func (c *Config) keys() map[string]reader {
	return map[string]reader{
		"accept":   func(list node) error { return list.items(c.addAccept) },
		"rules":    func(rules node) error { return rules.pairs(c.setSeverity) },
		"samples":  appendTo(&c.Samples),
		"external": addTo(&c.External),
		"rehearse": func(section node) error { return section.fields(c.Rehearse.keys()) },
	}
}

func (c *Config) addAccept(item node) error {
	entry := Accept{At: item.position()}
	err := item.fields(map[string]reader{
		"rule":   into(&entry.Rule),
		"file":   into(&entry.File),
		"field":  into(&entry.Field),
		"change": into(&entry.Change),
		"reason": into(&entry.Reason),
	})
	number := len(c.Accept) + 1
	switch {
	case err != nil:
		return err
	case !report.IsRule(entry.Rule):
		return entry.At.Problemf("accept entry %d: no rule is named %q", number, entry.Rule).Next(useRuleName)
	case strings.TrimSpace(entry.Reason) == "":
		return entry.At.Problemf("accept entry %d (%s) has no reason", number, entry.Rule).
			Next("say in reason why the project can live with it")
	}
	if entry.File != "" {
		// As in .gitignore, a leading slash stands for the project's top.
		entry.File = path.Join(".", strings.TrimSuffix(strings.ReplaceAll(entry.File, `\`, "/"), "/..."))
	}
	c.Accept = append(c.Accept, entry)
	return nil
}

const useRuleName = "use the name that the report gives in brackets"

func (c *Config) setSeverity(rule, value node) error {
	if !report.IsRule(rule.Value) {
		return rule.position().Problemf("rules: no rule is named %q", rule.Value).Next(useRuleName)
	}
	severity := report.Severity(value.Value)
	if !slices.Contains([]report.Severity{report.Error, report.Warning, report.Note, report.Off}, severity) {
		return value.position().Problemf("rules: %s has no severity %q", rule.Value, value.Value).
			Next("write error, warning, note or off")
	}
	if c.Rules == nil {
		c.Rules = map[string]report.Severity{}
	}
	c.Rules[rule.Value] = severity
	return nil
}

// node is a value in the file. key is what an error calls it.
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

func into(text *string) reader {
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

func appendTo(texts *[]string) reader {
	return func(list node) error {
		return list.items(func(item node) error {
			var text string
			err := into(&text)(item)
			*texts = append(*texts, text)
			return err
		})
	}
}

func addTo(texts *map[string]string) reader {
	return func(mapping node) error {
		return mapping.pairs(func(key, value node) error {
			if *texts == nil {
				*texts = map[string]string{}
			}
			var text string
			err := into(&text)(value)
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
	// The library resolves merge keys, and refuses a key that comes twice.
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

// fields reads a mapping whose keys are known. Their case does not matter.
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
