package shipped

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// Build returns the source's CRDs as they are installed, with its patches applied.
func (s *Source) Build() ([]*crdschema.CRD, error) {
	if !s.Kustomized {
		return s.Unpatched()
	}
	memory := filesys.MakeFsInMemory() // so that kustomize sees only the source's inputs
	for name, data := range s.inputs {
		if err := memory.WriteFile(path.Join("/", name), data); err != nil {
			return nil, err
		}
	}
	built, err := build(&inputFiles{FileSystem: memory}, path.Join("/", s.Name))
	if err != nil {
		return nil, err
	}
	return decodeCRDs(built)
}

// Unpatched returns the source's CRDs as they are in their files.
func (s *Source) Unpatched() ([]*crdschema.CRD, error) {
	var all []*crdschema.CRD
	for _, name := range s.crdFiles {
		crds, err := decodeCRDs(s.withoutActions(name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, crds...)
	}
	return all, nil
}

// These match the {{ … }} actions of a Helm template. Charts use them for conditions and
// labels around a CRD, and not in its schema, so they can be removed without running Helm.
var (
	actionLine = regexp.MustCompile(`(?m)^(?:[ \t]*\{\{.*?\}\})+[ \t\r]*$`)
	action     = regexp.MustCompile(`\{\{.*?\}\}`)
)

// withoutActions returns one of the source's files without Helm's template actions. Line numbers stay the same.
func (s *Source) withoutActions(name string) []byte {
	data := bytes.TrimPrefix(s.inputs[name], []byte(change.BOM))
	if s.Kustomized || !relpath.HasElement(name, "templates") {
		return data
	}
	return action.ReplaceAll(actionLine.ReplaceAll(data, nil), []byte("templated"))
}

func decodeCRDs(data []byte) ([]*crdschema.CRD, error) {
	objects, err := jsonobj.DecodeAll(data)
	if err != nil {
		return nil, err
	}
	var crds []*crdschema.CRD
	for _, object := range objects {
		isPatch := !jsonobj.Has(object, "spec", "names")
		if object["apiVersion"] != "apiextensions.k8s.io/v1" || object["kind"] != crdKind || isPatch {
			continue
		}
		// Drop the metadata and the webhook: no check needs them, and a removed action may have left them invalid.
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

// kustomizeLock serializes builds, because the kustomize library has global state.
var kustomizeLock sync.Mutex

// Render runs kustomize build, without plugins, on a folder on disk, if the folder has a kustomization.
// ifMissing, which may be nil, can supply a file that a kustomization names but that does not exist.
func Render(dir string, ifMissing func(name string) ([]byte, bool)) (text []byte, isKustomization bool, err error) {
	disk := filesys.MakeFsOnDisk()
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if disk.Exists(path.Join(dir, name)) {
			text, err = build(&inputFiles{FileSystem: disk, ifMissing: ifMissing}, dir)
			return text, true, err
		}
	}
	return nil, false, nil
}

func build(files *inputFiles, dir string) ([]byte, error) {
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	files.read = map[string][]byte{}

	kustomizeLock.Lock()
	defer kustomizeLock.Unlock()
	built, err := krusty.MakeKustomizer(options).Run(files, dir)
	var text []byte
	if err == nil {
		text, err = built.AsYaml()
	}
	return text, secret.WithoutQuotes(err, files.read)
}

// inputFiles is a file system that records what kustomize reads. Errors can quote those files,
// so the record is needed to keep the values of Secrets out of them.
type inputFiles struct {
	filesys.FileSystem
	ifMissing func(name string) ([]byte, bool)
	read      map[string][]byte
}

func (files *inputFiles) ReadFile(name string) ([]byte, error) {
	data, err := files.FileSystem.ReadFile(name)
	// Never supply a kustomization file: kustomize tries each of its possible names, and fails if two exist.
	if errors.Is(err, fs.ErrNotExist) && files.ifMissing != nil && !isKustomization(name) {
		if other, found := files.ifMissing(name); found {
			data, err = other, nil
		}
	}
	files.read[name] = data
	return data, err
}
