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

// refuseUnwritable refuses a change that the project cannot take, or that the next run would not see.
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
		if s.inventory.leftOut[filepath.Join(s.project, dir)] || isIrrelevantDir(s.Dir(), s.abs(dir)) {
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

// outsideProject is the error for a write to the copy of something that is not the project's.
func (s *Stage) outsideProject(place string) error {
	name := s.nameOf(place)
	// The link that leads nearest to the file is the one to name.
	nearest := ""
	for _, from := range slices.Sorted(maps.Keys(s.staged)) {
		l := s.staged[from]
		rest, leadsThere := below(s.mirror.place(l.target), place)
		if _, isOwn := below(s.Dir(), from); l.kind == link && isOwn && leadsThere && len(l.target) > len(nearest) {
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

// refuseLinkOnPath refuses a path on which the project has a link that the stage has not, such as one that dangles.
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

// linkChanged is the error for a link that the run has removed, replaced or made.
func (s *Stage) linkChanged(name string) error {
	if !filepath.IsLocal(name) {
		return s.outsideProject(s.abs(name))
	}
	return report.InFile(name).Problemf("it must be changed, but it is a link").Next(replaceLink)
}
