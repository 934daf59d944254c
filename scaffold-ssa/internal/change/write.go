package change

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// journalDir exists in a project only while it is written to, or after a kill.
// It holds the list of changes, so that the next run can finish them.
const (
	journalDir = ".scaffold-ssa-write"
	journal    = journalDir + "/journal.json"
)

// Write puts files into the user's project: all of them or none.
func (s *Stage) Write(files []File) error {
	if len(files) == 0 {
		return nil
	}
	if err := s.Verify(files); err != nil {
		return err
	}
	return withWriter(s.Source, func(w *writer) error { return w.commit(files) })
}

// Verify confirms that what was proven is still what the project holds, and
// that its files may be replaced.
func (s *Stage) Verify(files []File) error {
	watched := slices.DeleteFunc(s.Files(), func(rel string) bool { return !affectsBuild(rel) })
	err := scan(s.Source, s.skip, func(rel string, info fs.FileInfo) error {
		if _, known := s.files[rel]; !known && info.Mode().IsRegular() && affectsBuild(rel) {
			watched = append(watched, rel)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, f := range files {
		if f.Old != nil && f.Mode&0o200 == 0 {
			return report.Position{File: f.Path}.Errorf("nothing was written; run chmod u+w on it, and run again", "it is read-only")
		}
		watched = append(watched, f.Path)
	}
	for _, rel := range watched {
		if _, err := s.original(rel); err != nil {
			return err
		}
	}
	return nil
}

// Interrupted reports whether a killed run left a write to finish.
func (s *Stage) Interrupted() bool { return exists(filepath.Join(s.Source, journalDir)) }

// Resume finishes the write of a killed run. The stage is out of date afterwards.
func (s *Stage) Resume() error { return withWriter(s.Source, (*writer).resume) }

// writer changes a project through an os.Root, which follows no link out of it.
type writer struct {
	root *os.Root
	// before is called ahead of every step that changes the disk. Tests fail there.
	before func(step string) error
}

func withWriter(dir string, do func(*writer) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return do(&writer{root: root, before: func(string) error { return nil }})
}

// commit first puts the old and the new content of every file on the disk. From
// then on only renames are needed, forwards or back, so a full disk can do no harm.
func (w *writer) commit(files []File) error {
	if err := w.prepare(files); err != nil {
		return errors.Join(fmt.Errorf("cannot write to the project: %w\n  nothing was changed; make room or allow writing, and run again", err), w.root.RemoveAll(journalDir))
	}
	var made []string
	for i, f := range files {
		made = append(made, w.missingDirs(f.Path)...)
		err := w.replace(f, spare("new", i))
		if err == nil {
			continue
		}
		for j, done := range files[:i] {
			if undo := w.replace(done.Reversed(), spare("old", j)); undo != nil {
				return fmt.Errorf("%s: %w, and undoing failed too: %w\n  run scaffold-ssa migrate again to finish the write", f.Path, err, undo)
			}
		}
		for _, dir := range slices.Backward(made) {
			_ = w.root.Remove(dir)
		}
		return errors.Join(fmt.Errorf("%s: %w\n  every file is as it was; mend the cause, and run again", f.Path, err), w.root.RemoveAll(journalDir))
	}
	return w.finish(files)
}

func spare(side string, i int) string { return path.Join(journalDir, side+strconv.Itoa(i)) }

func (w *writer) prepare(files []File) error {
	if err := w.step("mkdir", func() error { return w.root.Mkdir(journalDir, 0o700) }); err != nil {
		return err
	}
	for i, f := range files {
		if err := errors.Join(w.create(spare("new", i), f.New, f.Mode), w.create(spare("old", i), f.Old, f.Mode)); err != nil {
			return err
		}
	}
	list, err := json.Marshal(files)
	if err != nil {
		return err
	}
	if err := w.create(journal+".tmp", list, 0o600); err != nil {
		return err
	}
	return w.step("journal", func() error { return w.root.Rename(journal+".tmp", journal) })
}

func (w *writer) step(name string, do func() error) error {
	if err := w.before(name); err != nil {
		return err
	}
	return do()
}

func (w *writer) create(name string, data []byte, mode fs.FileMode) error {
	if data == nil {
		return nil
	}
	return w.step("create "+name, func() error {
		file, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		return errors.Join(err, file.Chmod(mode), file.Sync(), file.Close())
	})
}

// replace gives a file its new content, which waits in the file named from.
func (w *writer) replace(f File, from string) error {
	if f.New == nil {
		return w.step("remove "+f.Path, func() error { return w.root.Remove(f.Path) })
	}
	if err := w.step("mkdir "+f.Path, func() error { return w.root.MkdirAll(path.Dir(f.Path), 0o755) }); err != nil {
		return err
	}
	return w.step("rename "+f.Path, func() error { return w.root.Rename(from, f.Path) })
}

// missingDirs lists the parents of a file that do not exist, the outermost first.
func (w *writer) missingDirs(name string) (dirs []string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if _, err := w.root.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
			dirs = slices.Insert(dirs, 0, dir)
		}
	}
	return dirs
}

// finish drops the journal, and the folders that deleted files leave empty.
func (w *writer) finish(files []File) error {
	for _, f := range files {
		for dir := path.Dir(f.Path); f.New == nil && dir != "." && w.root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
	}
	return w.root.RemoveAll(journalDir)
}

func (w *writer) resume() error {
	var files []File
	list, err := w.root.ReadFile(journal)
	if err == nil {
		err = json.Unmarshal(list, &files)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // without a journal, no file was touched
		return report.Position{File: journal}.Errorf("restore the project from version control, and delete "+journalDir, "%v", err)
	}
	for i, f := range files {
		// A file that is new already, or that the user has edited since, stays.
		now, err := w.root.ReadFile(f.Path)
		if (err == nil) != (f.Old != nil) || !bytes.Equal(now, f.Old) {
			continue
		}
		if err := w.create(spare("new", i), f.New, f.Mode); err != nil {
			return err
		}
		if err := w.replace(f, spare("new", i)); err != nil {
			return err
		}
	}
	return w.finish(files)
}
