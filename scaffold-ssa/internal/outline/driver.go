package outline

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

func answer(dir string, request packages.DriverRequest, patterns []string) (packages.DriverResponse, error) {
	const dependenciesFromSource = packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax
	if request.Mode&dependenciesFromSource != dependenciesFromSource {
		return packages.DriverResponse{NotHandled: true}, nil
	}
	roots, err := packages.Load(&packages.Config{
		Mode:       packages.LoadImports | packages.NeedDeps | packages.NeedModule,
		Env:        append(request.Env, "GOPACKAGESDRIVER=off"),
		BuildFlags: request.BuildFlags,
		Tests:      request.Tests,
	}, patterns...)
	if err != nil {
		return packages.DriverResponse{}, err
	}

	response := packages.DriverResponse{Packages: slices.Collect(packages.Postorder(roots))}
	for _, root := range roots {
		response.Roots = append(response.Roots, root.ID)
	}
	dependencies := slices.DeleteFunc(slices.Clone(response.Packages), func(pkg *packages.Package) bool {
		return slices.Contains(roots, pkg) || isUsersOwn(pkg)
	})
	return response, useOutlines(dir, dependencies)
}

// isUsersOwn reports whether a package is one that the user edits. No copy of those outlives a run.
func isUsersOwn(pkg *packages.Package) bool {
	m := pkg.Module
	return m != nil && (m.Main || m.Replace != nil && m.Replace.Version == "")
}
