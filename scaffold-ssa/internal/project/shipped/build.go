package shipped

import (
	"errors"
	"io/fs"
	"path"
	"sync"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/secret"
)

// kustomizeLock is for the library's global state.
var kustomizeLock sync.Mutex

// kustomize builds the source in memory, where there is nothing but its inputs.
func (s *Source) kustomize() ([]byte, error) {
	memory := filesys.MakeFsInMemory()
	for name, data := range s.inputs {
		if err := memory.WriteFile(path.Join("/", name), data); err != nil {
			return nil, err
		}
	}
	return build(&inputFiles{FileSystem: memory}, path.Join("/", s.Name))
}

// Render builds the whole of the kustomization in a folder, if that has one. No plugin runs.
// ifMissing may give the content of a file that a kustomization names, and that is not there.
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

// inputFiles remembers what kustomize has read, which is all that its errors can quote.
type inputFiles struct {
	filesys.FileSystem
	ifMissing func(name string) ([]byte, bool)
	read      map[string][]byte
}

func (files *inputFiles) ReadFile(name string) ([]byte, error) {
	data, err := files.FileSystem.ReadFile(name)
	// kustomize tries each name that a kustomization may have, and must find only one.
	if errors.Is(err, fs.ErrNotExist) && files.ifMissing != nil && !isKustomization(name) {
		if other, found := files.ifMissing(name); found {
			data, err = other, nil
		}
	}
	files.read[name] = data
	return data, err
}
