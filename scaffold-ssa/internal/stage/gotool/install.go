package gotool

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Install is [Runner.Install] with the default Go toolchain, for a program that does not parse the project's source.
func Install(ctx context.Context, pkg, name, version string) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	return Runner{Dir: cache}.Install(ctx, pkg, name, version)
}

// Install runs go install pkg@version for this machine, unless the program is cached, and returns its path. It uses the
// toolchain that the module in r.Dir selects, as a generator cannot parse source newer than the Go that built it.
func (r Runner) Install(ctx context.Context, pkg, name, version string) (string, error) {
	return r.cachedProgram(ctx, name, version, func(t toolchain, program string) error {
		query := pkg + "@" + version
		err := t.build(ctx, r, filepath.Dir(program), "install", query)
		return withAdvice(err, "cannot install "+query, "run once where the Go module proxy can be reached")
	})
}

// Build is like [Runner.Install], but for the source of a single-file program that imports only the standard library.
func (r Runner) Build(ctx context.Context, name string, source []byte) (string, error) {
	version := fmt.Sprintf("%.8x", sha256.Sum256(source))
	return r.cachedProgram(ctx, name, version, func(t toolchain, program string) error {
		buildDir := filepath.Dir(program)
		if err := os.WriteFile(filepath.Join(buildDir, "main.go"), source, 0o600); err != nil {
			return err
		}
		// Naming the file makes go build ignore its build constraint.
		err := t.build(ctx, r, buildDir, "build", "-o", program, "main.go")
		return withAdvice(err, "cannot build "+name+" with "+t.Version, "use a newer Go, or install this one anew")
	})
}

// BuildModule is like [Install], but for the files of a module whose top folder is a main package.
func BuildModule(ctx context.Context, name string, files map[string][]byte) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	r := Runner{Dir: cache}.With("GOGC=") // the linker of a large program needs much memory as it is
	version := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, files)))
	return r.cachedProgram(ctx, name, version, func(t toolchain, program string) error {
		dir := filepath.Join(filepath.Dir(program), "source")
		for file, data := range files {
			file = filepath.Join(dir, file)
			if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, data, 0o600)); err != nil {
				return err
			}
		}
		// The go command ignores a go.mod in its temporary folder, which build sets to its own.
		err := t.build(ctx, r, filepath.Dir(program),
			"-C", dir, "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program)
		return withAdvice(err, "cannot build "+name, "run once where the Go module proxy can be reached")
	})
}

// toolchain is what go env reports in a folder. It depends on the go and toolchain lines of the module there.
type toolchain struct {
	Version   string `json:"GOVERSION"`
	Root      string `json:"GOROOT"`
	Selection string `json:"GOTOOLCHAIN"`
	OS        string `json:"GOOS"`
	Arch      string `json:"GOARCH"`
	HostOS    string `json:"GOHOSTOS"`
	HostArch  string `json:"GOHOSTARCH"`
}

func (r Runner) toolchain(ctx context.Context) (toolchain, error) {
	out, err := r.Go(ctx, "env", "-json",
		"GOVERSION", "GOROOT", "GOTOOLCHAIN", "GOOS", "GOARCH", "GOHOSTOS", "GOHOSTARCH")
	if err != nil {
		return toolchain{}, withAdvice(err, "cannot run go", "install the Go that is asked for, and put it on the PATH")
	}
	var t toolchain
	if err := json.Unmarshal(out, &t); err != nil {
		return toolchain{}, fmt.Errorf("cannot read what go env says: %w", err)
	}
	return t, nil
}

// ForThisMachine returns a runner that builds for this machine, even if the user has set GOOS or GOARCH to another.
func (r Runner) ForThisMachine(ctx context.Context) (Runner, error) {
	t, err := r.toolchain(ctx)
	return r.With(t.hostEnv()...), err
}

// hostEnv returns the variables that turn cross-compiling off. It sets GOOS and GOARCH instead of clearing them,
// because the go command replaces an empty variable with the value from go env -w.
func (t toolchain) hostEnv() []string {
	if t.OS == t.HostOS && t.Arch == t.HostArch {
		return nil
	}
	// cgo is off because the user's C compiler targets the other platform.
	return []string{"GOOS=" + t.HostOS, "GOARCH=" + t.HostArch, "CGO_ENABLED=0"}
}

// build runs this toolchain's go command in dir, overriding the settings that the user meant for the project.
func (t toolchain) build(ctx context.Context, r Runner, dir string, args ...string) error {
	runner := Runner{Dir: dir, Env: r.Env}.With(t.hostEnv()...).With(
		"GOROOT="+t.Root,
		"GOTOOLCHAIN="+t.thisOrNewer(),
		"GOFLAGS= ", // a space, as an empty value would fall back to go env -w
		"GO111MODULE=on",
		"GOWORK=off",
		"GOBIN="+dir,
		"GOTMPDIR="+dir,
	)
	_, err := runner.Run(ctx, filepath.Join(t.Root, "bin", "go"), args...)
	return err
}

// thisOrNewer returns a GOTOOLCHAIN value that uses this toolchain, and switches to a newer one only if a program
// requires it and the user's own GOTOOLCHAIN allows switching.
func (t toolchain) thisOrNewer() string {
	for _, source := range []string{"auto", "path"} {
		if strings.HasSuffix(t.Selection, source) {
			return source
		}
	}
	return "local"
}
