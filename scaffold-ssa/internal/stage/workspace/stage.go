package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// Stage is a private copy of the user's project. It remembers what it copied, so it can tell what has changed and write
// that back. A project's stage has the same path in every run, so later runs hit Go's build cache.
type Stage struct {
	*Workspace

	// project is the user's folder, with symlinks resolved.
	project string
	cache   string
	// base is the folder that Close removes. It holds the copy and all temporary files.
	base      string
	env       goEnv
	inventory *inventory
	mirror    mirror
	// staged holds the files and symlinks that were copied, by their absolute paths in the mirror.
	staged map[string]staged
	// readUnstaged holds the project's files that were not copied but were read later; see [Stage.readIfUnstaged].
	readUnstaged map[string]fingerprint
	close        func()
}

// Open locks a project against other runs, and copies it. It fails if a killed run left the project half written.
func Open(ctx context.Context, dir string) (*Stage, error) {
	return open(ctx, dir, func(string) error {
		return report.InFile(dir).Problemf("an earlier run was killed while it wrote").
			Next("run scaffold-ssa migrate, which finishes it")
	})
}

// OpenToWrite is like [Open], but first finishes the write of a killed run, if there is one.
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
	base, release, err := claimStageDir(ctx, cache, project)
	if err != nil {
		unlock()
		return nil, err
	}
	s := &Stage{project: project, cache: cache, base: base, readUnstaged: map[string]fingerprint{}}
	s.close = sync.OnceFunc(func() {
		release()
		unlock()
	})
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
	project, err := filepath.Abs(dir)
	if err == nil {
		project, err = filepath.EvalSymlinks(project)
	}
	if err != nil {
		return "", report.InFile(dir).Problemf("%v", errors.Unwrap(err)).Next("name the project's folder")
	}
	if !isProject(project) {
		const next = "name the folder that holds the project's go.mod"
		return "", report.InFile(filepath.Join(dir, "go.mod")).Problemf("no Go module here").Next(next)
	}
	return project, nil
}

// Original returns the user's own folder. Use it only to read files that the user names, which the copy may lack.
func (s *Stage) Original() *Workspace { return InPlace(s.project) }

// RelativeToProject makes a path from the command line relative to the project, or absolute if it is outside the
// project.
func (s *Stage) RelativeToProject(name string) string {
	absolute, _ := filepath.Abs(name) // an error shows up when the file is read
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		absolute = resolved
	}
	if rel, isInside := below(s.project, absolute); isInside {
		return rel
	}
	return absolute
}

// scratch returns a temporary path outside the copy. It is removed when the stage is closed.
func (s *Stage) scratch(name string) string { return filepath.Join(s.base, name) }

// Close removes the copy and releases the project.
func (s *Stage) Close() { s.close() }

func (s *Stage) copyProject(ctx context.Context) (err error) {
	s.env, err = readGoEnv(ctx, s.project)
	if err != nil {
		return err
	}
	s.inventory = newInventory(s.project, s.cache)
	if err := s.inventory.addProject(ctx, s.scratch("git")); err != nil {
		return err
	}
	if err := s.addGoWorkAbove(s.inventory); err != nil {
		return err
	}
	s.mirror = newMirror(s.inventory, s.scratch("src"))
	dir := s.mirror.copyOf(s.project)
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.MkdirAll(s.scratch("tmp"), 0o700)); err != nil {
		return err
	}
	s.staged, err = s.mirror.fill(ctx, s.inventory)
	if err != nil {
		return err
	}
	s.Workspace, err = s.env.workspace(s.mirror, dir, s.scratch("tmp"))
	return err
}

// addGoWorkAbove adds the go.work in use if it is outside the inventory's root.
func (s *Stage) addGoWorkAbove(inv *inventory) error {
	name, inside := below(inv.root, s.env.GOWORK)
	if s.env.GOWORK == "" || inside {
		return nil
	}
	return inv.addGoWork(name)
}
