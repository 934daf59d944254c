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

// layer is a kustomization, cut down to what can change a CRD. That keeps a change to
// the manager's image from looking like one to the API, and keeps kustomize from the
// remote bases and programs that a kustomization may name.
type layer struct {
	Source
	tree fs.FS
	// bearsOnCRDs is false for one that only passes on the CRDs of another.
	bearsOnCRDs bool
}

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), path.Base(name))
}

// readLayer takes the folders that have led to this one, in case they form a circle.
func readLayer(tree fs.FS, dir string, above []string) *layer {
	l := &layer{Source: Source{Name: dir, Kustomized: true, inputs: map[string][]byte{}}, tree: tree}
	if slices.Contains(above, dir) {
		return l
	}
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if data, err := fs.ReadFile(tree, path.Join(dir, name)); err == nil {
			l.cutDown(path.Join(dir, name), data, append(slices.Clip(above), dir))
			break
		}
	}
	return l
}

func (l *layer) cutDown(name string, data []byte, above []string) {
	var whole types.Kustomization
	if err := yaml.Unmarshal(data, &whole); err != nil {
		l.giveUpOn(name, data)
		return
	}
	whole.FixKustomization()
	kept := types.Kustomization{TypeMeta: whole.TypeMeta}
	for _, resource := range whole.Resources {
		if l.addFile(resource) || l.addLayer(resource, above, false) {
			kept.Resources = append(kept.Resources, resource)
		}
	}
	for _, component := range whole.Components {
		if l.addLayer(component, above, true) {
			kept.Components = append(kept.Components, component)
		}
	}
	for _, patch := range patchesOf(whole) {
		if l.addPatch(patch) {
			kept.Patches = append(kept.Patches, patch)
		}
	}
	l.noteOtherEdits(name, whole)
	l.inputs[name], _ = yaml.Marshal(kept) // it came from YAML
}

// giveUpOn takes a kustomization that does not parse to be that of the CRDs below it. Building it says why not.
func (l *layer) giveUpOn(name string, data []byte) {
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
	if err != nil || !holdsCRD(data) {
		return false
	}
	l.inputs[name] = data
	l.crdFiles = append(l.crdFiles, name)
	l.bearsOnCRDs = true
	return true
}

func (l *layer) addLayer(dir string, above []string, isComponent bool) (added bool) {
	inner := readLayer(l.tree, path.Join(l.Name, dir), above)
	editsOurs := isComponent && inner.bearsOnCRDs
	if len(inner.crdFiles) == 0 && !editsOurs {
		return false
	}
	maps.Copy(l.inputs, inner.inputs)
	l.crdFiles = append(l.crdFiles, inner.crdFiles...)
	l.NotApplied = cmp.Or(l.NotApplied, inner.NotApplied)
	l.bearsOnCRDs = l.bearsOnCRDs || editsOurs
	return true
}

// patchesOf has the deprecated kinds too, in the order in which kustomize applies them.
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
	l.bearsOnCRDs = true
	return err == nil
}

// noteOtherEdits looks for the rarer ways to change a CRD, which may run programs.
func (l *layer) noteOtherEdits(name string, k types.Kustomization) {
	texts := slices.Clone(k.Transformers)
	replacements, _ := yaml.Marshal(k.Replacements) // they came from YAML
	texts = append(texts, string(replacements))
	files := slices.Clone(k.Transformers)
	for _, replacement := range k.Replacements {
		files = append(files, replacement.Path)
	}
	for _, file := range files {
		data, _ := fs.ReadFile(l.tree, path.Join(l.Name, file)) // or it is written in place
		texts = append(texts, string(data))
	}
	if text := strings.Join(texts, "\n"); strings.Contains(text, "openAPIV3Schema") {
		l.NotApplied = "a transformer or replacement in it edits a schema"
		l.inputs[name+" edits"] = []byte(text)
		l.bearsOnCRDs = true
	}
}
