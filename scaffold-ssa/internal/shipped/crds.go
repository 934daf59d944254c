package shipped

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"sync"

	yamlnodes "go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/relpath"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Build gives the source's CRDs as they are installed.
func (s *Source) Build() ([]*crdschema.CRD, error) {
	if !s.Kustomized {
		return s.Unpatched()
	}
	built, err := s.kustomize()
	if err != nil {
		return nil, err
	}
	return decodeCRDs(built)
}

// Unpatched gives them as their files have them.
func (s *Source) Unpatched() ([]*crdschema.CRD, error) {
	var all []*crdschema.CRD
	for _, name := range s.crdFiles {
		crds, err := decodeCRDs(s.plain(name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, crds...)
	}
	return all, nil
}

// A chart's actions put conditions and labels around a CRD, and leave its schema alone.
var (
	actionLine = regexp.MustCompile(`(?m)^(?:[ \t]*\{\{.*?\}\})+[ \t\r]*$`)
	action     = regexp.MustCompile(`\{\{.*?\}\}`)
)

// plain is one of the source's files, line for line, without the actions of a chart's template.
func (s *Source) plain(name string) []byte {
	data := s.inputs[name]
	if s.Kustomized || !relpath.HasPart(name, "templates") {
		return data
	}
	return action.ReplaceAll(actionLine.ReplaceAll(data, nil), []byte("templated"))
}

func decodeCRDs(data []byte) ([]*crdschema.CRD, error) {
	objects, err := jsonobj.DecodeAll(data)
	if err != nil {
		return nil, err
	}
	wanted := metav1.TypeMeta{APIVersion: apiextensionsv1.SchemeGroupVersion.String(), Kind: crdKind}
	var crds []*crdschema.CRD
	for _, object := range objects {
		isPatch := !jsonobj.Has(object, "spec", "names")
		if object["apiVersion"] != wanted.APIVersion || object["kind"] != wanted.Kind || isPatch {
			continue
		}
		// No check needs these, and a template's action may have left anything in them.
		object["metadata"] = jsonobj.Object{"name": jsonobj.Get(object, "metadata", "name")}
		unstructured.RemoveNestedField(object, "spec", "conversion", "webhook")
		crd := &crdschema.CRD{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object, crd); err != nil {
			return nil, fmt.Errorf("the CRD %v: %w", jsonobj.Get(object, "metadata", "name"), err)
		}
		crds = append(crds, crd)
	}
	return crds, nil
}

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
			switch {
			case step != crdschema.Each:
				field = field.to("properties", step)
			case field.to("items").node != nil:
				field = field.to("items")
			default:
				field = field.to("additionalProperties")
			}
		}
		return field.line
	}
	return versions.line
}
