//go:build e2e

package cli

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// The manager, the server and the audit log must all go, however the run ends.
func TestRealRehearsalLeavesNothing(t *testing.T) {
	project := fixture.CopySample(t, filepath.Join(fixture.Dir(t), "project"))
	before := fixture.Tree(t, project)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		temporary := t.TempDir()
		// Each process of the run has this folder in its command line, or in its environment.
		processes := func() string {
			const list = `ps axeww -o stat= -o args= | grep -F "$0" | grep -v -e grep -e '^Z' || true`
			return fixture.Run(t, ".", "sh", "-c", list, temporary)
		}

		cmd := exec.CommandContext(t.Context(), "scaffold-ssa", "rehearse", project)
		cmd.Env = append(os.Environ(), "TMPDIR="+temporary)
		progress, err := cmd.StderrPipe()
		fixture.Must(t, err)
		fixture.Must(t, cmd.Start())
		for lines := bufio.NewScanner(progress); !strings.Contains(lines.Text(), "list its writes"); {
			if !lines.Scan() {
				t.Fatalf("the run has ended by itself: %v", cmd.Wait())
			}
		}
		eventually(t, "the manager runs", func() bool { return strings.Contains(processes(), "/bin/manager ") })
		logs, _ := filepath.Glob(temporary + "/*/audit.log")
		if folder, err := os.Stat(filepath.Dir(strings.Join(logs, ""))); err != nil || folder.Mode().Perm() != 0o700 {
			t.Errorf("want one audit log in a private folder, got %q", logs)
		}

		fixture.Must(t, cmd.Process.Signal(signal))
		_ = cmd.Wait() // its status is what counts
		if signal == syscall.SIGINT && cmd.ProcessState.ExitCode() != exitError {
			t.Errorf("after Ctrl-C: %s", cmd.ProcessState)
		}
		eventually(t, "nothing is left after "+signal.String(), func() bool {
			left, _ := filepath.Glob(temporary + "/*")
			return len(left) == 0 && processes() == ""
		})
		fixture.AssertTree(t, project, before)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never came true: %s", what)
		}
	}
}
