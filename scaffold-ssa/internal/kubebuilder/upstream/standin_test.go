package upstream

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// TestMain hides the user's git configuration, and with it their identity.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Exit(m.Run())
}

// An alteration changes the stand-in before it is committed.
type alteration func(folder)

func withSSA(f folder) { f.unpack("ssa.txtar") }

func without(path string) alteration {
	return func(f folder) { f.remove(path) }
}

func replacing(path, from, to string) alteration {
	return func(f folder) { f.replace(path, from, to) }
}

// standIn returns a git repository that stands in for Kubebuilder's.
func standIn(t *testing.T, alterations ...alteration) folder {
	t.Helper()
	f := newFolder(t)
	f.unpack("classic.txtar")
	f.writeModuleFiles()
	for _, alter := range alterations {
		alter(f)
	}
	f.git("init", "-q")
	f.git("add", ".")
	f.git("commit", "-qm", "Stand in")
	return f
}

// standInRequirements are what the patched stand-in needs and this module does not.
var standInRequirements = []module.Version{
	// The stand-in has an afero of its own, so the version need only be the highest.
	{Path: "github.com/spf13/afero", Version: "v1.99.0"},
	// For the added e2e test: Gomega, and what Ginkgo imports.
	{Path: "github.com/onsi/gomega", Version: "v1.44.0"},
	{Path: "github.com/Masterminds/semver/v3", Version: "v3.4.0"},
	{Path: "github.com/go-task/slim-sprig/v3", Version: "v3.0.0"},
	{Path: "github.com/google/pprof", Version: "v0.0.0-20260402051712-545e8a4df936"},
}

// writeModuleFiles starts from this module's go.mod and go.sum, so that building
// the stand-in needs no other download.
func (f folder) writeModuleFiles() {
	f.Helper()
	root := folder{T: f.T, dir: "../../../.."}
	goMod, err := modfile.Parse("go.mod", []byte(root.read("go.mod")), nil)
	f.must(err)
	f.must(goMod.AddModuleStmt("example.com/kb"))
	f.must(goMod.AddReplace("github.com/spf13/afero", "", "./afero", ""))
	for _, required := range standInRequirements {
		f.must(goMod.AddRequire(required.Path, required.Version))
	}
	goMod.SortBlocks()
	f.write("go.mod", string(modfile.Format(goMod.Syntax)))
	f.write("go.sum", root.read("go.sum"))
}

// patches returns the output folder of a call that must succeed.
func (f folder) patches() folder {
	f.Helper()
	files, err := Patches(f.Context(), f.dir)
	f.must(err)
	out := newFolder(f.T)
	for _, file := range files {
		out.write(file.Name, string(file.Data))
	}
	return out
}

// apply commits the named patches of an output folder.
func (f folder) apply(out folder, names ...string) {
	f.Helper()
	for _, name := range names {
		f.git("am", "--whitespace=error", filepath.Join(out.dir, name+".patch"))
	}
}

// build returns the path of the stand-in's CLI.
func (f folder) build() string {
	f.Helper()
	cli := filepath.Join(f.TempDir(), "kb")
	// Linking is quicker without debugging information.
	f.run("go", "build", "-ldflags=-s -w", "-o", cli, ".")
	return cli
}

// patchAndBuild applies both patches and returns the path of the CLI.
func (f folder) patchAndBuild() string {
	f.Helper()
	f.apply(f.patches(), "0001-scaffold", "0002-generate")
	return f.build()
}
