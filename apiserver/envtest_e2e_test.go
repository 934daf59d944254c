//go:build e2e

package apiserver

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

func TestRealEnvtestServesAndStops(t *testing.T) {
	forbidTempLeftovers(t)
	forbidUserCluster(t)
	t.Setenv("USE_EXISTING_CLUSTER", "true")

	server, err := Start(t.Context(), Envtest)
	if err != nil {
		t.Fatal(err)
	}
	if n := len(envtestProcesses(t)); n != 2 {
		t.Errorf("%d processes run, want etcd and kube-apiserver", n)
	}
	wantServesUntilStop(t, server, Envtest)
	if left := envtestProcesses(t); len(left) > 0 {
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

// wantCleanCancel cancels a start as soon as it has made something that running lists.
func wantCleanCancel(t *testing.T, backend Backend, running func() []string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		for ctx.Err() == nil && len(running()) == 0 {
			time.Sleep(50 * time.Millisecond)
		}
		cancel()
	}()
	server, err := Start(ctx, backend)
	cancel()
	<-watched
	if err == nil {
		t.Fatalf("the start was not cancelled (stopping it: %v)", server.Stop())
	}
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	if left := running(); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func wantServesUntilStop(t *testing.T, server *Server, backend Backend) {
	t.Helper()
	if server.Backend != backend || !strings.HasPrefix(server.Version, "v1.") || server.Config.QPS != -1 {
		t.Errorf("got backend %q, version %q and QPS %v", server.Backend, server.Version, server.Config.QPS)
	}
	namespaces := corev1client.NewForConfigOrDie(server.Config).Namespaces()
	if _, err := namespaces.Get(t.Context(), "default", metav1.GetOptions{}); err != nil {
		t.Errorf("before Stop: %v", err)
	}
	if err := errors.Join(server.Stop(), server.Stop()); err != nil {
		t.Errorf("stopping twice: %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	if _, err := namespaces.Get(ctx, "default", metav1.GetOptions{}); err == nil {
		t.Error("the server answers after Stop")
	}
}

// forbidUserCluster gives the user a kubeconfig, and fails the test if that
// file is written or its server is called.
func forbidUserCluster(t *testing.T) {
	t.Helper()
	theirs := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the user's cluster got %s %s", r.Method, r.URL)
	}))
	t.Cleanup(theirs.Close)

	path := filepath.Join(t.TempDir(), "config")
	kubeconfig := fmt.Sprintf(`apiVersion: v1
kind: Config
current-context: theirs
contexts: [{name: theirs, context: {cluster: theirs}}]
clusters: [{name: theirs, cluster: {server: %q}}]
`, theirs.URL)
	if err := os.WriteFile(path, []byte(kubeconfig), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBECONFIG", path)
	t.Cleanup(func() {
		if got, err := os.ReadFile(path); err != nil || string(got) != kubeconfig {
			t.Errorf("the user's kubeconfig changed (error: %v):\n%s", err, got)
		}
	})
}
