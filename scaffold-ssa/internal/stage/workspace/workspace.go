// Package workspace owns the files of a run: the private copy of a project or of
// a git ref, what has changed in it, and the write back to the user's project. It
// is the only package that touches a project's files. It knows which of them a run
// needs, and must not know what else they mean.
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

// ScratchDir names folders of a workspace that are never part of the change.
// The underscore hides them from ./... patterns.
const ScratchDir = "_scaffold-ssa"

// Workspace is a tree that a run may read, build and change. The paths that its
// methods take are relative to its top, and use slashes.
type Workspace struct {
	runner gotool.Runner
}

// InPlace uses a folder as it is, without a copy. It is for trees that are the
// caller's own; a user's project is opened with [Open].
func InPlace(dir string) *Workspace { return &Workspace{runner: gotool.Runner{Dir: dir}} }

// Dir is the absolute path of the workspace's top.
func (w *Workspace) Dir() string { return w.runner.Dir }

// Runner runs programs at the top of the workspace.
func (w *Workspace) Runner() gotool.Runner { return w.runner }

// In runs programs in one of the workspace's modules.
func (w *Workspace) In(m *gomod.Module) gotool.Runner {
	runner := w.runner.In(m.Dir)
	if m.GoWorkDir == "" {
		// The go command refuses a module that lies below a go.work and is not in it.
		return runner.With("GOWORK=off")
	}
	return runner
}

func (w *Workspace) abs(name string) string { return filepath.Join(w.Dir(), name) }

// Relative removes the workspace's folder from the paths in a tool's message.
func (w *Workspace) Relative(message string) string {
	return strings.ReplaceAll(message, w.Dir()+string(filepath.Separator), "")
}

// FS reads the workspace's files.
func (w *Workspace) FS() fs.FS { return os.DirFS(w.Dir()) }

// ReadFile reads a file.
func (w *Workspace) ReadFile(name string) ([]byte, error) { return os.ReadFile(w.abs(name)) }

// Has reports whether there is a file or folder of this name.
func (w *Workspace) Has(name string) bool {
	_, err := os.Stat(w.abs(name))
	return err == nil
}

// HasGoFiles reports whether there is a Go file in or below a folder.
func (w *Workspace) HasGoFiles(dir string) bool { return hasGoFiles(w.abs(dir)) }

// Files lists the regular files and the links to them, without vendored code.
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

// List returns the paths of what a folder holds. One that is missing holds nothing.
func (w *Workspace) List(dir string) []string {
	entries, _ := os.ReadDir(w.abs(dir))
	var names []string
	for _, entry := range entries {
		names = append(names, path.Join(dir, entry.Name()))
	}
	return names
}

// GoWorkDir returns the folder of the go.work that uses the module in moduleDir,
// which may lie above the workspace, or "" if none does.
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
		// A file that does not parse is for the go command to report.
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

// readIfAny returns nil for a file that does not exist, and never for one that does.
func readIfAny(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// exists counts a link, wherever it leads.
func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// isProject reports whether a folder can be the top of a project.
func isProject(dir string) bool {
	return exists(filepath.Join(dir, "go.mod")) || exists(filepath.Join(dir, "go.work"))
}

// below returns name relative to dir, if that is where it lies.
func below(dir, name string) (rel string, ok bool) {
	rel, err := filepath.Rel(dir, name)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}
