package upstream

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// A folder is a checkout or a project, with shorthands that fail the test.
type folder struct {
	*testing.T
	dir string
}

func newFolder(t *testing.T) folder { return folder{T: t, dir: t.TempDir()} }

func (f folder) must(err error) {
	f.Helper()
	fixture.Must(f, err)
}

func (f folder) read(path string) string {
	f.Helper()
	return fixture.Read(f, f.dir, path)
}

func (f folder) write(path, content string) {
	f.Helper()
	fixture.Write(f, f.dir, fixture.Files{path: content})
}

// unpack writes the files of an archive in testdata.
func (f folder) unpack(name string) {
	f.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	f.must(err)
	for _, file := range archive.Files {
		f.write(file.Name, string(file.Data))
	}
}

func (f folder) remove(path string) {
	f.Helper()
	f.must(os.RemoveAll(filepath.Join(f.dir, path)))
}

func (f folder) replace(path, from, to string) {
	f.Helper()
	f.file(path).has(from)
	f.write(path, strings.ReplaceAll(f.read(path), from, to))
}

func (f folder) file(path string) text {
	f.Helper()
	return textOf(f.T, f.read(path))
}

func (f folder) wantAbsent(path string) {
	f.Helper()
	if _, err := os.Stat(filepath.Join(f.dir, path)); err == nil {
		f.Errorf("%s exists", path)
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
	identity := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}
	return f.run("git", append(identity, args...)...)
}

// snapshot returns every file's content and every entry's time.
func (f folder) snapshot() map[string]string {
	f.Helper()
	files := map[string]string{}
	record := func(path string, entry fs.DirEntry, err error) error {
		f.must(err)
		info, err := entry.Info()
		f.must(err)
		files[path] = info.ModTime().String()
		if !entry.IsDir() {
			files[path] += f.read(path)
		}
		return nil
	}
	f.must(fs.WalkDir(os.DirFS(f.dir), ".", record))
	return files
}

// text is a file's content or a command's output, with checks that fail the test.
type text struct {
	t     *testing.T
	value string
}

func textOf(t *testing.T, value string) text { return text{t: t, value: value} }

// has returns x, so that more checks can follow.
func (x text) has(parts ...string) text {
	x.t.Helper()
	for _, part := range parts {
		if !strings.Contains(x.value, part) {
			x.t.Errorf("want %q in:\n%s", part, x.value)
		}
	}
	return x
}

func (x text) lacks(parts ...string) {
	x.t.Helper()
	for _, part := range parts {
		if strings.Contains(x.value, part) {
			x.t.Errorf("want no %q in:\n%s", part, x.value)
		}
	}
}
