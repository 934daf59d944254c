package workspace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// A write is made atomic with a journal. First the old and new content of every file and the list of changes (the
// journal) are saved in journalDir, inside the project. Then each new file is renamed into place. After an error, the
// old files are renamed back. After a kill, the next run finds the journal and finishes the write.

// journalDir exists in a project only during a write, or after a run was killed in one.
const (
	journalDir = ".scaffold-ssa-write"
	journal    = journalDir + "/journal.json"
)

// oldCopy and newCopy name the files in journalDir that hold the old and new content of the i-th changed file.
func oldCopy(i int) string { return path.Join(journalDir, "old"+strconv.Itoa(i)) }
func newCopy(i int) string { return path.Join(journalDir, "new"+strconv.Itoa(i)) }

// writer changes a project through an os.Root, so it cannot follow a symlink out of the project.
type writer struct {
	root *os.Root
	// beforeStep is called before each change to the disk, so that tests can inject a failure.
	beforeStep func() error
}

func withWriter(dir string, write func(*writer) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return write(&writer{root: root, beforeStep: func() error { return nil }})
}

func (w *writer) step(do func() error) error {
	if err := w.beforeStep(); err != nil {
		return err
	}
	return do()
}

// commit writes the changes. After prepare it only renames and deletes, so a full disk cannot stop it half way.
func (w *writer) commit(changes change.Set) error {
	if err := w.prepare(changes); err != nil {
		const next = "nothing was changed; make room or allow writing, and run again"
		err = fmt.Errorf("cannot write to the project: %w\n  %s", err, next)
		return errors.Join(err, w.root.RemoveAll(journalDir))
	}
	var newDirs []string
	for i, f := range changes {
		newDirs = append(newDirs, w.missingDirs(f.Path)...)
		if err := w.replace(f, newCopy(i)); err != nil {
			return w.rollBack(changes[:i], newDirs, fmt.Errorf("%s: %w", f.Path, err))
		}
	}
	return w.finish(changes)
}

// rollBack undoes the part of a write that was done, and returns the error to report.
func (w *writer) rollBack(done change.Set, newDirs []string, cause error) error {
	for i, f := range done {
		if err := w.replace(f.Reversed(), oldCopy(i)); err != nil {
			const next = "run scaffold-ssa migrate again to finish the write"
			return fmt.Errorf("%w, and undoing failed too: %w\n  %s", cause, err, next)
		}
	}
	for _, dir := range slices.Backward(newDirs) {
		_ = w.root.Remove(dir) // the failure may have come before it was made
	}
	err := fmt.Errorf("%w\n  every file is as it was; mend the cause, and run again", cause)
	return errors.Join(err, w.root.RemoveAll(journalDir))
}

func (w *writer) prepare(changes change.Set) error {
	if err := w.step(func() error { return w.root.Mkdir(journalDir, 0o700) }); err != nil {
		return err
	}
	for i, f := range changes {
		if err := w.create(newCopy(i), f.New, f.Mode); err != nil {
			return err
		}
		if err := w.create(oldCopy(i), f.Old, f.Mode); err != nil {
			return err
		}
	}
	list, err := json.Marshal(changes)
	if err != nil {
		return err
	}
	// Write and then rename, so that a kill never leaves a partial journal.
	const draft = journal + ".tmp"
	if err := w.create(draft, list, 0o600); err != nil {
		return err
	}
	return w.step(func() error { return w.root.Rename(draft, journal) })
}

// create writes a file and syncs it to the disk. It does nothing if data is nil.
func (w *writer) create(name string, data []byte, mode fs.FileMode) error {
	if data == nil {
		return nil
	}
	return w.step(func() error {
		file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		return errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
	})
}

// replace renames the file from to f.Path, or removes f.Path if the change deletes it.
func (w *writer) replace(f change.File, from string) error {
	if f.New == nil {
		return w.step(func() error { return w.root.Remove(f.Path) })
	}
	if err := w.step(func() error { return w.root.MkdirAll(path.Dir(f.Path), 0o755) }); err != nil {
		return err
	}
	return w.step(func() error { return w.root.Rename(from, f.Path) })
}

// missingDirs lists the parents of a file that do not exist, the outermost first.
func (w *writer) missingDirs(name string) []string {
	var dirs []string
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if _, err := w.root.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
			dirs = slices.Insert(dirs, 0, dir)
		}
	}
	return dirs
}

// finish removes the journal, and the folders that the deleted files have left empty.
func (w *writer) finish(changes change.Set) error {
	for _, f := range changes {
		if f.Action() == change.Deleted {
			w.removeEmptyParents(f.Path)
		}
	}
	return w.root.RemoveAll(journalDir)
}

func (w *writer) removeEmptyParents(name string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if err := w.root.Remove(dir); err != nil {
			return // it is not empty
		}
	}
}

// resume finishes the write of a killed run.
func (w *writer) resume() error {
	changes, err := w.readJournal()
	if err != nil {
		return report.InFile(journal).Problemf("%v", err).
			Next("restore the project from version control, and delete " + journalDir)
	}
	for i, f := range changes {
		// Skip a file that was already replaced, or that the user has edited since.
		if !w.isStillOld(f) {
			continue
		}
		if err := w.create(newCopy(i), f.New, f.Mode); err != nil {
			return err
		}
		if err := w.replace(f, newCopy(i)); err != nil {
			return err
		}
	}
	return w.finish(changes)
}

func (w *writer) readJournal() (change.Set, error) {
	list, err := w.root.ReadFile(journal)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // the kill came before any file was touched
	}
	if err != nil {
		return nil, err
	}
	var changes change.Set
	err = json.Unmarshal(list, &changes)
	return changes, err
}

func (w *writer) isStillOld(f change.File) bool {
	now, err := w.root.ReadFile(f.Path)
	if err != nil {
		return f.Action() == change.Created
	}
	return f.Action() != change.Created && bytes.Equal(now, f.Old)
}
