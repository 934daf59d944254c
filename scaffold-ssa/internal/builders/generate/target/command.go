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

// runner runs programs in a folder, with more variables.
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

// outsideModules is for go commands that the project's go.mod must not affect. An
// empty variable would not do: it leaves what go env -w has set in force.
func outsideModules(env ...string) runner {
	env = append(env, "GOFLAGS=-mod=mod", "GOWORK=off", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	return runner{dir: os.TempDir(), env: env}
}

// installGenerator builds the generator, unless this Go has done so: one cannot read the
// source of a newer Go. go run has put the project's toolchain first on the PATH.
func (o *options) installGenerator(ctx context.Context) error {
	info, err := buildinfo.ReadFile(o.generator)
	if o.install == "" || (err == nil && info.GoVersion == runtime.Version()) {
		return nil
	}
	fmt.Fprintln(os.Stderr, "Building", o.install, "with", runtime.Version())
	_ = os.Remove(o.generator) // go install would trust a damaged one
	_, err = outsideModules("GOBIN="+absolute(filepath.Dir(o.generator))).run(ctx, "go", "install", o.install)
	return err
}

// top is the project's folder.
var top, _ = os.Getwd()

func absolute(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(top, name)
}

func relative(name string) string {
	if rel, err := filepath.Rel(top, name); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return name
}

// below returns name as it is from dir, if that is where it lies. It serves import paths too.
func below(dir, name string) (rel string, ok bool) {
	rel, err := filepath.Rel(dir, name)
	return rel, err == nil && filepath.IsLocal(rel)
}
