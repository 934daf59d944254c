package workspace

import (
	"crypto/sha256"
	"maps"
	"path"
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

const replaceLink = "replace the link with a copy of what it leads to, or remove it"

// refuseUnwritable returns an error for a change that cannot be written to the project, or that creates a file which
// the next run would not copy.
func (s *Stage) refuseUnwritable(f change.File) error {
	if !filepath.IsLocal(f.Path) {
		return s.outsideProject(s.abs(f.Path))
	}
	if err := s.refuseLinkOnPath(f.Path); err != nil {
		return err
	}
	if f.Action() != change.Created {
		return nil
	}
	for dir := path.Dir(f.Path); dir != "."; dir = path.Dir(dir) {
		if s.inventory.excluded[filepath.Join(s.project, dir)] || isIrrelevantDir(s.Dir(), s.abs(dir)) {
			return report.InFile(f.Path).Problemf("it must be written, but no later run would read %s", dir).
				Next("choose an output folder that is not hidden, in node_modules, or large and git-ignored")
		}
	}
	if len(f.New) > maxFileSize {
		return report.InFile(f.Path).Problemf("it would be larger than the limit of %d MiB", maxFileSize>>20).
			Next("leave out the Kind that it is for, with --skip-kind")
	}
	return nil
}

// outsideProject returns the error for a write to a path in the mirror that is outside the project's copy.
func (s *Stage) outsideProject(copyPath string) error {
	name := s.nameOf(copyPath)
	// Blame the project's symlink whose target is closest to the file.
	nearest := ""
	for _, from := range slices.Sorted(maps.Keys(s.staged)) {
		l := s.staged[from]
		rest, leadsThere := below(s.mirror.copyOf(l.target), copyPath)
		if _, inside := below(s.Dir(), from); l.kind == link && inside && leadsThere && len(l.target) > len(nearest) {
			nearest = l.target
			name = path.Join(s.nameOf(from), rest)
		}
	}
	if nearest == "" {
		return report.InFile(name).Problemf("it must be written, but it lies outside the project").
			Next("run in a folder that holds it too, or replace the link that leads there with a copy")
	}
	return report.InFile(name).Problemf("it must be written, but a link leads it out of the project, to %s", nearest).
		Next(replaceLink)
}

// refuseLinkOnPath returns an error if name or one of its parents is a symlink in the user's project. This catches the
// symlinks that were not copied, such as dangling ones.
func (s *Stage) refuseLinkOnPath(name string) error {
	for part := name; part != "."; part = path.Dir(part) {
		if isLink(filepath.Join(s.project, part)) {
			return report.InFile(name).
				Problemf("it must be written, but %s is a link that leads nowhere or out of the project", part).
				Next(replaceLink)
		}
	}
	return nil
}

// linkChanged returns the error for a symlink that the run has removed, replaced or created.
func (s *Stage) linkChanged(name string) error {
	if !filepath.IsLocal(name) {
		return s.outsideProject(s.abs(name))
	}
	return report.InFile(name).Problemf("it must be changed, but it is a link").Next(replaceLink)
}
