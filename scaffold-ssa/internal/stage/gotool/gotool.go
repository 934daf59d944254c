// Package gotool runs the go command and other programs, and caches the tools that it installs. No process that it
// starts outlives this one. It must not know Kubernetes, or any package outside its own folder.
package gotool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Runner runs programs in one folder.
type Runner struct {
	Dir string
	// Env is added to the process's environment.
	Env []string
}

// In returns a runner for a subfolder of r.Dir.
func (r Runner) In(dir string) Runner {
	return Runner{Dir: filepath.Join(r.Dir, dir), Env: r.Env}
}

// With returns a runner with more environment variables, each in the form NAME=value.
func (r Runner) With(env ...string) Runner {
	return Runner{Dir: r.Dir, Env: slices.Concat(r.Env, env)}
}

// Environ is the whole environment of the programs that r runs.
func (r Runner) Environ() []string {
	return slices.Concat(os.Environ(), r.Env, []string{"PWD=" + r.Dir})
}

// Command is like [exec.CommandContext], but the program and all its descendants are killed when ctx is done or this
// process ends.
func (r Runner) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = r.Dir
	cmd.Env = r.Environ()
	g, err := newProcessGroup(ctx)
	if err != nil {
		cmd.Err = err // for Start to return
		return cmd
	}
	// The group cannot be killed just before cmd joins it: the forked child holds the leader's pipe open until exec,
	// and has joined by then.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	cmd.Env = append(cmd.Env, r.launcherEnv(name, g))
	return cmd
}

// Failure is the error for a program that exited with a nonzero status. Callers may treat it as a fact about the
// project, so it is not used for a program that was killed by a signal or hit a [MachineFault].
type Failure struct {
	Program string
	Exit    int
	Stderr  string
}

func (f *Failure) Error() string {
	return fmt.Sprintf("%s exited with %d: %s", f.Program, f.Exit, f.Stderr)
}

// AsFailure returns the [Failure] that err wraps, or nil if there is none.
func AsFailure(err error) *Failure {
	failure, _ := errors.AsType[*Failure](err)
	return failure
}

// Run runs a program and returns its standard output, even when the error is a [Failure].
func (r Runner) Run(ctx context.Context, name string, args ...string) ([]byte, error) {
	ctx, endGroup := context.WithCancel(ctx)
	defer endGroup()
	var stderr bytes.Buffer
	cmd := r.Command(ctx, name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	exit, hasRun := errors.AsType[*exec.ExitError](err)
	if !hasRun {
		return out, err
	}
	program := filepath.Base(name)
	if !exit.Exited() {
		return nil, machineError(program, exit.String())
	}
	if err := MachineFault(program, stderr.String()); err != nil {
		return nil, err
	}
	return out, &Failure{Program: program, Exit: exit.ExitCode(), Stderr: WithoutProgress(stderr.String())}
}

func (r Runner) Go(ctx context.Context, args ...string) ([]byte, error) {
	return r.Run(ctx, "go", args...)
}

// WithoutProgress drops the go command's lines about downloads from its messages.
func WithoutProgress(stderr string) string {
	lines := slices.DeleteFunc(strings.Split(stderr, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "go: downloading ") || strings.HasPrefix(line, "go: finding ")
	})
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// FirstLines returns the first n lines of the compiler's output, without the
// lines that only name a package.
func FirstLines(output string, n int) []string {
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool {
		return strings.HasPrefix(line, "# ")
	})
	return lines[:min(n, len(lines))]
}
