// Package manifests runs controller-gen as a library, and keeps its output in memory: CRDs, deepcopy code,
// RBAC and webhook configurations. It must not know why the output is wanted, or how builders are generated.
package manifests

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// ControllerTools is the linked release of controller-gen. A test checks that its version is the one in go.mod.
var ControllerTools = report.Tool{Name: "controller-tools", Version: "v0.23.0"}

// Set is controller-gen's output for a project.
type Set struct {
	CRDs []*crdschema.CRD
	// CRDError says why there are no CRDs.
	CRDError error
	// Others holds every output but the CRDs.
	Others map[report.Output]Files
}

// Files is the output of one generator.
type Files struct {
	// Content maps file names to their text. A file that belongs to a package is named "import/path/name".
	Content map[string]string
	// Problem says why the output is not complete.
	Problem string
}

// Generator is controller-gen, ready to run on a project's packages.
type Generator struct {
	ws      *workspace.Workspace
	options makefile.CRDOptions
	modules []loadedModule
	fset    *token.FileSet
}

type loadedModule struct {
	dir     string
	runtime *genall.Runtime
	inputs
}

// inputs are the import paths that controller-gen reads in one module.
type inputs struct {
	all []string
	// The CRD and deepcopy generators type-check their input, which is slow. So the first gets
	// only the API packages, and the second those and the packages with a deepcopy marker.
	api, deepCopied []string
}

// Load prepares controller-gen to run on the API packages, and on every package that has one of its markers.
// Most projects run it on ./..., where it also sees the markers in generated code, so builders has the import
// paths of the generated packages. earlier is the [Parsed] of a previous Generator, or the zero value.
func Load(
	ctx context.Context, ws *workspace.Workspace, tree *project.Tree, builders []string, earlier Parsed,
) (*Generator, error) {
	ctx, endChildren := context.WithCancel(ctx)
	defer endChildren()
	g := &Generator{ws: ws, options: tree.CRDOptions, fset: cmp.Or(earlier.fset, token.NewFileSet())}
	for _, m := range tree.Modules {
		in := inputsOf(tree, m, builders)
		if len(in.all) == 0 {
			continue
		}
		// To work out CompiledGoFiles, go list would hash every dependency. Without cgo, which makes no
		// difference to API types, those are simply the GoFiles. So pass -compiled=false, and fill them in below.
		runner := ws.In(m).With("CGO_ENABLED=0")
		env, err := runner.LoaderEnv(ctx)
		if err != nil {
			return nil, err
		}
		settings := &packages.Config{
			Context:    ctx,
			Mode:       packages.NeedModule,
			Dir:        runner.Dir,
			Env:        env,
			BuildFlags: []string{"-compiled=false"},
			Fset:       g.fset,
		}
		loaded, err := allGenerators().ForRootsWithConfig(settings, in.all...)
		if err != nil {
			return nil, fmt.Errorf("%s: controller-gen cannot load the module: %w\n  run go mod download",
				m.GoMod(), err)
		}
		for pkg := range withImports(loaded.Roots) {
			pkg.CompiledGoFiles = filesToParse(pkg)
			pkg.Syntax = earlier.syntax[cacheKey(pkg)]
		}
		g.modules = append(g.modules, loadedModule{dir: m.Dir, runtime: loaded, inputs: in})
	}
	return g, nil
}

func inputsOf(tree *project.Tree, m *gomod.Module, builders []string) inputs {
	in := inputs{all: tree.APIIn(m), api: tree.APIIn(m), deepCopied: tree.APIIn(m)}
	if m != tree.Modules[0] && len(in.api) == 0 {
		return in // a nested module without an API holds tools or tests
	}
	for _, importPath := range builders {
		if holder, _ := tree.Modules.Locate(importPath); holder == m {
			in.all = append(in.all, importPath)
		}
	}
	for _, f := range tree.Sources {
		if f.Module != m || !f.Contains("+k") || !f.IsCompiled() {
			continue
		}
		switch {
		case f.Contains("+kubebuilder:object:", "+k8s:deepcopy-gen"):
			in.all = append(in.all, f.ImportPath())
			in.deepCopied = append(in.deepCopied, f.ImportPath())
		case f.Contains("+kubebuilder:rbac", "+kubebuilder:webhook"):
			in.all = append(in.all, f.ImportPath())
		}
	}
	slices.Sort(in.all)
	in.all = slices.Compact(in.all)
	return in
}

func (m loadedModule) roots(importPaths []string) []*loader.Package {
	return slices.DeleteFunc(slices.Clone(m.runtime.Roots), func(root *loader.Package) bool {
		return !slices.Contains(importPaths, root.PkgPath)
	})
}

// withImports yields packages and all that they import.
func withImports(roots []*loader.Package) iter.Seq[*packages.Package] {
	var plain []*packages.Package
	for _, root := range roots {
		plain = append(plain, root.Package)
	}
	return packages.Postorder(plain)
}

// filesToParse returns a package's files without those that are slow to parse and have no API
// types. These are most of the input: the protobuf code and Swagger texts of the Kubernetes
// libraries, and Go's package runtime, which the generators reach through os.File.
func filesToParse(pkg *packages.Package) []string {
	switch {
	case pkg.PkgPath == "runtime" || pkg.PkgPath == "unsafe":
		return nil
	case strings.HasPrefix(pkg.PkgPath, "k8s.io/api"):
		return slices.DeleteFunc(slices.Clone(pkg.GoFiles), func(name string) bool {
			return path.Base(name) == "generated.pb.go" || path.Base(name) == "types_swagger_doc_generated.go"
		})
	}
	return pkg.GoFiles
}

// textTypeConflict matches the error of controller-tools v0.23 for a list or map type that marshals as a string,
// such as net.IP. It is ignored, because earlier releases accept such types and the schema is the same: a string.
var textTypeConflict = regexp.MustCompile(`^conflicting types in allOf branches in schema: string vs (array|object)$`)

// problems lists the errors that the generators have recorded on packages. Like controller-gen, it
// ignores type errors, which are expected since only the needed part of a package is type-checked.
func (g *Generator) problems(roots []*loader.Package) []string {
	var problems []string
	for pkg := range withImports(roots) {
		for _, e := range pkg.Errors {
			if e.Kind == packages.UnknownError && !textTypeConflict.MatchString(e.Msg) {
				problems = append(problems, report.Clip(g.ws.Relative(e.Error()), 300))
			}
		}
	}
	slices.Sort(problems)
	return slices.Compact(problems)
}

// Parsed holds the syntax trees of the dependencies that a [Generator] has parsed. assess runs controller-gen before
// and after the migration, and reusing them halves the second run. It is never changed, so goroutines may share it.
type Parsed struct {
	fset   *token.FileSet
	syntax map[string][]*ast.File
}

// cacheKey identifies a package by its files, because two modules can use different versions of one import path.
func cacheKey(pkg *packages.Package) string { return strings.Join(pkg.CompiledGoFiles, "\x00") }

// Parsed returns what g has parsed so far. It leaves out the project's modules and replaced
// ones, since a rewrite may edit those.
func (g *Generator) Parsed() Parsed {
	parsed := Parsed{fset: g.fset, syntax: map[string][]*ast.File{}}
	for _, m := range g.modules {
		for pkg := range withImports(m.runtime.Roots) {
			isImmutable := pkg.Module == nil || (!pkg.Module.Main && pkg.Module.Replace == nil)
			if isImmutable && pkg.Syntax != nil {
				parsed.syntax[cacheKey(pkg)] = pkg.Syntax
			}
		}
	}
	return parsed
}
