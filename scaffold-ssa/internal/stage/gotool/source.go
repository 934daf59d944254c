package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

// ModuleSource downloads module@version, unless Go's cache has it, and returns its whole source.
func ModuleSource(ctx context.Context, query string) (fs.FS, error) {
	// Outside any module, where the command has no go.sum to add to.
	runner := Runner{Dir: "/"}.With("GOWORK=off", "GOFLAGS=-mod=mod")
	out, err := runner.Go(ctx, "mod", "download", "-json", query)
	var answer struct{ Dir, Error string }
	_ = json.Unmarshal(out, &answer) // without an answer, err says why
	if answer.Error != "" {
		return nil, errors.New(answer.Error)
	}
	if err != nil {
		return nil, err
	}
	return os.DirFS(answer.Dir), nil
}

// PackageSource returns the content of a package's Go files, wherever the build finds them.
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

// Listed is the part of the output of go list -json that says what a package is made of, and whether it builds.
type Listed struct {
	ImportPath, Name, Dir string
	// Module is nil in the standard library.
	Module *packages.Module
	// DepOnly says that no pattern has matched the package.
	DepOnly bool
	// Imports has the packages' own paths. ImportMap leads to them from those that the source writes otherwise.
	Imports    []string
	ImportMap  map[string]string
	Error      *ListError
	DepsErrors []ListError
	// Export is the compiled package, which go list -export leaves empty if it does not compile.
	Export            string
	GoFiles, CgoFiles []string
}

// ListError is why a package does not load or compile.
type ListError struct{ Err string }

// List runs go list -e. It returns what was listed, after a [Failure] too.
func (r Runner) List(ctx context.Context, args ...string) ([]Listed, error) {
	const fields = "-json=ImportPath,Name,Dir,Module,DepOnly,Imports,ImportMap,Error,DepsErrors,Export,GoFiles,CgoFiles"
	out, listErr := r.Go(ctx, append([]string{"list", "-e", fields}, args...)...)
	var list []Listed
	decoder := json.NewDecoder(bytes.NewReader(out))
	for decoder.More() {
		var pkg Listed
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
