//go:build go1.23

package main

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// runner runs programs in a folder, with extra environment variables.
type runner struct {
	dir string
	env []string
}

func (r runner) run(ctx context.Context, program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = r.dir
	cmd.Env = append(cmd.Environ(), r.env...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s%s", filepath.Base(program), err, out, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

// outsideModules runs go commands that the project's go.mod must not affect. It gives each
// variable a value, since an empty one would leave a setting from go env -w in force.
func outsideModules(env ...string) runner {
	env = append(env, "GOFLAGS=-mod=mod", "GOWORK=off", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	return runner{dir: os.TempDir(), env: env}
}

// installGenerator builds the generator, unless this Go version has already built it: one built by an
// older Go cannot read a newer Go's source. go run has put the project's toolchain first on the PATH.
func (o *options) installGenerator(ctx context.Context) error {
	info, err := buildinfo.ReadFile(o.generator)
	if o.install == "" || (err == nil && info.GoVersion == runtime.Version()) {
		return nil
	}
	fmt.Fprintln(os.Stderr, "Building", o.install, "with", runtime.Version())
	_ = os.Remove(o.generator) // go install would not replace a damaged binary
	_, err = outsideModules("GOBIN="+absolute(filepath.Dir(o.generator))).run(ctx, "go", "install", o.install)
	return err
}

var projectDir, _ = os.Getwd()

func absolute(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(projectDir, name)
}

func relative(name string) string {
	if rel, err := filepath.Rel(projectDir, name); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return name
}

// below returns name relative to dir, and whether name is inside dir. It works for import paths too.
func below(dir, name string) (rel string, ok bool) {
	rel, err := filepath.Rel(dir, name)
	return rel, err == nil && filepath.IsLocal(rel)
}
