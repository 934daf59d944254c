package apiserver

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
)

func TestEmbeddedIsPrivateAndLeavesNothing(t *testing.T) {
	temp := oddTempDir(t)
	server, err := Start(t.Context(), Embedded)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Stop() })
	get := func(config *rest.Config, path string) error {
		return discovery.NewDiscoveryClientForConfigOrDie(config).RESTClient().Get().AbsPath(path).Do(t.Context()).Error()
	}
	if address, _ := url.Parse(server.Config.Host); address.Hostname() != "127.0.0.1" {
		t.Errorf("it listens on %s", server.Config.Host)
	}
	for _, path := range []string{"/apis", "/version", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"} {
		if err := get(server.Config, path); err != nil {
			t.Errorf("%s with the token: %v", path, err)
		}
		for _, token := range []string{"", "guess"} {
			stranger := rest.CopyConfig(server.Config)
			if stranger.BearerToken = token; !apierrors.IsUnauthorized(get(stranger, path)) {
				t.Errorf("%s is open to the token %q", path, token)
			}
		}
	}

	for range 2 {
		if err := server.Stop(); err != nil {
			t.Fatal(err)
		}
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 || get(server.Config, "/apis") == nil {
		t.Errorf("it still answers, or has left %v", left)
	}
}

func TestEmbeddedCancelled(t *testing.T) {
	temp := oddTempDir(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Start(ctx, Embedded)
	if left, _ := os.ReadDir(temp); err == nil || len(left) > 0 {
		t.Errorf("got %v, and it has left %v", err, left)
	}
}

// oddTempDir sets TMPDIR to a folder whose path could be neither a socket's nor a URL's.
func oddTempDir(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), strings.Repeat("100% long ", 15))
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", dir)
	return dir
}
