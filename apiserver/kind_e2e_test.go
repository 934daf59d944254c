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
	if node := c.Name + "-control-plane"; !slices.Contains(made(), node) {
		t.Errorf("the engine has %q, want %s among them", made(), node)
	}
	if err := c.LoadImage(t.Context(), "localhost/no-such-image:1"); err == nil || !strings.Contains(err.Error(), "no-such-image") {
		t.Errorf("loading a missing image: got %v, want an error that names it", err)
	}
	// A node image without crictl makes this fail, after it has written the logs.
	exportErr := c.ExportLogs(logs)
	if info, err := os.Stat(filepath.Join(logs, c.Name+"-control-plane", "kubelet.log")); err != nil || info.Size() == 0 {
		t.Errorf("no kubelet log: %v (exporting: %v)", err, exportErr)
	}
	wantServesUntilStop(t, c.Server, Kind)
	if left := made(); len(left) > 0 {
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
	list := func() (names []string) {
		for _, args := range [][]string{{"ps", "--all", "--format", "{{.Names}}"}, {"volume", "ls", "--quiet"}} {
			out, err := e.run(t.Context(), args...)
			if err != nil {
				t.Error(err)
			}
			names = append(names, strings.Fields(out)...)
		}
		return names
	}
	before := list()
	return func() []string {
		return slices.DeleteFunc(list(), func(name string) bool { return slices.Contains(before, name) })
	}
}
