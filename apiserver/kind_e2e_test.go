//go:build e2e

package apiserver

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestRealKindServesAndStops(t *testing.T) {
	made := watchEngine(t)
	logs := t.TempDir()
	forbidTempLeftovers(t)
	forbidUserCluster(t)

	c, err := StartKind(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	node := c.Name + "-control-plane"
	if !slices.Contains(made(), node) {
		t.Errorf("the engine has %q, want %s among them", made(), node)
	}

	err = c.LoadImage(t.Context(), "localhost/no-such-image:1")
	if err == nil || !strings.Contains(err.Error(), "no-such-image") {
		t.Errorf("loading a missing image: got %v, want an error that names it", err)
	}

	// A node image without crictl makes this fail, after it has written the logs.
	exportErr := c.ExportLogs(logs)
	kubeletLog, err := os.Stat(filepath.Join(logs, node, "kubelet.log"))
	if err != nil || kubeletLog.Size() == 0 {
		t.Errorf("no kubelet log: %v (exporting: %v)", err, exportErr)
	}

	wantServesUntilStop(t, c.Server, Kind)
	left := made()
	if len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func TestRealKindCleansUpWhenCancelled(t *testing.T) {
	made := watchEngine(t)
	forbidTempLeftovers(t)
	forbidUserCluster(t)
	wantCleanCancel(t, Kind, made)
}

// watchEngine returns a function that lists the containers and volumes made since.
func watchEngine(t *testing.T) func() []string {
	t.Helper()
	e, err := findEngine(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	names := func(args ...string) []string {
		out, err := e.run(t.Context(), args...)
		if err != nil {
			t.Error(err)
		}
		return strings.Fields(out)
	}
	list := func() []string {
		containers := names("ps", "--all", "--format", "{{.Names}}")
		volumes := names("volume", "ls", "--quiet")
		return slices.Concat(containers, volumes)
	}
	before := list()
	return func() []string {
		return slices.DeleteFunc(list(), func(name string) bool { return slices.Contains(before, name) })
	}
}
