package world

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

const (
	platform = "-" + runtime.GOOS + "-" + runtime.GOARCH
	program  = "#!/bin/sh\n"
)

// withIndex stands in for envtest's list of releases, and gives the test a store of its own.
func withIndex(t *testing.T, serve http.HandlerFunc) {
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	t.Setenv(indexVariable, server.URL)
	t.Setenv("KUBEBUILDER_ASSETS", "")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_DATA_HOME", "")
}

func TestTheOrderInWhichAssetsAreFound(t *testing.T) {
	withIndex(t, func(http.ResponseWriter, *http.Request) { t.Error("nothing needs downloading") })
	project := t.TempDir()
	for _, folder := range []string{"1.9.0" + platform, "1.34.1" + platform, "1.35.0-plan9-arm"} {
		for _, name := range []string{"etcd", "kube-apiserver"} {
			fixture.Write(t, project, fixture.Files{"bin/k8s/" + folder + "/" + name: program})
			fixture.Must(t, os.Chmod(filepath.Join(project, "bin/k8s", folder, name), 0o755))
		}
	}
	fixture.Write(t, project, fixture.Files{"bin/k8s/1.36.0" + platform + "/etcd": "half a download"})
	newestInProject := filepath.Join(project, "bin/k8s/1.34.1"+platform)
	if got, err := FindAssets(t.Context(), project); err != nil || got != newestInProject {
		t.Errorf("want the project's newest, got %s, %v", got, err)
	}
	t.Setenv("KUBEBUILDER_ASSETS", "named")
	if got, err := FindAssets(t.Context(), project); err != nil || got != "named" {
		t.Errorf("want the variable's, got %s, %v", got, err)
	}
}

func TestDownloadsOnce(t *testing.T) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	for _, name := range []string{"etcd", "kube-apiserver", "kubectl"} {
		fixture.Must(t, files.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(program))}))
		_, _ = files.Write([]byte(program))
	}
	fixture.Must(t, files.Close())
	fixture.Must(t, zipped.Close())
	downloads := 0
	withIndex(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/archive" {
			downloads++
			_, _ = w.Write(archive.Bytes())
			return
		}
		const index = "releases: {v1.34.0: {envtest-v1.34.0%s.tar.gz: {hash: %x, selfLink: 'http://%s/archive'}}}"
		_, _ = fmt.Fprintf(w, index, platform, sha512.Sum512(archive.Bytes()), r.Host)
	})
	for range 2 {
		got, err := FindAssets(t.Context(), t.TempDir())
		if err != nil || filepath.Base(got) != "1.34.0"+platform || fixture.Read(t, got, "etcd") != program {
			t.Fatalf("got %s, %v", got, err)
		}
	}
	if downloads != 1 {
		t.Errorf("it was downloaded %d times", downloads)
	}
}

func TestOneLineSaysHowToGetThem(t *testing.T) {
	withIndex(t, http.NotFound)
	_, err := FindAssets(t.Context(), t.TempDir())
	text := fmt.Sprint(err)
	if strings.Contains(text, "\n") || !fixture.HasAll(text, "setup-envtest", "KUBEBUILDER_ASSETS") {
		t.Errorf("got %v", err)
	}
}
