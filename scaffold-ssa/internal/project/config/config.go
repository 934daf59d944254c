// Package config reads a project's settings: the file .scaffold-ssa.yaml, and the options of
// its migration. It must not know the project's source, or what any rule looks for.
package config

import (
	"bytes"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// File is the name of the optional config file.
const File = ".scaffold-ssa.yaml"

// Files are the accepted names of the config file. If a project has both files, both are read.
var Files = []string{File, ".scaffold-ssa.yml"}

// Config is the content of File.
type Config struct {
	Accept []Accept
	// Rules overrides the severity of rules, by their names.
	Rules map[string]report.Severity
	// Samples are files and folders with valid objects, besides config/samples.
	Samples []string
	// External maps "import/path.Type" to the package that has its builder.
	External map[string]string
	Rehearse Rehearse
}

// Add reads every YAML document of a config file into c. It walks the YAML nodes itself,
// because the errors of a decoder would name Go types and not the user's keys.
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

func (c *Config) keys() map[string]reader {
	return map[string]reader{
		"accept":   func(list node) error { return list.items(c.addAccept) },
		"rules":    func(rules node) error { return rules.pairs(c.setSeverity) },
		"samples":  readList(&c.Samples),
		"external": readMap(&c.External),
		"rehearse": func(section node) error { return section.fields(c.Rehearse.keys()) },
	}
}

func (c *Config) addAccept(item node) error {
	entry := Accept{At: item.position()}
	err := item.fields(map[string]reader{
		"rule":   readString(&entry.Rule),
		"file":   readString(&entry.File),
		"field":  readString(&entry.Field),
		"change": readString(&entry.Change),
		"reason": readString(&entry.Reason),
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
		// As in .gitignore, a leading slash stands for the project's root.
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
