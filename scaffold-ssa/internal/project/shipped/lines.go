package shipped

import (
	"bytes"
	"path"
	"slices"
	"sync"

	yamlnodes "go.yaml.in/yaml/v3"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Locator returns a function that finds the line of the source which is nearest to a field of a CRD.
func (s *Source) Locator() func(crd *crdschema.CRD, version string, at crdschema.Path) report.Position {
	type document struct {
		file string
		top  *yamlnodes.Node
	}
	parse := sync.OnceValue(func() (documents []document) {
		for _, name := range s.crdFiles {
			for _, top := range parseNodes(s.plain(name)) {
				documents = append(documents, document{name, top})
			}
		}
		return documents
	})
	return func(crd *crdschema.CRD, version string, at crdschema.Path) report.Position {
		for _, d := range parse() {
			if name := (place{node: d.top}).to("metadata", "name").node; name != nil && name.Value == crd.Name {
				return report.Position{File: d.file, Line: lineOf(d.top, version, at)}
			}
		}
		return s.Position()
	}
}

// Position is the top of the source's own file.
func (s *Source) Position() report.Position {
	for name := range s.inputs {
		if isKustomization(name) && path.Dir(name) == s.Name {
			return report.TopOf(name)
		}
	}
	return report.TopOf(s.Name)
}

// parseNodes returns the documents up to the first that does not parse.
func parseNodes(data []byte) []*yamlnodes.Node {
	var tops []*yamlnodes.Node
	decoder := yamlnodes.NewDecoder(bytes.NewReader(data))
	for {
		var document yamlnodes.Node
		if decoder.Decode(&document) != nil {
			return tops
		}
		tops = append(tops, document.Content[0])
	}
}

// place is a node of a document, or nil, and the line of the last key that was found on the way to it.
type place struct {
	node *yamlnodes.Node
	line int
}

func (p place) to(keys ...string) place {
	if len(keys) == 0 || p.node == nil {
		return p
	}
	for pair := range slices.Chunk(p.node.Content, 2) {
		if p.node.Kind == yamlnodes.MappingNode && pair[0].Value == keys[0] {
			return place{node: pair[1], line: pair[0].Line}.to(keys[1:]...)
		}
	}
	return place{line: p.line}
}

func lineOf(top *yamlnodes.Node, version string, at crdschema.Path) int {
	versions := place{node: top, line: top.Line}.to("spec", "versions")
	if versions.node == nil || version == "" {
		return place{node: top, line: top.Line}.to("spec").line
	}
	for _, item := range versions.node.Content {
		if name := (place{node: item}).to("name").node; name == nil || name.Value != version {
			continue
		}
		field := place{node: item, line: item.Line}.to("schema", "openAPIV3Schema")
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
