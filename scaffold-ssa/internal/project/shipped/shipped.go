// Package shipped reads the CRDs that a project commits, in the form in which its users
// install them: from kustomizations with their patches applied, from Helm charts and from
// plain files. It must not know Go source, or what the CRDs are compared with.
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

// Source is a kustomization or a file from which CRDs are installed. It holds only bytes,
// since decoding CRDs is slow, and a caller needs that only for a source that has changed.
type Source struct {
	// Name is the folder of a kustomization, or else a file.
	Name       string
	Kustomized bool
	// NotApplied, if not empty, says why [Source.Build] cannot apply all of the kustomization's patches.
	NotApplied string

	// inputs holds every file that the CRDs depend on, by path. crdFiles names the ones with the CRDs themselves.
	inputs   map[string][]byte
	crdFiles []string
}

// SameAs reports whether two sources are byte for byte the same.
func (s *Source) SameAs(other *Source) bool {
	return other != nil && s.NotApplied == other.NotApplied && maps.EqualFunc(s.inputs, other.inputs, bytes.Equal)
}

func (s *Source) Mentions(text string) bool {
	for _, data := range s.inputs {
		if bytes.Contains(data, []byte(text)) {
			return true
		}
	}
	return false
}

// Find returns the sources among a project's files: each kustomization that lists or patches
// CRDs, and then each file with a CRD that none of those uses.
func Find(tree fs.FS, names []string) []*Source {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return relpath.HiddenFromGo(name) || relpath.HasElement(name, "test", "tests", "e2e", "node_modules", "bin")
	})
	var sources []*Source
	kustomized := map[string]bool{}
	for _, name := range names {
		if !isKustomization(name) {
			continue
		}
		l := readLayer(tree, path.Dir(name), nil)
		if len(l.crdFiles) == 0 || !l.affectsCRDs {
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
		if data, err := fs.ReadFile(tree, name); err == nil && containsCRD(data) {
			source := &Source{Name: name, inputs: map[string][]byte{name: data}, crdFiles: []string{name}}
			sources = append(sources, source)
		}
	}
	return sources
}

const crdKind = "CustomResourceDefinition"

// containsCRD guesses from its text whether a file has a whole CRD. A patch names the Kind too, but has no "plural".
func containsCRD(data []byte) bool {
	return bytes.Contains(data, []byte(crdKind)) && bytes.Contains(data, []byte("plural"))
}
