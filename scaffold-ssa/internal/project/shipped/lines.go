package shipped

import (
	"bytes"
	"path"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Locator returns a function that finds the line in the source's files that is nearest to a field of a CRD.
func (s *Source) Locator() func(crd *crdschema.CRD, version string, at crdschema.Path) report.Position {
	parse := sync.OnceValue(s.parseDocuments)
	return func(crd *crdschema.CRD, version string, at crdschema.Path) report.Position {
		for _, d := range parse() {
			if name := (cursor{node: d.top}).to("metadata", "name").node; name != nil && name.Value == crd.Name {
				return report.Position{File: d.file, Line: lineOf(d.top, version, at)}
			}
		}
		return s.Position()
	}
}

// Position returns the first line of the source's kustomization, or of its one file.
func (s *Source) Position() report.Position {
	for name := range s.inputs {
		if isKustomization(name) && path.Dir(name) == s.Name {
			return report.TopOf(name)
		}
	}
	return report.TopOf(s.Name)
}

// document is the root node of a YAML document in one of a source's files.
type document struct {
	file string
	top  *yaml.Node
}

// parseDocuments parses each file with CRDs, up to its first document that does not parse.
func (s *Source) parseDocuments() []document {
	var documents []document
	for _, name := range s.crdFiles {
		decoder := yaml.NewDecoder(bytes.NewReader(s.withoutActions(name)))
		for parsed := new(yaml.Node); decoder.Decode(parsed) == nil; parsed = new(yaml.Node) {
			documents = append(documents, document{name, parsed.Content[0]})
		}
	}
	return documents
}

// cursor walks down a YAML document. After a missing key, node is nil and line is that of the last key found.
type cursor struct {
	node *yaml.Node
	line int
}

func (c cursor) to(keys ...string) cursor {
	if len(keys) == 0 || c.node == nil {
		return c
	}
	for pair := range slices.Chunk(c.node.Content, 2) {
		if c.node.Kind == yaml.MappingNode && pair[0].Value == keys[0] {
			return cursor{node: pair[1], line: pair[0].Line}.to(keys[1:]...)
		}
	}
	return cursor{line: c.line}
}

func lineOf(top *yaml.Node, version string, at crdschema.Path) int {
	versions := cursor{node: top, line: top.Line}.to("spec", "versions")
	if versions.node == nil || version == "" {
		return cursor{node: top, line: top.Line}.to("spec").line
	}
	for _, item := range versions.node.Content {
		if name := (cursor{node: item}).to("name").node; name == nil || name.Value != version {
			continue
		}
		field := cursor{node: item, line: item.Line}.to("schema", "openAPIV3Schema")
		for _, step := range at {
			next := field.to("properties", step)
			if step == crdschema.Each {
				next = field.to("items")
			}
			if step == crdschema.Each && next.node == nil {
				next = field.to("additionalProperties")
			}
			if next.node == nil {
				break
			}
			field = next
		}
		return field.line
	}
	return versions.line
}
