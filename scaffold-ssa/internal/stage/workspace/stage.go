package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// Stage is the workspace that is a copy of the user's project. It remembers what
// it copied, so it can say what has changed and write that back. Its path is the
// same in every run, so that Go's build cache knows the project's packages the second time.
type Stage struct {
	*Workspace

	// project is the user's folder, with links resolved.
	project string
	cache   string
	// base holds the copy and all else that goes when the stage does.
	base      string
	env       goEnv
	inventory *inventory
	mirror    mirror
	// staged has the files and links of the mirror, by their places.
	staged map[string]staged
	// readLater has the project's files that were not copied, and that the run has made too.
	readLater map[string]fingerprint
	close     func()
}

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
	base, release, err := claim(ctx, cache, project)
	if err != nil {
		unlock()
		return nil, err
	}
	s := &Stage{project: project, cache: cache, base: base, readLater: map[string]fingerprint{}}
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

// Original is the user's own folder. It is for reading a file that the user names, and that a copy may lack.
func (s *Stage) Original() *Workspace { return InPlace(s.project) }

// InProject makes a path from the command line relative to the project, or else absolute.
func (s *Stage) InProject(name string) string {
	absolute, _ := filepath.Abs(name) // whoever reads it says that it is missing
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		absolute = resolved
	}
	if rel, isInside := below(s.project, absolute); isInside {
		return rel
	}
	return absolute
}

// scratch names a path outside the copy that goes when the stage does.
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
	return s.fill(ctx)
}

// Twin is a further copy of the project, for work that runs side by side. It goes when s does.
func (s *Stage) Twin(ctx context.Context, number int) (*Stage, error) {
	twin := &Stage{
		project:   s.project,
		cache:     s.cache,
		base:      s.scratch("twin-" + strconv.Itoa(number)),
		env:       s.env,
		inventory: s.inventory,
		readLater: map[string]fingerprint{},
		close:     func() {},
	}
	if err := twin.fill(ctx); err != nil {
		return nil, err
	}
	for _, copied := range twin.staged {
		if copied.fingerprint != s.staged[s.mirror.place(copied.source)].fingerprint {
			return nil, s.changedDuringRun(copied.source)
		}
	}
	return twin, nil
}

// fill copies what the inventory lists.
func (s *Stage) fill(ctx context.Context) (err error) {
	s.mirror = newMirror(s.inventory, s.scratch("src"))
	dir := s.mirror.place(s.project)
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

// addGoWorkAbove adds the go.work in force, unless the inventory's home holds it.
func (s *Stage) addGoWorkAbove(inv *inventory) error {
	name, inside := below(inv.home, s.env.goWork)
	if s.env.goWork == "" || inside {
		return nil
	}
	return inv.addGoWork(name)
}
