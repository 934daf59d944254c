package apiserver

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEnvtestNamesMissingBinaries(t *testing.T) {
	for name, tc := range map[string]struct{ assets, want string }{
		"no variable":       {"", "KUBEBUILDER_ASSETS is not set"},
		"no folder":         {filepath.Join(t.TempDir(), "gone"), "no executable etcd"},
		"no kube-apiserver": {scriptDir(t, map[string]string{"etcd": ""}), "no executable kube-apiserver"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("KUBEBUILDER_ASSETS", tc.assets)
			wantStartError(t, Envtest, tc.want, "setup-envtest")
		})
	}
}

func TestEnvtestShowsWhyABinaryFailed(t *testing.T) {
	t.Setenv("KUBEBUILDER_ASSETS", scriptDir(t, map[string]string{"etcd": "echo disk is full; exit 1", "kube-apiserver": "exit 1"}))
	wantStartError(t, Envtest, "disk is full")
}

// scriptDir returns a folder of shell scripts, given by name.
func scriptDir(t *testing.T, scripts map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, body := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// wantStartError expects Start to fail, say all of want, and leave no file behind.
func wantStartError(t *testing.T, backend Backend, want ...string) {
	t.Helper()
	forbidTempLeftovers(t)
	server, err := Start(t.Context(), backend)
	if err == nil {
		t.Fatalf("started %s (stopping it: %v), want an error", server.Backend, server.Stop())
	}
	for _, w := range want {
		if !strings.Contains(err.Error(), w) {
			t.Errorf("the error lacks %q: %v", w, err)
		}
	}
}

// forbidTempLeftovers fails the test if it ends with files in the temporary folder.
func forbidTempLeftovers(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Cleanup(func() {
		if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
			t.Errorf("left in the temporary folder: %v (error: %v)", left, err)
		}
	})
}
