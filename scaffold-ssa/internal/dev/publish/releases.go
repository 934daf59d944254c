package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kubebuilder/study"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kubebuilder/upstream"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

const (
	// classicRelease is the last release that scaffolds GroupVersion without SchemeGroupVersion.
	classicRelease = "v4.13.0"
	// patchedRelease is a made-up version for the pinned release with both patches.
	patchedRelease = "v4.99.0"
)

var pinnedRelease = study.Kubebuilder.Version

// releases holds three builds of the Kubebuilder CLI, and a local HTTP server that serves them. alpha update
// downloads the two releases that it compares, and GitHub does not have the patched one. So the builds that
// run alpha update are edited to download from this server.
type releases struct {
	dir    string
	server *httptest.Server
}

func newReleases(dir string) *releases {
	r := &releases{dir: dir}
	mux := http.NewServeMux()
	mux.HandleFunc("/{version}/{binary}", func(w http.ResponseWriter, request *http.Request) {
		http.ServeFile(w, request, r.cli(request.PathValue("version")))
	})
	r.server = httptest.NewServer(mux)
	return r
}

func (r *releases) cli(version string) string {
	return filepath.Join(r.dir, filepath.Base(version), "kubebuilder")
}

// build compiles the classic release from a checkout, and the pinned and patched ones from the Go module.
func (r *releases) build(ctx context.Context, checkout string) error {
	classic := folderAt(filepath.Join(r.dir, "classic"))
	clone := []string{"git", "clone", "--quiet", "--shared", "--branch=" + classicRelease, "--", checkout, classic.Dir}
	if err := folderAt(r.dir).run(ctx, clone); err != nil {
		return fmt.Errorf("%w\n  name a checkout of Kubebuilder that has the tag %s", err, classicRelease)
	}
	if err := classic.run(ctx, []string{"go", "build", "-o", r.cli(classicRelease), "."}); err != nil {
		return err
	}

	pinned := folderAt(filepath.Join(r.dir, "pinned"))
	source, err := gotool.ModuleSource(ctx, study.KubebuilderModule+"@"+pinnedRelease)
	if err != nil {
		return err
	}
	if err := os.CopyFS(pinned.Dir, source); err != nil {
		return err
	}
	const downloader = "internal/cli/alpha/internal/update/helpers/download.go"
	const address = "https://github.com/kubernetes-sigs/kubebuilder/releases/download"
	if err := pinned.replace(downloader, address, r.server.URL); err != nil {
		return err
	}
	if err := pinned.run(ctx, []string{"go", "build", "-o", r.cli(pinnedRelease), "."}); err != nil {
		return err
	}
	if err := r.patch(ctx, pinned); err != nil {
		return err
	}
	return pinned.run(ctx, []string{"go", "build", "-o", r.cli(patchedRelease), "."})
}

func (r *releases) patch(ctx context.Context, source folder) error {
	if err := source.commit(ctx); err != nil {
		return err
	}
	files, err := upstream.Patches(ctx, source.Dir)
	if err != nil {
		return err
	}
	for _, file := range files {
		if filepath.Ext(file.Name) != ".patch" {
			continue
		}
		name := filepath.Join(r.dir, file.Name)
		if err := os.WriteFile(name, file.Data, 0o644); err != nil {
			return err
		}
		if err := source.run(ctx, []string{"git", "am", name}); err != nil {
			return err
		}
	}
	return nil
}

// withoutLint puts a wrapper for make on the PATH that skips the target lint-fix. alpha update
// runs that target after each of its three scaffolds, and it would clone and build a linter.
func (r *releases) withoutLint(f folder) (folder, error) {
	program, err := exec.LookPath("make")
	if err != nil {
		return f, err
	}
	script := "#!/bin/sh\n[ \"$1\" = lint-fix ] || exec \"$REAL_MAKE\" \"$@\"\n"
	f.Runner = f.With("REAL_MAKE="+program, "PATH="+r.dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return f, os.WriteFile(filepath.Join(r.dir, "make"), []byte(script), 0o755)
}
