//go:build e2e

package apiserver

// What the tests of the real envtest and the real kind share.

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

// wantCleanCancel cancels a start as soon as it has made something that running
// lists, and expects all of that to be gone when Start returns.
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
	cancel() // ends the watch, should Start have returned first
	<-watched
	if err == nil {
		t.Fatalf("the start was not cancelled (stopping it: %v)", server.Stop())
	}
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	left := running()
	if len(left) > 0 {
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

	template, err := os.ReadFile("testdata/kubeconfig.yaml")
	if err != nil {
		t.Fatal(err)
	}
	kubeconfig := strings.ReplaceAll(string(template), "$SERVER", theirs.URL)
	path := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(path, []byte(kubeconfig), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("KUBECONFIG", path)
	t.Cleanup(func() {
		got, err := os.ReadFile(path)
		if err != nil || string(got) != kubeconfig {
			t.Errorf("the user's kubeconfig changed (error: %v):\n%s", err, got)
		}
	})
}
