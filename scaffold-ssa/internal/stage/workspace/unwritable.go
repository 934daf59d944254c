package workspace

import (
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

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
