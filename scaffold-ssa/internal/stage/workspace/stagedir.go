package workspace

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// stagesDir is the folder of the cache that has one subfolder for each stage. A run holds a lock on its subfolder,
// so an unlocked subfolder was left by a killed run.
const stagesDir = "stages"

// claimStageDir creates and locks the empty folder for a project's stage. It also removes the stages of killed runs.
func claimStageDir(ctx context.Context, cache, project string) (base string, release func(), err error) {
	stages := filepath.Join(cache, stagesDir)
	if err := os.MkdirAll(stages, 0o700); err != nil {
		return "", nil, err
	}
	// Lock the parent, or another run could remove the new folder before this run has locked it.
	unlockAll, err := gotool.Lock(ctx, stages)
	if err != nil {
		return "", nil, err
	}
	defer unlockAll()

	base = filepath.Join(stages, fmt.Sprintf("%.8x", sha256.Sum256([]byte(project))))
	// Move a killed run's folder out of the way. Unlike removing it, that works while the run's children still write.
	if unlock, err := gotool.Lock(ctx, base); err == nil {
		err = os.Rename(base, base+"-"+rand.Text())
		unlock()
		// The folder is gone if the run that held the lock has finished in the meantime.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", nil, err
		}
	}
	clearAbandoned(stages)
	if err := os.MkdirAll(base, 0o700); err != nil {
		return "", nil, err
	}
	unlock, err := gotool.Lock(ctx, base)
	if err != nil {
		_ = os.Remove(base)
		return "", nil, err
	}
	return base, func() {
		forceRemove(base)
		unlock()
	}, nil
}

func clearAbandoned(stages string) {
	entries, _ := os.ReadDir(stages) // the next run tries again
	for _, entry := range entries {
		dir := filepath.Join(stages, entry.Name())
		if unlock, ok := gotool.TryLock(dir); ok {
			forceRemove(dir)
			unlock()
		}
	}
}

// forceRemove removes as much of a folder as it can. A later run removes the rest.
func forceRemove(dir string) {
	// A child process that is being killed may still add a file.
	const tries = 3
	for range tries {
		if os.RemoveAll(dir) == nil {
			return
		}
		// A project's Makefile may have installed read-only folders, as setup-envtest does.
		_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = os.Chmod(name, 0o700)
			}
			return nil
		})
	}
}
