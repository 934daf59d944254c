package outline

import (
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
)

func TestOutlineKeepsDeclarationsOnTheirLines(t *testing.T) {
	files := fixture.Load[struct{}](t, "testdata/file.txtar").Files
	got, err := of([]byte(files["whole.go"]))
	fixture.Must(t, err)
	if diff := cmp.Diff(files["outline.go"], string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestAFileOfFunctionsHasNoOutline(t *testing.T) {
	name := filepath.Join(t.TempDir(), "wait.go")
	const source = "package wait\n\nimport \"time\"\n\nvar pause = time.Second\n\nfunc Wait() { time.Sleep(pause) }\n"
	fixture.Must(t, os.WriteFile(name, []byte(source), 0o600))
	store, err := openStore(t.TempDir())
	fixture.Must(t, err)
	for _, run := range []string{"the first run", "a run from the cache"} {
		if path, err := stored(store, name); path != "" || err != nil {
			t.Errorf("%s gives %q, %v", run, path, err)
		}
	}
}

func TestTheDriverListsWhatGoPackagesLists(t *testing.T) {
	t.Chdir(newModule(t))
	// net imports packages that the standard library has vendored, whose paths are not those in its source.
	patterns := []string{"./api", "net"}
	const mode = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps
	roots, err := packages.Load(&packages.Config{Mode: mode}, patterns...)
	fixture.Must(t, err)
	got, err := list(packages.DriverRequest{}, patterns)
	fixture.Must(t, err)
	gotRoots := slices.DeleteFunc(got.Packages, func(pkg *packages.Package) bool {
		return !slices.Contains(got.Roots, pkg.ID)
	})
	if diff := cmp.Diff(contents(roots), contents(gotRoots)); diff != "" || len(gotRoots) != len(patterns) {
		t.Errorf("the roots are %q\n%s", got.Roots, diff)
	}
}

func TestALoaderFindsTheSamePaths(t *testing.T) {
	dir := newModule(t)
	pathsOf := func(pattern string, env []string) (paths []string) {
		settings := packages.Config{Mode: packages.NeedName | packages.NeedFiles, Dir: dir}
		settings.Env = append(os.Environ(), env...)
		roots, err := packages.Load(&settings, pattern)
		fixture.Must(t, err)
		for _, root := range roots {
			paths = append(paths, root.PkgPath)
		}
		return paths
	}
	withDriver := envFor(t, t.TempDir())
	for _, pattern := range []string{
		"example.com/op/api", "example.com/op/...", "example.com/op/s...d", "./api", filepath.Join(dir, "api"), "work",
	} {
		want := pathsOf(pattern, nil)
		if got := pathsOf(pattern, withDriver); !slices.Equal(got, want) || len(want) == 0 {
			t.Errorf("%s gives %q, want %q", pattern, got, want)
		}
	}
}

func TestARequestForTestsIsLeftToGoList(t *testing.T) {
	request := packages.DriverRequest{Mode: packages.NeedName | packages.NeedFiles, Tests: true}
	if response, err := answer(t.TempDir(), request, []string{"net/url"}); !response.NotHandled || err != nil {
		t.Errorf("got %v, %v", response, err)
	}
}

func TestALoaderFindsTheSameTypes(t *testing.T) {
	dir := newModule(t)
	cacheDir := t.TempDir()
	want := declarations(load(t, dir, "./api", nil))
	for _, run := range []string{"the first run", "a run from the cache"} {
		roots := load(t, dir, "./api", envFor(t, cacheDir))
		if diff := cmp.Diff(want, declarations(roots)); diff != "" {
			t.Errorf("%s:\n%s", run, diff)
		}
		for pkg := range packages.Postorder(roots) {
			if pkg.PkgPath == "errors" && len(pkg.CompiledGoFiles) > 0 {
				t.Errorf("%s reads a package that only functions use", run)
			}
			if pkg.PkgPath == "runtime" && len(pkg.CompiledGoFiles) > 0 {
				t.Errorf("%s reads Go's runtime", run)
			}
			isOwn := strings.HasPrefix(pkg.PkgPath, "example.com/")
			for _, name := range pkg.CompiledGoFiles {
				if isOutline := strings.HasPrefix(name, cacheDir); isOutline == isOwn {
					t.Fatalf("%s reads %s from %s", run, pkg.PkgPath, name)
				}
			}
		}
	}
}

func TestARequestedPackageIsReadWhole(t *testing.T) {
	roots := load(t, newModule(t), "unicode/utf8", envFor(t, t.TempDir()))
	if diff := cmp.Diff(roots[0].GoFiles, roots[0].CompiledGoFiles); diff != "" {
		t.Error(diff)
	}
}

func TestALoaderFindsTheSameErrors(t *testing.T) {
	dir := newModule(t)
	errorsOf := func(pattern string, env []string) (all []packages.Error) {
		for pkg := range packages.Postorder(load(t, dir, pattern, env)) {
			all = append(all, pkg.Errors...)
		}
		return all
	}
	for _, pattern := range []string{"./broken", "example.com/op/missing"} {
		want := errorsOf(pattern, nil)
		if diff := cmp.Diff(want, errorsOf(pattern, envFor(t, t.TempDir()))); diff != "" || len(want) == 0 {
			t.Errorf("for %s, go list gives %v\n%s", pattern, want, diff)
		}
	}
}

func TestACacheThatCannotBeWrittenStopsNothing(t *testing.T) {
	dir := newModule(t)
	notAFolder := filepath.Join(dir, "go.mod")
	roots := load(t, dir, "./api", envFor(t, notAFolder))
	if roots[0].IllTyped || roots[0].Types.Scope().Lookup("Wait") == nil {
		t.Errorf("got %v, with %v", roots[0].Types, roots[0].Errors)
	}
}

func newModule(t *testing.T) string {
	dir := fixture.Dir(t)
	fixture.Write(t, dir, fixture.Load[struct{}](t, "testdata/module.txtar").Files)
	return dir
}

func envFor(t *testing.T, cacheDir string) []string {
	env, err := Env(cacheDir)
	fixture.Must(t, err)
	return env
}

// load asks for what the generators ask for.
func load(t *testing.T, dir, pattern string, env []string) []*packages.Package {
	t.Helper()
	const mode = packages.LoadImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax
	roots, err := packages.Load(&packages.Config{Mode: mode, Dir: dir, Env: append(os.Environ(), env...)}, pattern)
	fixture.Must(t, err)
	return roots
}

// contents has the name, files and imports of packages and of all that they import, by their paths.
func contents(roots []*packages.Package) map[string][]string {
	all := map[string][]string{}
	for pkg := range packages.Postorder(roots) {
		lines := append([]string{pkg.Name}, pkg.GoFiles...)
		for written, imported := range pkg.Imports {
			lines = append(lines, written+" is "+imported.ID)
		}
		all[pkg.PkgPath] = slices.Sorted(slices.Values(lines))
	}
	return all
}

// declarations lists the types that Spec is made of, with what a generator asks of each.
func declarations(roots []*packages.Package) []string {
	var list []string
	seen := map[types.Type]bool{}
	var visit func(types.Type)
	visit = func(t types.Type) {
		if seen[t] {
			return
		}
		seen[t] = true
		marshaler, _, _ := types.LookupFieldOrMethod(t, true, nil, "MarshalText")
		list = append(list, fmt.Sprint(t, t.Underlying(), marshaler))
		switch t := t.Underlying().(type) {
		case *types.Struct:
			for field := range t.Fields() {
				visit(field.Type())
			}
		case interface{ Elem() types.Type }:
			visit(t.Elem())
		}
	}
	visit(roots[0].Types.Scope().Lookup("Spec").Type())
	return list
}
