package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Stage is the workspace that is a copy of the user's project. It remembers what
// it copied, so it can say what has changed and write that back. Its path is the
// same in every run, so that Go's build cache knows the project's packages the second time.
type Stage struct {
	*Workspace

	// project is the user's folder, with links resolved.
	project string
	// base holds the copy and all else that goes when the stage does.
	base string
	// levels counts the folders above the project that its module files reach.
	levels int
	// leftOut are the project's folders that are not copied.
	leftOut map[string]bool
	copied  map[string]fingerprint
	unlock  func()
}

// fingerprint is a file as it was read.
type fingerprint struct {
	sum  [sha256.Size]byte
	mode fs.FileMode
}

// untouched is the time on every staged file until something writes to it. It
// lies in the past, as the go command indexes only files that are not brand new.
var untouched = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// Open locks a project against other runs, and copies it. It refuses one that a
// killed run left half written.
func Open(ctx context.Context, dir string) (*Stage, error) {
	return open(ctx, dir, func(string) error {
		return report.InFile(dir).Problemf("an earlier run was killed while it wrote").
			Next("run scaffold-ssa migrate, which finishes it")
	})
}

// OpenToWrite is [Open], but finishes the write of a killed run first.
func OpenToWrite(ctx context.Context, dir string) (*Stage, error) {
	return open(ctx, dir, func(project string) error { return withWriter(project, (*writer).resume) })
}

func open(ctx context.Context, dir string, ifHalfWritten func(project string) error) (*Stage, error) {
	project, err := findProject(dir)
	if err != nil {
		return nil, err
	}
	cache, err := gotool.CacheDir()
	if err != nil {
		return nil, err
	}
	unlock, err := gotool.Lock(ctx, project)
	if err != nil {
		return nil, err
	}
	s := &Stage{
		project: project,
		base:    filepath.Join(cache, "stage", fmt.Sprintf("%.8x", sha256.Sum256([]byte(project)))),
		leftOut: largeIgnored(ctx, project),
		copied:  map[string]fingerprint{},
		unlock:  unlock,
	}
	if rel, inside := below(project, cache); inside {
		s.leftOut[rel] = true // or the copy would hold itself
	}
	if exists(filepath.Join(project, journalDir)) {
		err = ifHalfWritten(project)
	}
	if err == nil {
		err = s.copyProject(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// findProject returns the real, absolute path of the folder that the user named.
func findProject(dir string) (string, error) {
	const next = "name the folder that holds the project's go.mod"
	project, err := filepath.Abs(dir)
	if err == nil {
		project, err = filepath.EvalSymlinks(project)
	}
	if err != nil {
		return "", report.InFile(dir).Problemf("%v", errors.Unwrap(err)).Next("name the project's folder")
	}
	if !isProject(project) {
		return "", report.InFile(filepath.Join(dir, "go.mod")).Problemf("no Go module here").Next(next)
	}
	return project, nil
}

// scratch names a path outside the copy that goes when the stage does.
func (s *Stage) scratch(name string) string { return filepath.Join(s.base, name) }

// Close removes the copy and releases the project.
func (s *Stage) Close() {
	_ = os.RemoveAll(s.base)
	s.unlock()
}

func (s *Stage) copyProject(ctx context.Context) error {
	// What a killed run left goes first.
	if err := os.RemoveAll(s.base); err != nil {
		return err
	}
	if err := os.MkdirAll(s.scratch("tmp"), 0o700); err != nil {
		return err
	}
	files := map[string]fs.FileInfo{}
	err := walkBuildFiles(s.project, s.leftOut, func(name string, info fs.FileInfo) error {
		files[name] = info
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	s.Workspace, err = s.makeWorkspace(ctx, slices.Collect(maps.Keys(files)))
	if err != nil {
		return err
	}
	for name, info := range files {
		if err := errors.Join(ctx.Err(), s.copyFile(name, info)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stage) copyFile(name string, info fs.FileInfo) error {
	from := filepath.Join(s.project, name)
	to := s.abs(name)
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		return s.copyLink(from, to)
	}
	data, err := os.ReadFile(from)
	if errors.Is(err, fs.ErrPermission) && !affectsBuild(name) {
		return nil
	}
	if err != nil {
		return err
	}
	s.copied[name] = fingerprint{sum: sha256.Sum256(data), mode: info.Mode().Perm()}
	if err := os.WriteFile(to, data, info.Mode().Perm()|0o600); err != nil {
		return err
	}
	return os.Chtimes(to, untouched, untouched)
}

// copyLink makes a link into the project lead into the copy.
func (s *Stage) copyLink(from, to string) error {
	target, err := filepath.EvalSymlinks(from)
	if err != nil {
		return nil //nolint:nilerr // a dangling link is of no use to a build
	}
	if rel, inside := below(s.project, target); inside {
		target = s.abs(rel)
	}
	return os.Symlink(target, to)
}
