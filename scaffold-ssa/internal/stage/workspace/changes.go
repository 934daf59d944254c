package workspace

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// Changes returns the differences between the copy and the project, including every new file outside a [ScratchDir]. It
// returns an error for a change that could not be written back exactly, such as a write through a symlink that leads
// out of the project.
func (s *Stage) Changes() (change.Set, error) {
	names, err := s.touched(func(dir string) bool { return filepath.Base(dir) == ScratchDir })
	if err != nil {
		return nil, err
	}
	var changes change.Set
	for _, name := range names {
		if s.involvesLink(name) {
			return nil, s.linkChanged(name)
		}
		if err := s.readIfUnstaged(name); err != nil {
			return nil, err
		}
		f, differs, err := s.compare(name)
		if err != nil {
			return nil, err
		}
		if !differs {
			continue
		}
		if err := s.refuseUnwritable(f); err != nil {
			return nil, err
		}
		changes = append(changes, f)
	}
	return changes, nil
}

// ChangesToUndo returns what the project's own commands, such as make, did to the copy. Use it only for
// [Workspace.Undo]: unlike [Stage.Changes], it includes files outside the project that were written through symlinks,
// and ignores the programs and caches that those commands install.
func (s *Stage) ChangesToUndo() (change.Set, error) {
	names, err := s.touched(func(dir string) bool {
		_, inside := below(s.Dir(), dir)
		return inside && isIrrelevantDir(s.Dir(), dir)
	})
	if err != nil {
		return nil, err
	}
	var changes change.Set
	for _, name := range slices.DeleteFunc(names, s.involvesLink) {
		f, differs, err := s.compare(name)
		if err != nil {
			return nil, err
		}
		if differs {
			changes = append(changes, f)
		}
	}
	return changes, nil
}

// touched lists the files and symlinks of the copy that were created, deleted or written to.
func (s *Stage) touched(skip func(dir string) bool) ([]string, error) {
	touched := map[string]bool{}
	for copyPath := range s.staged {
		touched[copyPath] = true // deleted, unless the walk finds it
	}
	for _, root := range []string{s.mirror.topCopy, s.mirror.linkedCopy} {
		files, err := walk(root, noLimit, skip)
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			touched[f.path] = !s.staged[f.path].isUntouched(f.info)
		}
	}
	var names []string
	for copyPath, isTouched := range touched {
		// The go command maintains go.work.sum by itself, and it is not part of a migration.
		if isTouched && filepath.Base(copyPath) != "go.work.sum" {
			names = append(names, s.nameOf(copyPath))
		}
	}
	slices.Sort(names)
	return names, nil
}

// nameOf makes an absolute path in the mirror relative to the project's copy. The result may start with "..".
func (s *Stage) nameOf(copyPath string) string {
	name, _ := below(s.Dir(), copyPath)
	return name
}

// involvesLink reports whether a path of the stage was a symlink when it was copied, or is one now.
func (s *Stage) involvesLink(name string) bool {
	return s.staged[s.abs(name)].kind == link || isLink(s.abs(name))
}

// readIfUnstaged handles a file that the run created in the copy, and that also exists in the project but was not
// copied (because git ignores it, say). It records the project's file, so that the change counts as an edit of it.
func (s *Stage) readIfUnstaged(name string) error {
	source, _, wasRead := s.firstRead(name)
	if wasRead || !s.inventory.seen[source] || isLink(source) {
		return nil
	}
	_, read, err := readWithFingerprint(source)
	s.readUnstaged[name] = read
	return err
}

// compare returns a file's content in the project and in the copy, and reports whether they differ.
func (s *Stage) compare(name string) (f change.File, differs bool, err error) {
	now, err := readIfAny(s.abs(name))
	if err != nil {
		return change.File{}, false, err
	}
	_, read, wasRead := s.firstRead(name)
	if !wasRead {
		isPlaceholder := s.staged[s.abs(name)].kind == emptyFile && len(now) == 0
		return change.File{Path: name, New: now, Mode: 0o644}, now != nil && !isPlaceholder, nil
	}
	old, err := s.original(name)
	if err != nil {
		return change.File{}, false, err
	}
	// Generators write LF, but a file that was checked out with CRLF should keep its line ends.
	if now != nil && change.UsesCRLF(old) && !bytes.Contains(now, []byte("\r\n")) {
		now = []byte(change.ToCRLF(string(now)))
	}
	return change.File{Path: name, Old: old, New: now, Mode: read.mode}, now == nil || !bytes.Equal(old, now), nil
}
