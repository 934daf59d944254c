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

// Resolve returns the real path of a file, which need not exist yet, and refuses
// one that a link leads out of the workspace.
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

// Apply makes edits.
func (w *Workspace) Apply(edits []change.Edit) error {
	byFile := map[string][]change.Edit{}
	for _, edit := range edits {
		name, err := w.Resolve(edit.Path)
		if err != nil {
			return err
		}
		// Through a link, a file can have two names. It is edited under the first.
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

// Remove deletes a file.
func (w *Workspace) Remove(name string) error { return os.Remove(w.abs(name)) }

// Redo makes a change that was recorded earlier.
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

// Undo takes a change back.
func (w *Workspace) Undo(changes change.Set) error { return w.Redo(changes.Reversed()) }

// ReplaceDir makes a folder hold these files and no others.
func (w *Workspace) ReplaceDir(dir string, files fs.FS) error {
	if err := os.RemoveAll(w.abs(dir)); err != nil {
		return err
	}
	return os.CopyFS(w.abs(dir), files)
}

// MoveDir moves all that a folder holds into another, which may exist.
func (w *Workspace) MoveDir(from, to string) error {
	if err := os.CopyFS(w.abs(to), os.DirFS(w.abs(from))); err != nil {
		return err
	}
	return os.RemoveAll(w.abs(from))
}

// MergeDir moves the files below one folder to the same place below another. A file
// that is there already stays, unless replace is true for its path below the folder.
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

// RemoveIf deletes the files below a folder that match. The folder may be
// missing, and one outside the workspace is left alone.
func (w *Workspace) RemoveIf(dir string, matches func(name string, data []byte) bool) error {
	if !filepath.IsLocal(dir) {
		return nil
	}
	// A root follows no link out of the workspace.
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
