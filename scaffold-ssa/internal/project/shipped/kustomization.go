package shipped

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"
)

// layer is a kustomization, reduced to what can change a CRD: the resources with CRDs, the bases and components
// that lead to more (reduced in turn), and the patches that may apply to a CRD. So a new image for the manager
// does not look like a change of the API, and kustomize never sees a remote base or a program to run.
type layer struct {
	Source
	tree fs.FS
	// affectsCRDs is true if the layer lists or patches CRDs itself, and false if it only includes a base that does.
	affectsCRDs bool
}

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}

// readLayer reads the kustomization in dir. parents are the folders that include it, which detects a cycle.
func readLayer(tree fs.FS, dir string, parents []string) *layer {
	l := &layer{Source: Source{Name: dir, Kustomized: true, inputs: map[string][]byte{}}, tree: tree}
	if slices.Contains(parents, dir) {
		return l
	}
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if data, err := fs.ReadFile(tree, path.Join(dir, name)); err == nil {
			l.reduce(path.Join(dir, name), data, append(slices.Clip(parents), dir))
			break
		}
	}
	return l
}

func (l *layer) reduce(name string, data []byte, parents []string) {
	var whole types.Kustomization
	if err := yaml.Unmarshal(data, &whole); err != nil {
		l.keepUnparsed(name, data)
		return
	}
	whole.FixKustomization()
	kept := types.Kustomization{TypeMeta: whole.TypeMeta}
	for _, resource := range whole.Resources {
		if l.addFile(resource) || l.addLayer(resource, parents, false) {
			kept.Resources = append(kept.Resources, resource)
		}
	}
	for _, component := range whole.Components {
		if l.addLayer(component, parents, true) {
			kept.Components = append(kept.Components, component)
		}
	}
	for _, patch := range patchesOf(whole) {
		if l.addPatch(patch) {
			kept.Patches = append(kept.Patches, patch)
		}
	}
	l.detectTransformers(name, whole)
	l.inputs[name], _ = yaml.Marshal(kept) // cannot fail: it came from YAML
}

// keepUnparsed handles a kustomization that does not parse, by assuming that it lists the CRDs up to
// two levels below it. The source is then still found, and [Source.Build] reports the syntax error.
func (l *layer) keepUnparsed(name string, data []byte) {
	l.inputs[name] = data
	for _, pattern := range []string{"*", "*/*"} {
		names, _ := fs.Glob(l.tree, path.Join(l.Name, pattern))
		for _, file := range names {
			l.addFile(strings.TrimPrefix(file, l.Name+"/"))
		}
	}
}

func (l *layer) addFile(resource string) (added bool) {
	name := path.Join(l.Name, resource)
	data, err := fs.ReadFile(l.tree, name)
	if err != nil || !containsCRD(data) {
		return false
	}
	l.inputs[name] = data
	l.crdFiles = append(l.crdFiles, name)
	l.affectsCRDs = true
	return true
}

func (l *layer) addLayer(dir string, parents []string, isComponent bool) (added bool) {
	inner := readLayer(l.tree, path.Join(l.Name, dir), parents)
	patchesParent := isComponent && inner.affectsCRDs
	if len(inner.crdFiles) == 0 && !patchesParent {
		return false
	}
	maps.Copy(l.inputs, inner.inputs)
	l.crdFiles = append(l.crdFiles, inner.crdFiles...)
	l.NotApplied = cmp.Or(l.NotApplied, inner.NotApplied)
	l.affectsCRDs = l.affectsCRDs || patchesParent
	return true
}

// patchesOf lists a kustomization's patches, deprecated forms included, in the order in which kustomize applies them.
func patchesOf(k types.Kustomization) []types.Patch {
	var patches []types.Patch
	for _, patch := range k.PatchesStrategicMerge { //nolint:staticcheck // projects still have them
		if strings.Contains(string(patch), "\n") {
			patches = append(patches, types.Patch{Patch: string(patch)})
		} else {
			patches = append(patches, types.Patch{Path: string(patch)})
		}
	}
	return slices.Concat(patches, k.Patches, k.PatchesJson6902) //nolint:staticcheck // and these
}

func (l *layer) addPatch(patch types.Patch) (added bool) {
	name := path.Join(l.Name, patch.Path)
	text := []byte(patch.Patch)
	var err error
	if patch.Path != "" {
		text, err = fs.ReadFile(l.tree, name)
	}
	isForCRDs := err != nil || bytes.Contains(text, []byte(crdKind))
	if patch.Target != nil {
		isForCRDs, _ = regexp.MatchString("^(?:"+cmp.Or(patch.Target.Kind, ".*")+")$", crdKind)
	}
	switch {
	case !isForCRDs:
		return false
	case err != nil:
		l.NotApplied = fmt.Sprintf("its patch %s is no file of the project", patch.Path)
	case patch.Path != "":
		l.inputs[name] = text
	}
	l.affectsCRDs = true
	return err == nil
}

// detectTransformers sets NotApplied if a transformer or a replacement seems to edit a CRD's schema. These rarer
// edits are never applied, because they may run programs. Their text becomes an input, so that a change to it shows.
func (l *layer) detectTransformers(name string, k types.Kustomization) {
	texts := slices.Clone(k.Transformers)
	replacements, _ := yaml.Marshal(k.Replacements) // cannot fail: they came from YAML
	texts = append(texts, string(replacements))
	files := slices.Clone(k.Transformers)
	for _, replacement := range k.Replacements {
		files = append(files, replacement.Path)
	}
	for _, file := range files {
		data, _ := fs.ReadFile(l.tree, path.Join(l.Name, file)) // an inline transformer is no file
		texts = append(texts, string(data))
	}
	if text := strings.Join(texts, "\n"); strings.Contains(text, "openAPIV3Schema") {
		l.NotApplied = "a transformer or replacement in it edits a schema"
		l.inputs[name+".edits"] = []byte(text)
		l.affectsCRDs = true
	}
}
