package outline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/cache"
	"golang.org/x/tools/go/packages"
)

// storeVariable has the folder of the outlines. It is set only for a generator and its children.
const storeVariable = "SCAFFOLD_SSA_OUTLINES"

// Env makes a program that loads Go packages read its dependencies in outline. It
// names the running program as the driver that go/packages asks in place of go list.
func Env(cacheDir string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return []string{"GOPACKAGESDRIVER=" + self, storeVariable + "=" + filepath.Join(cacheDir, "outlines")}, nil
}

// A driver gets no arguments of its own, so it cannot be a command. Here it serves
// every program that can call [Env], tests too, and starts before the Kubernetes libraries do.
func init() {
	dir := os.Getenv(storeVariable)
	// No pattern is a flag. With one, the program is wanted as something else, such as the launcher of go.
	if dir == "" || (len(os.Args) > 1 && strings.HasPrefix(os.Args[1], "-")) {
		return
	}
	if err := serve(dir, os.Args[1:], os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// serve answers one request of go/packages.
func serve(dir string, patterns []string, in io.Reader, out io.Writer) error {
	var request packages.DriverRequest
	if err := json.NewDecoder(in).Decode(&request); err != nil {
		return err
	}
	response, err := answer(dir, request, patterns)
	if err != nil {
		// The caller then asks go list itself. So it says of a broken project what it
		// says under make, and a cache that cannot be written never counts against a project.
		response = packages.DriverResponse{NotHandled: true}
	}
	return json.NewEncoder(out).Encode(response)
}

// answer serves gengo's two requests: it finds packages, and then loads them with all that they import.
// controller-tools' own loader needs each package's folder, which a driver cannot give.
func answer(dir string, request packages.DriverRequest, patterns []string) (packages.DriverResponse, error) {
	const dependenciesFromSource = packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax
	switch {
	case request.Tests || len(request.Overlay) > 0: // no generator asks for these
	case request.Mode == packages.NeedName|packages.NeedFiles && !slices.ContainsFunc(patterns, needsExpanding):
		return found(patterns), nil
	case request.Mode&dependenciesFromSource == dependenciesFromSource:
		response, err := list(request, patterns)
		if err != nil {
			return response, err
		}
		return response, chooseFiles(dir, response)
	}
	return packages.DriverResponse{NotHandled: true}, nil
}

// chooseFiles says of each listed package what the generator is to read.
func chooseFiles(dir string, listed packages.DriverResponse) error {
	store, err := openStore(dir)
	if err != nil {
		return err
	}
	r := reading{store: store, roots: listed.Roots, isRead: map[*packages.Package]bool{}}
	for _, pkg := range listed.Packages {
		if !slices.Contains(listed.Roots, pkg.ID) {
			continue
		}
		if err := r.add(pkg); err != nil {
			return err
		}
	}
	// Most packages serve only the functions of others. They stay importable, and are empty.
	for _, pkg := range listed.Packages {
		if !r.isRead[pkg] {
			pkg.Imports = nil
		}
	}
	return store.Trim()
}

// reading is the packages that a generator gets to read.
type reading struct {
	store  *cache.Cache
	roots  []string
	isRead map[*packages.Package]bool
}

// add gives a package its files, and then those that its declarations refer to.
func (r reading) add(pkg *packages.Package) error {
	if pkg == nil || r.isRead[pkg] || pkg.PkgPath == "unsafe" { // C is no package, and unsafe is built in
		return nil
	}
	r.isRead[pkg] = true
	nameOf := func(importPath string) string { return cmp.Or(pkg.Imports[importPath], &packages.Package{}).Name }
	for _, name := range pkg.GoFiles {
		var err error
		if !slices.Contains(r.roots, pkg.ID) && !isUsersOwn(pkg) {
			if name, err = stored(r.store, name); err != nil {
				return err
			}
		}
		if name == "" {
			continue
		}
		pkg.CompiledGoFiles = append(pkg.CompiledGoFiles, name)
		used, err := usedImports(name, nameOf)
		if err != nil {
			return err
		}
		for _, importPath := range used {
			// It is the largest package, and the standard library's types have it only in unexported fields.
			if importPath == "runtime" && pkg.Module == nil {
				continue
			}
			if err := r.add(pkg.Imports[importPath]); err != nil {
				return err
			}
		}
	}
	return nil
}

// isUsersOwn reports whether a package is one that the user edits. No copy of those outlives a run.
func isUsersOwn(pkg *packages.Package) bool {
	m := pkg.Module
	return m != nil && (m.Main || m.Replace != nil && m.Replace.Version == "")
}
