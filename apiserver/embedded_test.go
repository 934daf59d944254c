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

	address, err := url.Parse(server.Config.Host)
	if err != nil || address.Hostname() != "127.0.0.1" {
		t.Errorf("it listens on %s", server.Config.Host)
	}
	for _, path := range []string{"/apis", "/version", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"} {
		if err := get(t.Context(), server.Config, path); err != nil {
			t.Errorf("%s with the token: %v", path, err)
		}
		for _, token := range []string{"", "guess"} {
			stranger := rest.CopyConfig(server.Config)
			stranger.BearerToken = token
			if err := get(t.Context(), stranger, path); !apierrors.IsUnauthorized(err) {
				t.Errorf("%s is open to the token %q", path, token)
			}
		}
	}

	for range 2 {
		if err := server.Stop(); err != nil {
			t.Fatal(err)
		}
	}
	wantEmpty(t, temp)
	if err := get(t.Context(), server.Config, "/apis"); err == nil {
		t.Error("it answers after Stop")
	}
}

func TestEmbeddedCancelled(t *testing.T) {
	temp := oddTempDir(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Start(ctx, Embedded); err == nil {
		t.Error("it started, want an error")
	}
	wantEmpty(t, temp)
}

func get(ctx context.Context, config *rest.Config, path string) error {
	client := discovery.NewDiscoveryClientForConfigOrDie(config).RESTClient()
	return client.Get().AbsPath(path).Do(ctx).Error()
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
