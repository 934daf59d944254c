package workspace

import (
	"crypto/sha256"
	"maps"
	"path/filepath"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// firstRead returns the path of the user's version of a file, and its fingerprint if the run has read it.
func (s *Stage) firstRead(name string) (source string, read fingerprint, wasRead bool) {
	if copied := s.staged[s.abs(name)]; copied.kind == copiedFile {
		return copied.source, copied.fingerprint, true
	}
	read, wasRead = s.readUnstaged[name]
	return filepath.Join(s.project, name), read, wasRead
}

// original reads the user's version of a file, which is nil if there is none. It returns an error if the file was
// created, deleted or edited since the run first read it.
func (s *Stage) original(name string) ([]byte, error) {
	source, read, existed := s.firstRead(name)
	data, err := readIfAny(source)
	if err != nil {
		return nil, err
	}
	existsNow := data != nil
	if existed != existsNow || (existed && read.sum != sha256.Sum256(data)) {
		return nil, report.InFile(s.inventory.relative(source)).Problemf("it changed during the run").
			Next("nothing was written; run again")
	}
	return data, nil
}

// Verify checks that changes can be written: the files to replace are writable, and neither they nor the files that
// affect the build have changed since they were copied.
func (s *Stage) Verify(changes change.Set) error {
	if len(changes) == 0 {
		return nil
	}
	var watched []string
	for _, copyPath := range slices.Sorted(maps.Keys(s.staged)) {
		if s.staged[copyPath].kind == copiedFile && affectsBuild(copyPath) {
			watched = append(watched, s.nameOf(copyPath))
		}
	}
	// A source file that has appeared since is a change too.
	files, err := s.inventory.walkProject(func(string) {})
	if err != nil {
		return err
	}
	for _, f := range files {
		if !s.inventory.seen[f.path] && !f.isLink() && affectsBuild(f.path) {
			watched = append(watched, s.inventory.relative(f.path))
		}
	}
	for _, f := range changes {
		if f.Old != nil && f.Mode&0o200 == 0 {
			return report.InFile(f.Path).Problemf("it is read-only").
				Next("nothing was written; run chmod u+w on it, and run again")
		}
		if err := s.refuseLinkOnPath(f.Path); err != nil {
			return err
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

// Write applies changes to the user's project. It writes all of them or none.
func (s *Stage) Write(changes change.Set) error {
	if len(changes) == 0 {
		return nil
	}
	if err := s.Verify(changes); err != nil {
		return err
	}
	return withWriter(s.project, func(w *writer) error { return w.commit(changes) })
}
