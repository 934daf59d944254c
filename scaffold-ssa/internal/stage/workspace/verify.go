package workspace

import (
	"crypto/sha256"
	"maps"
	"path/filepath"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

// original reads the user's file behind a path of the stage. It must be as it was when the run first read it.
func (s *Stage) original(name string) ([]byte, error) {
	source := filepath.Join(s.project, name)
	read, existed := s.readLater[name]
	if copied := s.staged[s.abs(name)]; copied.kind == copiedFile {
		source = copied.source
		read = copied.fingerprint
		existed = true
	}
	data, err := readIfAny(source)
	if err != nil {
		return nil, err
	}
	existsNow := data != nil
	if existed != existsNow || (existed && read.sum != sha256.Sum256(data)) {
		return nil, s.changedDuringRun(source)
	}
	return data, nil
}

func (s *Stage) changedDuringRun(source string) error {
	return report.InFile(s.inventory.relative(source)).Problemf("it changed during the run").
		Next("nothing was written; run again")
}

// Verify confirms that what was proven is still what the project holds, and
// that the changed files may be replaced.
func (s *Stage) Verify(changes change.Set) error {
	if len(changes) == 0 {
		return nil
	}
	var watched []string
	for _, place := range slices.Sorted(maps.Keys(s.staged)) {
		if s.staged[place].kind == copiedFile && affectsBuild(place) {
			watched = append(watched, s.nameOf(place))
		}
	}
	// A source file that has appeared since is a change too.
	files, err := s.inventory.walkProject(func(string) {})
	if err != nil {
		return err
	}
	for _, f := range files {
		if !s.inventory.met[f.path] && !f.isLink() && affectsBuild(f.path) {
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
