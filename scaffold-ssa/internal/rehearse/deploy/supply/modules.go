package supply

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/relpath"
)

// listedPackage and listedModule are parts of the output of go list. A vendored module has no Dir.
type (
	listedPackage struct {
		ImportPath, Dir string
		Imports         []string
		Module          listedModule
	}
	listedModule struct{ Path, Dir string }
)

// listImports returns every package that the manager is built from, which downloads their modules.
func (p Project) listImports(ctx context.Context) ([]listedPackage, error) {
	args := slices.Concat([]string{"list", "-e", "-deps", "-json=ImportPath,Dir,Imports,Module"}, p.Main.Flags(p.Stage))
	out, err := p.Stage.In(p.Main.Module).Go(ctx, append(args, "./"+p.Main.Module.Rel(p.Main.Dir))...)
	if err != nil && gotool.AsFailure(err) == nil { // the build has a better message for a fault of the project
		return nil, err
	}
	var packages []listedPackage
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var listed listedPackage
		if err := decoder.Decode(&listed); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		packages = append(packages, listed)
	}
	return packages, nil
}

// importedKinds returns the Kinds of other projects whose Go types are in the manager.
func (p Project) importedKinds(ctx context.Context) ([]kind, error) {
	packages, err := p.listImports(ctx)
	ofKubernetes := []string{"k8s.io/api", gomod.APIMachinery, gomod.ClientGo, gomod.ControllerRuntime}
	var kinds []kind
	for _, pkg := range packages {
		// A module that the project publishes by itself, such as that of its API, has a path below the project's.
		isOwn := relpath.Within(pkg.ImportPath, majorVersion.ReplaceAllString(p.Main.Module.Path, ""))
		mayHaveKinds := slices.Contains(pkg.Imports, gomod.APIMachinery+"/pkg/apis/meta/v1")
		if mayHaveKinds && !isOwn && !slices.Contains(ofKubernetes, pkg.Module.Path) {
			kinds = append(kinds, kindsIn(pkg.Dir, pkg.ImportPath, pkg.Module)...)
		}
	}
	return kinds, err
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

// imports reports whether the project's own code imports the package of a Kind.
func (p Project) imports(k kind) bool {
	quoted := strconv.Quote(k.importPath)
	return slices.ContainsFunc(p.Main.Files, func(f *gosource.File) bool { return f.Contains(quoted) })
}

// mentions reports whether the project's own code uses the type of a Kind.
func (p Project) mentions(k kind) bool {
	use := regexp.MustCompile(`\.` + k.kind + `(List)?\b`)
	return slices.ContainsFunc(p.Main.Files, func(f *gosource.File) bool {
		return f.Contains(strconv.Quote(k.importPath)) && use.Match(f.Data)
	})
}

// InModule returns the CRDs in a folder or a file of a module that the project requires, at the version that it
// requires. If there are none, it makes them from the Go types in that folder.
func (p Project) InModule(ctx context.Context, importPath string) ([]*crdschema.CRD, error) {
	module := importPath
	for module != "." && !p.Main.Module.Requires(module) {
		module = path.Dir(module)
	}
	if module == "." {
		return nil, fmt.Errorf("it is no file of the project, and in no module that %s requires", p.Main.Module.GoMod())
	}
	dir, err := p.download(ctx, module)
	if err != nil {
		return nil, err
	}
	folder := &shelf{dir: path.Join(dir, strings.TrimPrefix(importPath, module))}
	var crds []*crdschema.CRD
	for _, file := range folder.crdFiles() {
		crds = append(crds, crdsIn(file)...)
	}
	if len(crds) > 0 {
		return crds, nil
	}
	for _, k := range kindsIn(folder.dir, importPath, listedModule{}) {
		crds = append(crds, crdOf([]kind{k}))
	}
	if len(crds) == 0 {
		version := p.Main.Module.Version(module)
		return nil, fmt.Errorf("%s %s has neither a CRD nor the Go type of a Kind there", module, version)
	}
	return crds, nil
}

// download returns the folder of a required module. It does not look in vendor, which has only Go files.
func (p Project) download(ctx context.Context, module string) (string, error) {
	// If there is no go.sum, this writes all of it. The next command would write only a part, and the build would fail.
	if _, err := p.listImports(ctx); err != nil {
		return "", err
	}
	runner := p.Stage.In(p.Main.Module)
	if _, err := runner.Go(ctx, "mod", "download", module); err != nil {
		return "", err
	}
	out, err := runner.Go(ctx, "list", "-m", "-mod=readonly", "-f={{.Dir}}", module)
	if dir := strings.TrimSpace(string(out)); err != nil || dir != "" {
		return dir, err
	}
	return "", errors.New("the go command does not say where " + module + " is")
}
