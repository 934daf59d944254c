package reach

import (
	"context"
	"errors"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// libraries are the packages of a build that are not the project's.
type libraries struct {
	listed map[string]*listed
	// versions has a text for each package that changes with it, and with what it imports.
	versions map[string]string
	// dials has the packages that can open a connection other than through Kubernetes' libraries.
	dials map[string]bool
	// knowsObjects has the packages that import one of Kubernetes' libraries, directly or not.
	knowsObjects map[string]bool
	// imported has the import paths that the project's packages name.
	imported []string
	fset     *token.FileSet
	types    map[string]*types.Package
	// functions has the syntax of the packages that were searched for writes.
	functions map[string]map[string][]libraryFunction
}

func newLibraries() *libraries {
	return &libraries{
		listed: map[string]*listed{}, versions: map[string]string{}, dials: map[string]bool{"net": true},
		knowsObjects: map[string]bool{}, functions: map[string]map[string][]libraryFunction{},
	}
}

// add takes a package after those that it imports.
func (l *libraries) add(pkg *listed, isInProject bool) {
	l.listed[pkg.ImportPath] = pkg
	versions := []string{pkg.version(isInProject)}
	for _, imported := range pkg.Imports {
		// What Kubernetes' libraries import is the transport, which is the same for every write.
		if l.versions[imported] != "" && (!isKubernetes(pkg.ImportPath) || isKubernetes(imported)) {
			versions = append(versions, l.versions[imported])
		}
		if l.dials[imported] && !isKubernetes(pkg.ImportPath) {
			l.dials[pkg.ImportPath] = true
		}
		if l.knowsObjects[imported] || isKubernetes(imported) {
			l.knowsObjects[pkg.ImportPath] = true
		}
	}
	if !pkg.Standard {
		l.versions[pkg.ImportPath] = report.Digest(versions...)
	}
}

// isKubernetes reports whether a package belongs to the libraries that every operator is built on.
func isKubernetes(importPath string) bool {
	return isBelow(importPath, "k8s.io/api", "k8s.io/apimachinery", "k8s.io/client-go", "k8s.io/utils",
		"k8s.io/apiextensions-apiserver", "sigs.k8s.io/controller-runtime", "sigs.k8s.io/structured-merge-diff")
}

func isBelow(importPath string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool {
		rest, ok := strings.CutPrefix(importPath, root)
		return ok && (rest == "" || rest[0] == '/')
	})
}

// isThirdParty reports whether a package is neither the project's, nor Go's, nor Kubernetes'.
func (l *libraries) isThirdParty(importPath string) bool {
	return l.versions[importPath] != "" && !isKubernetes(importPath)
}

// needed returns the libraries that the project imports.
func (l *libraries) needed() []string {
	paths := slices.DeleteFunc(slices.Clone(l.imported), func(path string) bool { return l.listed[path] == nil })
	slices.Sort(paths)
	return slices.Compact(paths)
}

// isSameAs reports whether the types of other will do.
func (l *libraries) isSameAs(other *libraries) bool {
	isMissing := func(path string) bool { return other.types[path] == nil }
	return maps.Equal(l.versions, other.versions) && !slices.ContainsFunc(l.needed(), isMissing)
}

// loadTypes reads the compiler's export data. The project's own packages are left out, since the go command would
// compile them a second time, without the probes.
func (l *libraries) loadTypes(ctx context.Context, runner gotool.Runner) error {
	ctx, endChildren := context.WithCancel(ctx)
	defer endChildren()
	env, err := runner.LoaderEnv(ctx)
	if err != nil {
		return err
	}
	l.fset, l.types = token.NewFileSet(), map[string]*types.Package{}
	const mode = packages.NeedName | packages.NeedTypes
	settings := &packages.Config{Context: ctx, Mode: mode, Dir: runner.Dir, Env: env, Fset: l.fset}
	loaded, err := packages.Load(settings, l.needed()...)
	for _, pkg := range loaded {
		l.types[pkg.PkgPath] = pkg.Types
		if len(pkg.Errors) > 0 {
			err = errors.Join(err, pkg.Errors[0])
		}
	}
	return err
}

// interfaceMethods returns the names of the methods through which a library may call the project's code.
func (l *libraries) interfaceMethods() map[string]bool {
	names := map[string]bool{}
	// The callers of these look for them by reflection, so the project need not import their interfaces.
	for name := range strings.FieldsSeq(`Error Is As Unwrap String IsZero Set MarshalJSON UnmarshalJSON MarshalText
		UnmarshalText MarshalYAML UnmarshalYAML`) {
		names[name] = true
	}
	seen := map[*types.Package]bool{}
	for queue := slices.Collect(maps.Values(l.types)); len(queue) > 0; queue = queue[1:] {
		pkg := queue[0]
		if seen[pkg] {
			continue
		}
		seen[pkg] = true
		queue = append(queue, pkg.Imports()...)
		for _, name := range pkg.Scope().Names() {
			if methods, ok := pkg.Scope().Lookup(name).Type().Underlying().(*types.Interface); ok {
				for method := range methods.Methods() {
					names[method.Name()] = true
				}
			}
		}
	}
	return names
}
