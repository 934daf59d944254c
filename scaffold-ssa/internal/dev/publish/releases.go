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
	// classicRelease is the last that scaffolds GroupVersion alone.
	classicRelease = "v4.13.0"
	// patchedRelease stands for the pinned release with both patches.
	patchedRelease = "v4.99.0"
)

var pinnedRelease = study.Kubebuilder.Version

// releases are three builds of the Kubebuilder CLI. alpha update downloads the two releases that it
// compares, and the patched one is on no server. So each build is pointed at a local one that has all three.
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

// build takes the classic release from a checkout, and the pinned one from its module.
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

// withoutLint puts a make on the PATH that passes over lint-fix, with which
// alpha update ends each of its three scaffolds. That would clone and build a linter.
func (r *releases) withoutLint(f folder) (folder, error) {
	program, err := exec.LookPath("make")
	if err != nil {
		return f, err
	}
	script := "#!/bin/sh\n[ \"$1\" = lint-fix ] || exec \"$REAL_MAKE\" \"$@\"\n"
	f.Runner = f.With("REAL_MAKE="+program, "PATH="+r.dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return f, os.WriteFile(filepath.Join(r.dir, "make"), []byte(script), 0o755)
}
