package gotool

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"
)

func TestFailureHasTheProgramsOutput(t *testing.T) {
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

func TestMachineFaultIsNoFailure(t *testing.T) {
	for _, script := range []string{`echo "write /cache/a: no space left on device" >&2; exit 1`, "kill -KILL $$"} {
		_, err := Runner{Dir: t.TempDir()}.Run(t.Context(), "sh", "-c", script)
		if AsFailure(err) != nil || !errors.Is(err, ErrMachine) || !strings.Contains(err.Error(), MachineAdvice) {
			t.Errorf("%s gives %#v", script, err)
		}
	}
}
