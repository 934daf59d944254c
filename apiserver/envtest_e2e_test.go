//go:build e2e

package apiserver

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestRealEnvtestServesAndStops(t *testing.T) {
	forbidTempLeftovers(t)
	forbidUserCluster(t)
	t.Setenv("USE_EXISTING_CLUSTER", "true")

	server, err := Start(t.Context(), Envtest)
	if err != nil {
		t.Fatal(err)
	}
	running := envtestProcesses(t)
	if len(running) != 3 {
		t.Errorf("%d processes run, want etcd, kube-apiserver and the watcher of their folder", len(running))
	}
	wantServesUntilStop(t, server, Envtest)
	left := envtestProcesses(t)
	if len(left) > 0 {
		t.Errorf("still running: %q", left)
	}
}

func TestRealEnvtestCleansUpWhenCancelled(t *testing.T) {
	forbidTempLeftovers(t)
	wantCleanCancel(t, Envtest, func() []string { return envtestProcesses(t) })
}

// envtestProcesses lists those that keep their data in the test's temporary folder.
func envtestProcesses(t *testing.T) (found []string) {
	out, err := exec.Command("ps", "-A", "-ww", "-o", "args=").Output()
	if err != nil {
		t.Errorf("listing processes: %v", err)
	}
	for line := range strings.Lines(string(out)) {
		if strings.Contains(line, os.TempDir()) {
			found = append(found, line)
		}
	}
	return found
}
