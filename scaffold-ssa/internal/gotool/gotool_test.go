package gotool

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestFailureHasWhatTheProgramSaid(t *testing.T) {
	const script = `echo "$GREETING"; echo 'go: downloading a v1' >&2; echo broken >&2; exit 3`
	out, err := Runner{Dir: t.TempDir()}.With("GREETING=hello").Run(t.Context(), "sh", "-c", script)
	failure := AsFailure(err)
	if string(out) != "hello\n" || failure == nil || *failure != (Failure{Program: "sh", Exit: 3, Stderr: "broken"}) {
		t.Errorf("got %q, %#v", out, err)
	}
}

func TestMissingProgramIsNoFailure(t *testing.T) {
	_, err := Runner{Dir: t.TempDir()}.Run(t.Context(), "no-such-program")
	if err == nil || AsFailure(err) != nil {
		t.Errorf("got %#v", err)
	}
}

func TestCancelEndsChildren(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cmd := Runner{Dir: t.TempDir()}.Command(ctx, "sh", "-c", "sleep 3600 & echo started; wait")
	stdout, err := cmd.StdoutPipe()
	if err := errors.Join(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	if _, err := stdout.Read(make([]byte, len("started\n"))); err != nil {
		t.Fatal(err)
	}
	cancel()
	// The child holds the pipe open for as long as it lives.
	if _, err := io.ReadAll(stdout); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); err == nil {
		t.Error("the program ended by itself")
	}
}

func TestLockWaitsForItsHolder(t *testing.T) {
	dir := t.TempDir()
	unlock, err := Lock(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	briefly, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := Lock(briefly, dir); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a second lock gives %v", err)
	}
	unlock()
	unlock, err = Lock(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	unlock()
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

func TestMachineFaultIsNoFailure(t *testing.T) {
	for _, script := range []string{`echo "write /cache/a: no space left on device" >&2; exit 1`, "kill -KILL $$"} {
		_, err := Runner{Dir: t.TempDir()}.Run(t.Context(), "sh", "-c", script)
		if AsFailure(err) != nil || !errors.Is(err, ErrMachine) || !strings.Contains(err.Error(), MachineAdvice) {
			t.Errorf("%s gives %#v", script, err)
		}
	}
}

func TestDamagedProgramIsNotRun(t *testing.T) {
	t.Setenv("SCAFFOLD_SSA_CACHE", t.TempDir())
	// This stands in for go install, and for go env.
	bin := t.TempDir()
	const script = "#!/bin/sh\n[ $1 = env ] && echo go1 || echo whole > $GOBIN/tool\n"
	if err := os.WriteFile(filepath.Join(bin, "go"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	install := func() (string, error) { return Install(t.Context(), "example.com/tool", "tool", "v1.0.0") }
	program, err := install()
	if _, again := install(); err != nil || again != nil {
		t.Fatal(err, again)
	}
	if err := os.Truncate(program, 2); err != nil {
		t.Fatal(err)
	}
	if _, err := install(); err == nil || !strings.Contains(err.Error(), "delete the folder "+filepath.Dir(program)) {
		t.Fatalf("a truncated program gives %v", err)
	}
	if err := os.RemoveAll(filepath.Dir(program)); err != nil {
		t.Fatal(err)
	}
	if _, err := install(); err != nil {
		t.Errorf("after following the advice: %v", err)
	}
}
