package workspace

import (
	"bytes"
	"crypto/sha256"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Changes compares the copy with the project as it was read.
func (s *Stage) Changes() (change.Set, error) {
	// A file is a suspect unless it is still there with the time that the copy gave it.
	suspects := map[string]bool{}
	for name := range s.copied {
		suspects[name] = true
	}
	err := walkBuildFiles(s.Dir(), nil, func(name string, info fs.FileInfo) error {
		// The go command keeps go.work.sum by itself, and it is no part of a migration.
		if info.Mode().IsRegular() && !info.ModTime().Equal(untouched) && path.Base(name) != "go.work.sum" {
			suspects[name] = true
		} else {
			delete(suspects, name)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	var changes change.Set
	for _, name := range slices.Sorted(maps.Keys(suspects)) {
		f, err := s.compare(name)
		if err != nil {
			return nil, err
		}
		if f.Action() != change.Edited || !bytes.Equal(f.Old, f.New) {
			changes = append(changes, f)
		}
	}
	return changes, nil
}

func (s *Stage) compare(name string) (change.File, error) {
	now, err := readIfAny(s.abs(name))
	if err != nil {
		return change.File{}, err
	}
	copied, wasCopied := s.copied[name]
	if !wasCopied {
		return change.File{Path: name, New: now, Mode: 0o644}, nil
	}
	old, err := s.original(name)
	if err != nil {
		return change.File{}, err
	}
	// Generators write LF, and a checkout with CRLF keeps what it has.
	if now != nil && change.UsesCRLF(old) && !bytes.Contains(now, []byte("\r\n")) {
		now = []byte(change.ToCRLF(string(now)))
	}
	return change.File{Path: name, Old: old, New: now, Mode: copied.mode}, nil
}

// original reads a file of the project, which must be as it was when it was staged.
func (s *Stage) original(name string) ([]byte, error) {
	data, err := readIfAny(filepath.Join(s.project, name))
	if err != nil {
		return nil, err
	}
	copied, existed := s.copied[name]
	existsNow := data != nil
	if existed != existsNow || (existed && copied.sum != sha256.Sum256(data)) {
		return nil, report.InFile(name).Problemf("it changed during the run").Next("nothing was written; run again")
	}
	return data, nil
}

// Verify confirms that what was proven is still what the project holds, and
// that the changed files may be replaced.
func (s *Stage) Verify(changes change.Set) error {
	if len(changes) == 0 {
		return nil
	}
	watched := slices.DeleteFunc(slices.Sorted(maps.Keys(s.copied)), func(name string) bool {
		return !affectsBuild(name)
	})
	// A source file that has appeared since is a change too.
	err := walkBuildFiles(s.project, s.leftOut, func(name string, info fs.FileInfo) error {
		_, wasCopied := s.copied[name]
		if !wasCopied && info.Mode().IsRegular() && affectsBuild(name) {
			watched = append(watched, name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, f := range changes {
		if f.Old != nil && f.Mode&0o200 == 0 {
			return report.InFile(f.Path).Problemf("it is read-only").
				Next("nothing was written; run chmod u+w on it, and run again")
		}
		watched = append(watched, f.Path)
	}
	for _, name := range watched {
		if _, err := s.original(name); err != nil {
			return err
		}
	}
	return nil
}

// Write puts a change into the user's project: all of it or nothing.
func (s *Stage) Write(changes change.Set) error {
	if len(changes) == 0 {
		return nil
	}
	if err := s.Verify(changes); err != nil {
		return err
	}
	return withWriter(s.project, func(w *writer) error { return w.commit(changes) })
}
