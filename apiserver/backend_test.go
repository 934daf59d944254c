package apiserver

// What the tests of every backend share.

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// scripts maps the names of programs to one-line shell scripts that fake them.
type scripts map[string]string

// scriptDir returns a folder that holds the programs.
func scriptDir(t *testing.T, programs scripts) string {
	t.Helper()
	dir := t.TempDir()
	for name, body := range programs {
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
	for _, part := range want {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q: %v", part, err)
		}
	}
}

// forbidTempLeftovers fails the test if it ends with files in the temporary folder.
func forbidTempLeftovers(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Cleanup(func() { wantEmpty(t, dir) })
}

func wantEmpty(t *testing.T, tempDir string) {
	t.Helper()
	left, err := os.ReadDir(tempDir)
	if err != nil || len(left) > 0 {
		t.Errorf("left in the temporary folder: %v (error: %v)", left, err)
	}
}
