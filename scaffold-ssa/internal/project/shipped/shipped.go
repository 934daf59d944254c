// Package shipped owns the CRDs that a project commits, as its users get them: from
// kustomizations with their patches applied, from charts and from plain files. It must
// not know Go source, or what the CRDs are compared with.
package shipped

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// Source is one place from which CRDs are installed. Finding it is cheap, and
// reading its CRDs is not, so that is left until a source has changed.
type Source struct {
	// Name is the folder of a kustomization, or else a file.
	Name       string
	Kustomized bool
	// NotApplied says why patches are missing from what [Source.Build] gives.
	NotApplied string

	// inputs is all that its CRDs depend on, and crdFiles names those that hold them.
	inputs   map[string][]byte
	crdFiles []string
}

// SameAs reports whether two sources are byte for byte the same.
func (s *Source) SameAs(other *Source) bool {
	return other != nil && s.NotApplied == other.NotApplied && maps.EqualFunc(s.inputs, other.inputs, bytes.Equal)
}

// Mentions reports whether one of the source's files has a text.
func (s *Source) Mentions(text string) bool {
	for _, data := range s.inputs {
		if bytes.Contains(data, []byte(text)) {
			return true
		}
	}
	return false
}

// Find lists the sources among a project's files.
func Find(tree fs.FS, names []string) []*Source {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return relpath.HiddenFromGo(name) || relpath.HasPart(name, "test", "tests", "e2e", "node_modules", "bin")
	})
	var sources []*Source
	kustomized := map[string]bool{}
	for _, name := range names {
		if !isKustomization(name) {
			continue
		}
		l := readLayer(tree, path.Dir(name), nil)
		if len(l.crdFiles) == 0 || !l.bearsOnCRDs {
			continue
		}
		sources = append(sources, &l.Source)
		for _, file := range l.crdFiles {
			kustomized[file] = true
		}
	}
	for _, name := range names {
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
		if !isManifest || kustomized[name] {
			continue
		}
		if data, err := fs.ReadFile(tree, name); err == nil && holdsCRD(data) {
			source := &Source{Name: name, inputs: map[string][]byte{name: data}, crdFiles: []string{name}}
			sources = append(sources, source)
		}
	}
	return sources
}

const crdKind = "CustomResourceDefinition"

// holdsCRD tells by its text a file with a whole CRD from one with a patch, or with something else.
func holdsCRD(data []byte) bool {
	return bytes.Contains(data, []byte(crdKind)) && bytes.Contains(data, []byte("plural"))
}
