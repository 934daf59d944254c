// Package gotool runs the go command and other programs, so that none of them
// outlives the run. It knows nothing of Kubernetes.
package gotool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// Runner runs programs in one folder.
type Runner struct {
	Dir string
	// Env is added to the process's environment.
	Env []string
}

// In returns a runner for a folder below this one's.
func (r Runner) In(dir string) Runner {
	return Runner{Dir: filepath.Join(r.Dir, dir), Env: r.Env}
}

// With returns a runner with more variables.
func (r Runner) With(env ...string) Runner {
	return Runner{Dir: r.Dir, Env: slices.Concat(r.Env, env)}
}

// Environ is the whole environment of the programs that r runs.
func (r Runner) Environ() []string {
	return slices.Concat(os.Environ(), r.Env, []string{"PWD=" + r.Dir})
}

// Command prepares a program. Cancelling ctx ends it with all of its children.
func (r Runner) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir, cmd.Env = r.Dir, r.Environ()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// Failure is a program that ran and did not succeed.
type Failure struct {
	Program string
	Exit    int
	Stderr  string
}

func (f *Failure) Error() string {
	return fmt.Sprintf("%s exited with %d: %s", f.Program, f.Exit, f.Stderr)
}

// AsFailure returns the Failure in err, or nil if the program could not run at all.
func AsFailure(err error) *Failure {
	failure, _ := errors.AsType[*Failure](err)
	return failure
}

// Run runs a program and returns its standard output, after a [Failure] too.
func (r Runner) Run(ctx context.Context, name string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := r.Command(ctx, name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return out, &Failure{Program: filepath.Base(name), Exit: exit.ExitCode(), Stderr: Tidy(stderr.String())}
	}
	return out, err
}

// Go runs the go command.
func (r Runner) Go(ctx context.Context, args ...string) ([]byte, error) {
	return r.Run(ctx, "go", args...)
}

// Tidy drops the go command's progress lines from its messages.
func Tidy(stderr string) string {
	lines := slices.DeleteFunc(strings.Split(stderr, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "go: downloading ") || strings.HasPrefix(line, "go: finding ")
	})
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// CacheDir is where installed tools are kept and projects are staged.
func CacheDir() (string, error) {
	dir := os.Getenv("SCAFFOLD_SSA_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no cache folder: %w\n  set SCAFFOLD_SSA_CACHE", err)
		}
		dir = filepath.Join(base, "scaffold-ssa")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("no cache folder: %w\n  set SCAFFOLD_SSA_CACHE to a folder that can be written", err)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Install builds a pinned program once and returns its path.
func Install(ctx context.Context, pkg, name, version string) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	// A generator parses source with the Go that built it, so a new Go needs a new build.
	goVersion, err := Runner{Dir: cache}.Go(ctx, "env", "GOVERSION")
	if err != nil {
		return "", fmt.Errorf("%w\n  install Go and put it on the PATH", err)
	}
	dir := filepath.Join(cache, "tools", path.Join(strings.TrimSpace(string(goVersion)), runtime.GOARCH, name+"-"+version))
	binary := filepath.Join(dir, name)
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	unlock, err := Lock(ctx, dir)
	if err != nil {
		return "", err
	}
	defer unlock()
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	// Built aside, so that a kill never leaves half a program under the right name.
	building := filepath.Join(dir, "building")
	defer func() { _ = os.RemoveAll(building) }()
	if err := os.MkdirAll(building, 0o700); err != nil {
		return "", err
	}
	builder := Runner{Dir: dir, Env: []string{"GOBIN=" + building, "GOTMPDIR=" + building, "GOOS=", "GOARCH=", "GOFLAGS=", "GOWORK=off"}}
	if _, err := builder.Go(ctx, "install", pkg+"@"+version); err != nil {
		return "", fmt.Errorf("cannot install %s@%s: %w\n  run once where the Go module proxy can be reached", pkg, version, err)
	}
	return binary, os.Rename(filepath.Join(building, name), binary)
}

// Lock waits until no other run holds dir. It leaves no file, and a kill releases it.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
