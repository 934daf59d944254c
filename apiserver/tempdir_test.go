package apiserver

import (
	"errors"
	"math"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"
	"time"
)

// If the data is left, the test hangs.
func TestEmbeddedDataGoesWithAKilledRun(t *testing.T) {
	if os.Getenv("KILLED") != "" {
		if _, err := Start(t.Context(), Embedded); err != nil {
			t.Fatal(err)
		}
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
	tmp := t.TempDir()
	run := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	run.Env = append(os.Environ(), "KILLED=1", "TMPDIR="+tmp)
	if out, err := run.CombinedOutput(); run.ProcessState == nil || run.ProcessState.Exited() {
		t.Fatalf("the run was not killed: %v\n%s", err, out)
	}
	for range time.Tick(10 * time.Millisecond) {
		if left, _ := os.ReadDir(tmp); len(left) == 0 {
			return
		}
	}
}

func TestAFullDiskIsNamed(t *testing.T) {
	dir := t.TempDir()
	want := "^the disk of " + regexp.QuoteMeta(dir) + ` has \d+ MiB free, and etcd needs 80: no space left on device$`
	err := checkFreeSpace(dir, math.MaxUint64)
	if !errors.Is(err, syscall.ENOSPC) || !regexp.MustCompile(want).MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
	if err := checkFreeSpace(dir, 1); err != nil {
		t.Error(err)
	}
}
