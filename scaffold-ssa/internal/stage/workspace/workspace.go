// Package workspace copies a project, or a git ref of it, to a private folder, and writes the changes back. It is the
// only package that touches a project's files. It knows which files a run needs, and must not know what else they mean.
//
// A [Stage] is made and used in four steps:
//
//  1. An inventory lists the files to copy: the project's own, minus untracked secrets and folders that no build reads,
//     plus those that its symlinks, go.mod, go.work, Makefile and kustomizations refer to (inventory.go).
//  2. A mirror copies them, and points every symlink at a copy, so no write can reach a user's file (mirror.go).
//  3. The run edits the copy. [Stage.Changes] compares it with the originals (changes.go).
//  4. [Stage.Write] checks that the originals are unchanged, and replaces all of them or none (verify.go, write.go).
package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// ScratchDir is the name for folders of temporary files inside a workspace, which are never written back. The
// underscore hides them from ./... patterns.
const ScratchDir = "_scaffold-ssa"

// Workspace is a folder that a run may read, build and change. The paths that its methods take are relative to that
// folder, and use slashes.
type Workspace struct {
	runner gotool.Runner
}

// InPlace uses a folder directly, without copying it. Use it for folders that the caller has made, and [Open] for a
// user's project.
func InPlace(dir string) *Workspace { return &Workspace{runner: gotool.Runner{Dir: dir}} }

// Dir returns the absolute path of the workspace.
func (w *Workspace) Dir() string { return w.runner.Dir }

// Runner returns a runner for the workspace's root folder.
func (w *Workspace) Runner() gotool.Runner { return w.runner }

// In returns a runner for one of the workspace's modules.
func (w *Workspace) In(m *gomod.Module) gotool.Runner {
	runner := w.runner.In(m.Dir)
	if m.GoWorkDir == "" {
		// The go command refuses a module that has a go.work above it and is not listed there.
		return runner.With("GOWORK=off")
	}
	return runner
}

func (w *Workspace) abs(name string) string { return filepath.Join(w.Dir(), name) }

// Relative removes the workspace's folder from the paths in a tool's message.
func (w *Workspace) Relative(message string) string {
	return strings.ReplaceAll(message, w.Dir()+string(filepath.Separator), "")
}

func (w *Workspace) FS() fs.FS { return os.DirFS(w.Dir()) }

func (w *Workspace) ReadFile(name string) ([]byte, error) { return os.ReadFile(w.abs(name)) }

// Has reports whether there is a file or folder of this name.
func (w *Workspace) Has(name string) bool {
	_, err := os.Stat(w.abs(name))
	return err == nil
}

// HasGoFiles reports whether there is a Go file in or below a folder.
func (w *Workspace) HasGoFiles(dir string) bool { return hasGoFiles(w.abs(dir)) }

// Files lists the regular files and the symlinks to regular files. It skips vendor folders.
func (w *Workspace) Files() ([]string, error) {
	var names []string
	err := filepath.WalkDir(w.Dir(), func(absolute string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == "vendor" {
			return fs.SkipDir
		}
		if info, err := os.Stat(absolute); err == nil && info.Mode().IsRegular() {
			name, _ := below(w.Dir(), absolute)
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// List returns the paths of a folder's entries, or nil if the folder does not exist.
func (w *Workspace) List(dir string) []string {
	entries, _ := os.ReadDir(w.abs(dir))
	var names []string
	for _, entry := range entries {
		names = append(names, path.Join(dir, entry.Name()))
	}
	return names
}

// GoWorkDir returns the folder of the go.work that uses the module in moduleDir, or "" if there is none. The folder may
// be above the workspace, as in "..".
func (w *Workspace) GoWorkDir(moduleDir string) string {
	if slices.Contains(w.runner.Env, "GOWORK=off") {
		return ""
	}
	module := w.abs(moduleDir)
	for dir := module; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		data, err := os.ReadFile(filepath.Join(dir, "go.work"))
		if err != nil {
			continue
		}
		isModule := func(use *modfile.Use) bool { return filepath.Join(dir, use.Path) == module }
		// If go.work does not parse, keep it in use, so that the go command reports the error.
		work, err := modfile.ParseWork("go.work", data, nil)
		if err == nil && !slices.ContainsFunc(work.Use, isModule) {
			return ""
		}
		rel, _ := filepath.Rel(w.Dir(), dir) // both are absolute
		return filepath.ToSlash(rel)
	}
	return ""
}

func hasGoFiles(dir string) bool {
	found := false
	_ = filepath.WalkDir(dir, func(name string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(name) == ".go" {
			found = true
			return filepath.SkipAll
		}
		return nil
	})
	return found
}

// readIfAny is like [os.ReadFile], but returns nil and no error for a missing file. An empty file gives non-nil data.
func readIfAny(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// exists reports whether a path exists. A dangling symlink does.
func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func isLink(name string) bool {
	_, err := os.Readlink(name)
	return err == nil
}

// isProject reports whether a folder has a go.mod or a go.work.
func isProject(dir string) bool {
	return exists(filepath.Join(dir, "go.mod")) || exists(filepath.Join(dir, "go.work"))
}

// below returns name relative to dir, and reports whether name is dir or inside it. If not, rel starts with "..".
func below(dir, name string) (rel string, ok bool) {
	rel, err := filepath.Rel(dir, name)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}
