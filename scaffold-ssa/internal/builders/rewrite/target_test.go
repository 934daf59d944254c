package rewrite_test

import (
	"bufio"
	"context"
	"debug/buildinfo"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite/rewritetest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// These tests run the Make target without scaffold-ssa. They use the make on the PATH, or the one that TEST_MAKE names.

// migrated is a project that a teammate has cloned.
type migrated struct {
	dir string
	// generator is the path at which the Make target looks for the generator.
	generator string
}

func migrate(t *testing.T, options config.Options, files ...fixture.Files) migrated {
	t.Helper()
	dir := fixture.New(t, files...)
	s, err := snapshottest.Try(t.Context(), dir, func(o *config.Options) { *o = options }, snapshot.Parts{})
	fixture.Must(t, err)
	plan, err := rewritetest.Plan(t.Context(), dir, s.Project)
	fixture.Must(t, err)
	rewritetest.Apply(t, dir, plan)
	return migrated{dir: dir, generator: rewritetest.LinkGenerator(t, dir)}
}

func (m migrated) runner(env ...string) gotool.Runner {
	return gotool.Runner{Dir: m.dir}.With("MAKEFLAGS=", "MAKELEVEL=0").With(env...)
}

func (m migrated) arguments() []string { return []string{"generate", "APPLYCONFIGURATION_GEN_DIR=bin"} }

// make runs make generate, and returns its standard error and whether it succeeded.
func (m migrated) make(t *testing.T, env ...string) (stderr string, ok bool) {
	t.Helper()
	_, err := m.runner(env...).Run(t.Context(), fixture.Make(), m.arguments()...)
	if failure := gotool.AsFailure(err); failure != nil {
		return failure.Stderr, false
	}
	fixture.Must(t, err)
	return "", true
}

func (m migrated) mustMake(t *testing.T, env ...string) {
	t.Helper()
	if stderr, ok := m.make(t, env...); !ok {
		t.Fatal(stderr)
	}
}

// teammatesChange is a case in testdata/target. Its files under before/ are migrated; those under after/ come later.
type teammatesChange struct {
	fixture.Want
	Options config.Options
	Remove  []string
	// Links are symbolic links to create after the files, with their targets.
	Links map[string]string
	// Gone are the files that make must delete, and Untouched those that it must not write.
	Gone, Untouched []string
	// Uncompiled says that the changed API does not compile until controller-gen has written its DeepCopy methods.
	Uncompiled bool
}

func TestMakeAfterAChange(t *testing.T) {
	t.Parallel()
	for _, c := range fixture.LoadAll[teammatesChange](t, "testdata/target") {
		t.Run(c.Name, func(t *testing.T) {
			want := c.Header
			m := migrate(t, want.Options, c.Files.Under("before"))
			fixture.Write(t, m.dir, c.Files.Under("after"))
			for _, name := range want.Remove {
				fixture.Must(t, os.RemoveAll(filepath.Join(m.dir, name)))
			}
			for name, target := range want.Links {
				fixture.Must(t, os.Symlink(target, filepath.Join(m.dir, name)))
			}
			if want.Error != nil {
				before := fixture.Tree(t, m.dir)
				stderr, ok := m.make(t)
				if ok || !fixture.HasAll(stderr, want.Error...) || strings.Contains(stderr, "goroutine") {
					t.Errorf("make has said:\n%s", stderr)
				}
				fixture.AssertTree(t, m.dir, before)
				return
			}

			long := time.Now().Add(-time.Hour).Truncate(time.Second)
			for _, name := range want.Untouched {
				fixture.Must(t, os.Chtimes(filepath.Join(m.dir, name), long, long))
			}
			m.mustMake(t)
			want.AssertFiles(t, m.dir)
			for _, name := range want.Untouched {
				if info, err := os.Stat(filepath.Join(m.dir, name)); err != nil || !info.ModTime().Equal(long) {
					t.Errorf("%s has been touched", name)
				}
			}
			for _, name := range want.Gone {
				if _, err := os.Stat(filepath.Join(m.dir, name)); err == nil {
					t.Errorf("%s is still there", name)
				}
			}
			if !want.Uncompiled {
				fixture.Run(t, m.dir, "go", "build", "./...")
				rewritetest.AssertCurrent(t, m.dir)
			}
		})
	}
}

// fakeGenerator replaces the generator with a script. It drops -install, or make would build the real one over it.
func (m migrated) fakeGenerator(t *testing.T, script string) {
	t.Helper()
	fixture.Must(t, os.Remove(m.generator))
	fixture.Must(t, os.WriteFile(m.generator, []byte("#!/bin/sh\n"+script), 0o755))
	rules := regexp.MustCompile(`-install=\S+`).ReplaceAllString(fixture.Read(t, m.dir, "Makefile"), "")
	fixture.Write(t, m.dir, fixture.Files{"Makefile": rules})
}

func TestMakeThatFailsOrIsKilledLeavesTheBuilders(t *testing.T) {
	t.Parallel()
	m := migrate(t, config.Options{})
	fixture.Replace(t, m.dir, "api/v1/spec.go", "Size int32", "Count int32")
	generate := "'" + rewritetest.Generator(t, m.dir) + "' \"$@\"\n"

	m.fakeGenerator(t, generate+"exit 1\n")
	before := fixture.Tree(t, m.dir)
	if _, ok := m.make(t); ok {
		t.Error("make hides a generator that fails")
	}
	fixture.AssertTree(t, m.dir, before)

	// The script writes a line to the pipe once the generator has written its files, and then waits for the signal.
	pipe := filepath.Join(t.TempDir(), "pipe")
	fixture.Must(t, syscall.Mkfifo(pipe, 0o600))
	waits := "#!/bin/sh\n" + generate + "exec >'" + pipe + "'\necho\nexec sleep 600\n"
	fixture.Must(t, os.WriteFile(m.generator, []byte(waits), 0o755))
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		cmd := m.runner("TMPDIR="+t.TempDir()).Command(context.Background(), fixture.Make(), m.arguments()...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		fixture.Must(t, cmd.Start())
		fromGenerator, err := os.Open(pipe)
		fixture.Must(t, err)
		lines := bufio.NewScanner(fromGenerator)
		lines.Scan()
		fixture.Must(t, syscall.Kill(-cmd.Process.Pid, signal))
		if lines.Scan() || cmd.Wait() == nil {
			t.Errorf("make has outlived %v", signal)
		}
		fixture.Must(t, fromGenerator.Close())
		fixture.AssertTree(t, m.dir, before)
	}
}

func TestMakeBuildsTheGenerator(t *testing.T) {
	t.Parallel()
	m := migrate(t, config.Options{})
	before := fixture.Tree(t, m.dir)
	installed := func() fs.FileInfo {
		info, err := os.Lstat(m.generator)
		fixture.Must(t, err)
		return info
	}
	linked := installed()
	m.mustMake(t)
	if !os.SameFile(linked, installed()) {
		t.Error("a generator of this toolchain was built again")
	}

	// Fake a generator from another toolchain. The Go version in its build information is all that make looks at.
	info, err := buildinfo.ReadFile(m.generator)
	fixture.Must(t, err)
	older := strings.Replace(info.GoVersion, "go1.", "go0.", 1)
	program := strings.ReplaceAll(fixture.Read(t, "", m.generator), info.GoVersion, older)
	fixture.Must(t, os.Remove(m.generator))
	fixture.Must(t, os.WriteFile(m.generator, []byte(program), 0o755))

	// Neither go env -w nor a cross build may reach the install.
	fixture.Run(t, m.dir, "go", "mod", "vendor")
	settings := filepath.Join(t.TempDir(), "env")
	own, _ := os.ReadFile(strings.TrimSpace(fixture.Run(t, m.dir, "go", "env", "GOENV")))
	fixture.Must(t, os.WriteFile(settings, append(own, "\nGOFLAGS=-mod=vendor\nGOARCH=wasm\n"...), 0o644))
	m.mustMake(t, "GOENV="+settings, "GOFLAGS=", "GOOS=js")
	if rebuilt, err := buildinfo.ReadFile(m.generator); err != nil || rebuilt.GoVersion != info.GoVersion {
		t.Errorf("the generator has not been built again: %v", err)
	}
	fixture.Must(t, os.RemoveAll(filepath.Join(m.dir, "vendor")))
	fixture.AssertTree(t, m.dir, before)
}

// The other target compiles the controllers over and over, for as long as generate runs.
func TestMakeInParallel(t *testing.T) {
	t.Parallel()
	c := fixture.Load[fixture.Want](t, "testdata/parallel.txtar")
	m := migrate(t, config.Options{}, c.Files.Under("before"))
	fixture.Write(t, m.dir, c.Files.Under("after"))
	fixture.Run(t, m.dir, append([]string{fixture.Make(), "-j2", "manifests"}, m.arguments()...)...)
	c.Header.AssertFiles(t, m.dir)
}
