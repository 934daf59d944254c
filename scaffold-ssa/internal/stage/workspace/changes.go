package workspace

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// Changes compares the copy with the project as it was read. It sees every file that the run has made
// outside a [ScratchDir], and refuses a change that could not be written as it was proven.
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

// ChangesToUndo is what the project's own commands have done to the copy, for [Workspace.Undo] alone.
// It has changes behind links too, and leaves out the programs and caches that those commands install.
func (s *Stage) ChangesToUndo() (change.Set, error) {
	names, err := s.touched(func(dir string) bool {
		_, isOwn := below(s.Dir(), dir)
		return isOwn && isIrrelevantDir(s.Dir(), dir)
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

// touched lists the files and links that are new, gone or written to.
func (s *Stage) touched(skip func(dir string) bool) ([]string, error) {
	places := map[string]bool{}
	for place := range s.staged {
		places[place] = true
	}
	for _, root := range []string{s.mirror.near, s.mirror.far} {
		files, err := walk(root, noLimit, skip)
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			places[f.path] = !s.staged[f.path].isUntouched(f.info)
		}
	}
	var names []string
	for place, isTouched := range places {
		// The go command keeps go.work.sum by itself, and it is no part of a migration.
		if isTouched && filepath.Base(place) != "go.work.sum" {
			names = append(names, s.nameOf(place))
		}
	}
	slices.Sort(names)
	return names, nil
}

// nameOf is a place as seen from the top of the copy, above which it may lie.
func (s *Stage) nameOf(place string) string {
	name, _ := below(s.Dir(), place)
	return name
}

// involvesLink reports whether a path of the stage was a link, or is one now.
func (s *Stage) involvesLink(name string) bool {
	return s.staged[s.abs(name)].kind == link || isLink(s.abs(name))
}

// readIfUnstaged takes note of a file that the project has and the stage did not need, once the run has made it too.
func (s *Stage) readIfUnstaged(name string) error {
	source := filepath.Join(s.project, name)
	_, isNoted := s.readLater[name]
	if isNoted || s.staged[s.abs(name)].kind == copiedFile || !s.inventory.met[source] || isLink(source) {
		return nil
	}
	_, read, err := readWithFingerprint(source)
	s.readLater[name] = read
	return err
}

func (s *Stage) compare(name string) (f change.File, differs bool, err error) {
	now, err := readIfAny(s.abs(name))
	if err != nil {
		return change.File{}, false, err
	}
	read, isKnown := s.readLater[name]
	if copied := s.staged[s.abs(name)]; copied.kind == copiedFile {
		read = copied.fingerprint
		isKnown = true
	}
	if !isKnown {
		isStandIn := s.staged[s.abs(name)].kind == emptyFile && len(now) == 0
		return change.File{Path: name, New: now, Mode: 0o644}, now != nil && !isStandIn, nil
	}
	old, err := s.original(name)
	if err != nil {
		return change.File{}, false, err
	}
	// Generators write LF, and a checkout with CRLF keeps what it has.
	if now != nil && change.UsesCRLF(old) && !bytes.Contains(now, []byte("\r\n")) {
		now = []byte(change.ToCRLF(string(now)))
	}
	return change.File{Path: name, Old: old, New: now, Mode: read.mode}, now == nil || !bytes.Equal(old, now), nil
}

func isLink(name string) bool {
	_, err := os.Readlink(name)
	return err == nil
}
