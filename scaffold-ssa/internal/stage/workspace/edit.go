package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// Resolve follows the symlinks in a path, and returns the result relative to the workspace. The file need not exist
// yet. It is an error if the result is outside the workspace.
func (w *Workspace) Resolve(name string) (string, error) {
	existing := w.abs(name)
	missing := ""
	for !exists(existing) {
		missing = filepath.Join(filepath.Base(existing), missing)
		existing = filepath.Dir(existing)
	}
	target, err := filepath.EvalSymlinks(existing)
	resolved, inside := below(w.Dir(), filepath.Join(target, missing))
	if err != nil || !inside {
		return "", report.InFile(name).Problemf("it must be written, but a link leads it out of the project").
			Next(replaceLink)
	}
	return resolved, nil
}

func (w *Workspace) Apply(edits []change.Edit) error {
	byFile := map[string][]change.Edit{}
	for _, edit := range edits {
		name, err := w.Resolve(edit.Path)
		if err != nil {
			return err
		}
		// A symlink can give one file two paths. Keep only the edits for the first path, or they would be made twice.
		earlier := byFile[name]
		if len(earlier) == 0 || earlier[0].Path == edit.Path {
			byFile[name] = append(earlier, edit)
		}
	}
	for name, edits := range byFile {
		data, err := readIfAny(w.abs(name))
		if err != nil {
			return err
		}
		edited, err := change.Splice(data, edits)
		if err != nil {
			return err
		}
		if err := w.WriteFile(name, edited); err != nil {
			return err
		}
	}
	return nil
}

// WriteFile writes a file, and makes its folder if need be.
func (w *Workspace) WriteFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(w.abs(name)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(w.abs(name), data, 0o644)
}

func (w *Workspace) Remove(name string) error { return os.Remove(w.abs(name)) }

// RemoveDir removes a folder with all that is in it.
func (w *Workspace) RemoveDir(dir string) error { return os.RemoveAll(w.abs(dir)) }

// Redo applies changes that were recorded earlier.
func (w *Workspace) Redo(changes change.Set) error {
	for _, f := range changes {
		var err error
		if f.New == nil {
			err = w.Remove(f.Path)
		} else {
			err = w.WriteFile(f.Path, f.New)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Workspace) Undo(changes change.Set) error { return w.Redo(changes.Reversed()) }

// ReplaceDir replaces the whole content of a folder with files.
func (w *Workspace) ReplaceDir(dir string, files fs.FS) error {
	if err := os.RemoveAll(w.abs(dir)); err != nil {
		return err
	}
	return os.CopyFS(w.abs(dir), files)
}

// MoveDir moves the content of one folder into another, which may already exist.
func (w *Workspace) MoveDir(from, to string) error {
	if err := os.CopyFS(w.abs(to), os.DirFS(w.abs(from))); err != nil {
		return err
	}
	return os.RemoveAll(w.abs(from))
}

// MergeDir moves each file below from to the same relative path below to. It overwrites an existing file only if
// replace returns true for that relative path.
func (w *Workspace) MergeDir(from, to string, replace func(name string) bool) error {
	return fs.WalkDir(os.DirFS(w.abs(from)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		target := w.abs(path.Join(to, name))
		if exists(target) && !replace(name) {
			return nil
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		return os.Rename(w.abs(path.Join(from, name)), target)
	})
}

// RemoveIf deletes the files below dir for which matches returns true. It does nothing if dir does not exist or is
// outside the workspace.
func (w *Workspace) RemoveIf(dir string, matches func(name string, data []byte) bool) error {
	if !filepath.IsLocal(dir) {
		return nil
	}
	// An os.Root does not follow symlinks out of the workspace.
	root, err := os.OpenRoot(w.Dir())
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	err = fs.WalkDir(root.FS(), path.Clean(dir), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := root.ReadFile(name)
		if err != nil || !matches(name, data) {
			return err
		}
		return root.Remove(name)
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
