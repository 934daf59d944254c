package gotool

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/tools/go/packages"
)

// busyGo stands in for a go command that waits for a compiler. Both hold a pipe open for as long as they live.
const busyGo = `#!/bin/sh
exec > "$PIPE"
sleep 7200 &
echo $$ $!
wait
`

// starters are the ways in which the go command is started.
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

// assertChildrenEnd calls start, and the function that it returns once the go command is busy.
// If a process is left, the test hangs.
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
	said := bufio.NewReader(file)
	line, err := said.ReadString('\n')
	must(t, err)
	for _, word := range strings.Fields(line) {
		pid, _ := strconv.Atoi(word)
		if err := syscall.Kill(pid, 0); err != nil {
			t.Errorf("process %s has ended too soon: %v", word, err)
		}
	}
	end()
	_, err = io.ReadAll(said)
	must(t, err)
}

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
