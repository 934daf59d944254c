package apiserver

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

func TestEnvtestNamesMissingBinaries(t *testing.T) {
	for name, tc := range map[string]struct{ assets, want string }{
		"no variable":       {"", "KUBEBUILDER_ASSETS is not set"},
		"no folder":         {filepath.Join(t.TempDir(), "gone"), "no executable etcd"},
		"no kube-apiserver": {scriptDir(t, scripts{"etcd": ""}), "no executable kube-apiserver"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("KUBEBUILDER_ASSETS", tc.assets)
			wantStartError(t, Envtest, tc.want, "setup-envtest")
		})
	}
}

func TestEnvtestShowsWhyABinaryFailed(t *testing.T) {
	failing := scripts{"etcd": "echo disk is full; exit 1", "kube-apiserver": "exit 1"}
	t.Setenv("KUBEBUILDER_ASSETS", scriptDir(t, failing))
	wantStartError(t, Envtest, "disk is full")
}

// If the program is left, the test hangs.
func TestEnvtestEndsWithAKilledRun(t *testing.T) {
	if os.Getenv("PIPE") != "" {
		_, _ = Start(t.Context(), Envtest)
		return
	}
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	// It holds the pipe open for as long as it lives.
	assets := scriptDir(t, scripts{"etcd": `exec sleep 7200 > "$PIPE"`, "kube-apiserver": "exit 1"})
	run := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	run.Env = append(os.Environ(), "PIPE="+pipe, "KUBEBUILDER_ASSETS="+assets, "TMPDIR="+t.TempDir())
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(pipe)
	if err := errors.Join(err, run.Process.Kill()); err != nil {
		t.Fatal(err)
	}
	_ = run.Wait() // it was killed
	_, err = io.ReadAll(file)
	if err := errors.Join(err, file.Close()); err != nil {
		t.Error(err)
	}
}
