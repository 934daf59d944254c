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

// kustomizeLock serializes builds, because the kustomize library has global state.
var kustomizeLock sync.Mutex

// kustomize builds the source in an in-memory file system that holds only its inputs.
func (s *Source) kustomize() ([]byte, error) {
	memory := filesys.MakeFsInMemory()
	for name, data := range s.inputs {
		if err := memory.WriteFile(path.Join("/", name), data); err != nil {
			return nil, err
		}
	}
	return build(&inputFiles{FileSystem: memory}, path.Join("/", s.Name))
}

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
