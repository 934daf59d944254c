package gotool

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"golang.org/x/tools/go/packages"
)

// busyGo is a fake go command that waits for a compiler. Both keep a pipe open for as long as they live.
const busyGo = `#!/bin/sh
exec > "$PIPE"
sleep 7200 &
echo $$ $!
wait
`

// starters are the ways in which a run starts the go command. All but Run go through go/packages.
var starters = map[string]func(context.Context, Runner){
	"Run": func(ctx context.Context, r Runner) { _, _ = r.Go(ctx, "build") },
	"a generator": func(ctx context.Context, r Runner) {
		r, err := r.With("GENERATOR=1").WithLauncher()
		if err == nil {
			_, _ = r.Run(ctx, os.Args[0], "-test.run=^TestChildrenEndWithAKilledRun$")
		}
	},
	"LoaderEnv": func(ctx context.Context, r Runner) {
		env, err := r.LoaderEnv(ctx)
		if err == nil {
			_, _ = packages.Load(&packages.Config{Context: ctx, Env: env}, ".")
		}
	},
}

// assertChildrenEnd calls start and, once the go command is busy, the function that start returned. The go command and
// its child must then end.
func assertChildrenEnd(t *testing.T, start func() (end func())) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "go"), busyGo)
	pipe := filepath.Join(dir, "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	t.Setenv("PIPE", pipe)
	t.Setenv("SCAFFOLD_SSA_CACHE", dir)

	end := start()
	file, err := os.Open(pipe)
	must(t, err)
	defer func() { _ = file.Close() }()
	output := bufio.NewReader(file)
	line, err := output.ReadString('\n')
	must(t, err)
	var goPID, childPID int
	_, err = fmt.Sscan(line, &goPID, &childPID)
	must(t, errors.Join(err, syscall.Kill(goPID, 0), syscall.Kill(childPID, 0)))

	timeout := time.AfterFunc(30*time.Second, func() {
		_ = syscall.Kill(goPID, syscall.SIGKILL)
		_ = syscall.Kill(childPID, syscall.SIGKILL)
	})
	end()
	_, err = io.ReadAll(output)
	if !timeout.Stop() {
		t.Error("the go command or its child outlived the run")
	}
	must(t, err)
}

// This test is the reason for the launcher. Without it, the go commands that go/packages starts survive a SIGKILL.
func TestChildrenEndWithAKilledRun(t *testing.T) {
	if os.Getenv("GENERATOR") != "" {
		_, _ = packages.Load(&packages.Config{}, ".")
		return
	}
	if name := os.Getenv("STARTER"); name != "" {
		starters[name](t.Context(), Runner{Dir: "/"})
		return
	}
	for name := range starters {
		t.Run(name, func(t *testing.T) {
			assertChildrenEnd(t, func() func() {
				t.Setenv("STARTER", name)
				run := exec.Command(os.Args[0], "-test.run=^TestChildrenEndWithAKilledRun$")
				must(t, run.Start())
				return func() {
					must(t, run.Process.Kill())
					_ = run.Wait() // it was killed
				}
			})
		})
	}
}

func TestChildrenEndWithTheirContext(t *testing.T) {
	for name, starter := range starters {
		t.Run(name, func(t *testing.T) {
			assertChildrenEnd(t, func() func() {
				ctx, cancel := context.WithCancel(t.Context())
				done := make(chan struct{})
				go func() {
					starter(ctx, Runner{Dir: "/"})
					close(done)
				}()
				return func() {
					cancel()
					<-done
				}
			})
		})
	}
}
