package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"
)

// ModuleSource returns the files of module@version, and downloads them unless they are in Go's module cache.
func ModuleSource(ctx context.Context, query string) (fs.FS, error) {
	// Run outside any module, so that the command has no go.sum to modify.
	runner := Runner{Dir: "/"}.With("GOWORK=off", "GOFLAGS=-mod=mod")
	out, err := runner.Go(ctx, "mod", "download", "-json", query)
	var module struct{ Dir, Error string }
	_ = json.Unmarshal(out, &module) // if there is no JSON, err says why
	if module.Error != "" {
		return nil, errors.New(module.Error)
	}
	if err != nil {
		return nil, err
	}
	return os.DirFS(module.Dir), nil
}

// PackageSource returns the content of a package's Go files, in the version that a build in r.Dir would use.
func (r Runner) PackageSource(ctx context.Context, importPath string) ([][]byte, error) {
	out, err := r.Go(ctx, "list", "-f", "{{range .GoFiles}}{{$.Dir}}/{{.}}\n{{end}}", importPath)
	if err != nil {
		return nil, err
	}
	var files [][]byte
	for line := range strings.Lines(string(out)) {
		data, err := os.ReadFile(strings.TrimSpace(line))
		if err != nil {
			return nil, err
		}
		files = append(files, data)
	}
	return files, nil
}

// ListedPackage holds the fields of go list -json that say whether a package builds.
type ListedPackage struct {
	ImportPath string
	Error      *ListError
	DepsErrors []ListError
	// Export is the path of the compiled package. go list -export leaves it empty if the package does not compile.
	Export            string
	GoFiles, CgoFiles []string
}

type ListError struct{ Err string }

// List runs go list -e, and returns the listed packages even when the error is a [Failure].
func (r Runner) List(ctx context.Context, args ...string) ([]ListedPackage, error) {
	const fields = "-json=ImportPath,Error,DepsErrors,Export,GoFiles,CgoFiles"
	out, listErr := r.Go(ctx, append([]string{"list", "-e", fields}, args...)...)
	var list []ListedPackage
	decoder := json.NewDecoder(bytes.NewReader(out))
	for decoder.More() {
		var pkg ListedPackage
		if err := decoder.Decode(&pkg); err != nil {
			return nil, err
		}
		if pkg.Error != nil {
			if err := MachineFault("go", pkg.Error.Err); err != nil {
				return nil, err
			}
		}
		list = append(list, pkg)
	}
	return list, listErr
}
