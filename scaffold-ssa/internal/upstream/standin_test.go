package upstream

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// TestMain hides the user's git configuration, and with it their identity.
func TestMain(m *testing.M) {
	for _, v := range os.Environ() {
		if name, _, _ := strings.Cut(v, "="); strings.HasPrefix(name, "GIT_") {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	_ = os.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	os.Exit(m.Run())
}

// A folder is a checkout or a project, with shorthands that fail the test.
type folder struct {
	*testing.T
	dir string
}

func newFolder(t *testing.T) folder { return folder{t, t.TempDir()} }

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) read(path string) string {
	f.Helper()
	data, err := os.ReadFile(filepath.Join(f.dir, path))
	f.must(err)
	return string(data)
}

func (f folder) write(path, text string) {
	f.Helper()
	path = filepath.Join(f.dir, path)
	f.must(os.MkdirAll(filepath.Dir(path), 0o755))
	f.must(os.WriteFile(path, []byte(text), 0o644))
}

func (f folder) remove(path string) {
	f.Helper()
	f.must(os.RemoveAll(filepath.Join(f.dir, path)))
}

func (f folder) replace(path, from, to string) {
	f.Helper()
	f.want(path, from)
	f.write(path, strings.ReplaceAll(f.read(path), from, to))
}

func (f folder) want(path string, parts ...string) {
	f.Helper()
	wantText(f.T, f.read(path), parts...)
}

func (f folder) wantAbsent(path string) {
	f.Helper()
	if _, err := os.Stat(filepath.Join(f.dir, path)); err == nil {
		f.Errorf("%s exists", path)
	}
}

// wantText checks that text has each part, or lacks it if it starts with "!".
func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, negated := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == negated {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func (f folder) try(name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Dir = f.dir
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (f folder) run(name string, args ...string) string {
	f.Helper()
	out, err := f.try(name, args...)
	if err != nil {
		f.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return out
}

func (f folder) git(args ...string) string {
	f.Helper()
	return f.run("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
}

// snapshot returns every file's content and every entry's time.
func (f folder) snapshot() map[string]string {
	f.Helper()
	files := map[string]string{}
	f.must(fs.WalkDir(os.DirFS(f.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		f.must(err)
		info, err := entry.Info()
		f.must(err)
		files[path] = info.ModTime().String()
		if !entry.IsDir() {
			files[path] += f.read(path)
		}
		return nil
	}))
	return files
}

// standIn commits the classic stand-in, after the given alterations.
func standIn(t *testing.T, alterations ...func(folder)) folder {
	t.Helper()
	f, here := newFolder(t), folder{t, "."}
	for _, file := range txtar.Parse([]byte(here.read("testdata/classic.txtar"))).Files {
		f.write(file.Name, string(file.Data))
	}
	// This module's requirements, with what Ginkgo and Gomega add, need no other download.
	_, requirements, _ := strings.Cut(here.read("../../go.mod"), "\ngo ")
	f.write("go.mod", "module example.com/kb\n\ngo "+requirements+"\nreplace github.com/spf13/afero => ./afero\n")
	f.run("go", "mod", "edit", "-require=github.com/spf13/afero@v1.99.0", "-require=github.com/onsi/gomega@v1.44.0", "-require=github.com/Masterminds/semver/v3@v3.4.0",
		"-require=github.com/go-task/slim-sprig/v3@v3.0.0", "-require=github.com/google/pprof@v0.0.0-20260402051712-545e8a4df936")
	f.write("go.sum", here.read("../../go.sum"))
	for _, alter := range alterations {
		alter(f)
	}
	f.git("init", "-q")
	f.git("add", ".")
	f.git("commit", "-qm", "Stand in")
	return f
}

const ssaTestFile = scaffoldsDir + "/ssa_test.go"

// withSSA gives the stand-in the newer shape: the rename is made, the markers
// are behind a flag, and tests pin that.
func withSSA(f folder) {
	f.replace(groupFile, "\tGroupVersion = schema", "\tGroupVersion = SchemeGroupVersion\n\tSchemeGroupVersion = schema")
	f.replace(typesFile, "}\n\n// +kubebuilder:object:root=true\n{{", `}

{{- if .Resource.API.SSA }}
// +genclient
{{- if not .Resource.API.Namespaced }}
// +genclient:nonNamespaced
{{- end }}
{{- else if .OptOut }}
// +kubebuilder:ac:generate=false
{{- end }}
// +kubebuilder:object:root=true
{{`)
	f.replace(initScaffolderFile, "v0.22.4", "v0.24.1")
	f.write(ssaTestFile, folder{f.T, "."}.read("testdata/ssa_test.go.txt"))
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

func (f folder) am(out folder, names ...string) {
	f.Helper()
	for _, name := range names {
		f.git("am", "--whitespace=error", filepath.Join(out.dir, name+".patch"))
	}
}

// build returns the path of the stand-in's CLI.
func (f folder) build() string {
	f.Helper()
	cli := filepath.Join(f.TempDir(), "kb")
	f.run("go", "build", "-o", cli, ".")
	return cli
}

// patched applies both patches and returns the CLI.
func (f folder) patched() string {
	f.Helper()
	f.am(f.patches(), "0001-scaffold", "0002-generate")
	return f.build()
}
