package gotool

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const hello = "package main\n\nfunc main() { println(\"hello\") }\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o755))
	must(t, os.WriteFile(name, []byte(text), 0o755))
}

// isolate gives a test its own cache, its own go env -w settings, and a module proxy with one program that says hello.
func isolate(t *testing.T, settings string) {
	t.Helper()
	dir := t.TempDir()
	const goMod = "module example.com/tool\n\ngo 1.23\n"
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	for name, text := range map[string]string{"go.mod": goMod, "main.go": hello} {
		file, err := zipper.Create("example.com/tool@v1.0.0/" + name)
		must(t, err)
		_, err = file.Write([]byte(text))
		must(t, err)
	}
	must(t, zipper.Close())
	versions := filepath.Join(dir, "proxy", "example.com", "tool", "@v")
	write(t, filepath.Join(versions, "list"), "v1.0.0\n")
	write(t, filepath.Join(versions, "v1.0.0.info"), `{"Version": "v1.0.0"}`)
	write(t, filepath.Join(versions, "v1.0.0.mod"), goMod)
	write(t, filepath.Join(versions, "v1.0.0.zip"), archive.String())
	write(t, filepath.Join(dir, "env"), settings+"\n")

	t.Setenv("SCAFFOLD_SSA_CACHE", filepath.Join(dir, "cache"))
	t.Setenv("GOENV", filepath.Join(dir, "env"))
	t.Setenv("GOPROXY", "file://"+filepath.Join(dir, "proxy"))
	t.Setenv("GOSUMDB", "off")
	t.Setenv("GOMODCACHE", filepath.Join(dir, "modules"))
	t.Setenv("GOFLAGS", "")
	t.Setenv("GOTOOLCHAIN", "local")
	// The module cache is read-only.
	t.Cleanup(func() { must(t, exec.Command("chmod", "-R", "u+w", dir).Run()) })
}

func assertSays(t *testing.T, program, want string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), program).CombinedOutput()
	if err != nil || string(out) != want+"\n" {
		t.Errorf("%s says %q, %v; want %q", program, out, err, want)
	}
}

func TestProgramsAreForThisMachineWhateverGoEnvSays(t *testing.T) {
	for _, settings := range []string{
		"GOFLAGS=-mod=vendor",
		"GOFLAGS=-modfile=other.mod",
		"GOOS=windows",
		"GOARCH=riscv64\nCGO_ENABLED=1\nCC=no-such-compiler",
		"GO111MODULE=off",
	} {
		t.Run(strings.Fields(settings)[0], func(t *testing.T) {
			isolate(t, settings)
			project := Runner{Dir: t.TempDir()}
			installed, err := project.Install(t.Context(), "example.com/tool", "tool", "v1.0.0")
			must(t, err)
			assertSays(t, installed, "hello")
			built, err := project.Build(t.Context(), "hello", []byte("//go:build ignore && go1.23\n\n"+hello))
			must(t, err)
			assertSays(t, built, "hello")
		})
	}
}

// newerGo is a fake toolchain. The programs that it builds print its version.
const newerGo = `#!/bin/sh
case $1 in
env) echo '{"GOVERSION": "go1.999.0", "GOROOT": "%s", "GOHOSTARCH": "any"}'; exit ;;
install) program=$GOBIN/tool ;;
build) program=$3 ;;
esac
printf '#!/bin/sh\necho go1.999.0\n' > "$program"
chmod +x "$program"
`

func TestProgramsAreBuiltByTheProjectsToolchain(t *testing.T) {
	for _, lines := range []string{"go 1.999.0", "go 1.23\ntoolchain go1.999.0"} {
		isolate(t, "")
		root := t.TempDir()
		write(t, filepath.Join(root, "bin", "go"), fmt.Sprintf(newerGo, root))
		write(t, filepath.Join(root, "path", "go1.999.0"), fmt.Sprintf(newerGo, root))
		t.Setenv("PATH", filepath.Join(root, "path")+":"+os.Getenv("PATH"))
		t.Setenv("GOTOOLCHAIN", "path")
		project := Runner{Dir: t.TempDir()}
		write(t, filepath.Join(project.Dir, "go.mod"), "module example.com/op\n"+lines+"\n")

		// What the local Go has built must not be taken for the project.
		local, err := Install(t.Context(), "example.com/tool", "tool", "v1.0.0")
		must(t, err)
		assertSays(t, local, "hello")
		installed, err := project.Install(t.Context(), "example.com/tool", "tool", "v1.0.0")
		must(t, err)
		assertSays(t, installed, "go1.999.0")
		built, err := project.Build(t.Context(), "hello", []byte(hello))
		must(t, err)
		assertSays(t, built, "go1.999.0")
	}
}

func TestBuildIsCachedByContent(t *testing.T) {
	isolate(t, "")
	project := Runner{Dir: t.TempDir()}
	build := func(source string) (string, os.FileInfo) {
		program, err := project.Build(t.Context(), "hello", []byte(source))
		must(t, err)
		info, err := os.Stat(program)
		must(t, err)
		return program, info
	}
	first, before := build(hello)
	other, _ := build(strings.Replace(hello, "hello", "bye", 1))
	if _, after := build(hello); !os.SameFile(before, after) {
		t.Error("the same source is built again")
	}
	assertSays(t, first, "hello")
	assertSays(t, other, "bye")
	_, err := project.Build(t.Context(), "broken", []byte("package main\n\nvar _ int = true\n"))
	if err == nil || !strings.Contains(err.Error(), "cannot build broken") || AsFailure(err) != nil {
		t.Errorf("a program that does not compile gives %v", err)
	}
}

func TestFailedInstallLeavesNoProgram(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("SCAFFOLD_SSA_CACHE", cache)
	t.Setenv("GOPROXY", "off")
	_, err := Install(t.Context(), "example.com/missing", "missing", "v1.0.0")
	left, _ := filepath.Glob(filepath.Join(cache, "tools", "*", "*", "missing-v1.0.0", "*"))
	if err == nil || !strings.Contains(err.Error(), "cannot install example.com/missing@v1.0.0") || len(left) > 0 {
		t.Errorf("got %v, and %q is left", err, left)
	}
}

func TestDamagedProgramIsNotRun(t *testing.T) {
	isolate(t, "")
	install := func() (string, error) { return Install(t.Context(), "example.com/tool", "tool", "v1.0.0") }
	program, err := install()
	must(t, err)
	must(t, os.Truncate(program, 2))
	if _, err := install(); err == nil || !strings.Contains(err.Error(), "delete the folder "+filepath.Dir(program)) {
		t.Fatalf("a truncated program gives %v", err)
	}
	must(t, os.RemoveAll(filepath.Dir(program)))
	if _, err := install(); err != nil {
		t.Errorf("after following the advice: %v", err)
	}
}
