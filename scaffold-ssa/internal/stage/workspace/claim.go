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
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// The folders of the cache that hold stages.
const (
	// A run holds a lock on its own folder in stagesDir, so one without a lock is abandoned.
	stagesDir = "stages"
	// Older releases stage in unlockedStagesDir, where only a folder's age shows that.
	unlockedStagesDir = "stage"
	longestRun        = 24 * time.Hour
)

// claim makes the empty folder for a project's stage, and clears those that killed runs have left.
func claim(ctx context.Context, cache, project string) (base string, release func(), err error) {
	stages := filepath.Join(cache, stagesDir)
	if err := os.MkdirAll(stages, 0o700); err != nil {
		return "", nil, err
	}
	// Without this, another run could clear the folder before it is locked.
	unlockAll, err := gotool.Lock(ctx, stages)
	if err != nil {
		return "", nil, err
	}
	defer unlockAll()

	base = filepath.Join(stages, fmt.Sprintf("%.8x", sha256.Sum256([]byte(project))))
	// A rename succeeds even while the last children of a killed run write.
	if unlock, err := gotool.Lock(ctx, base); err == nil {
		err = os.Rename(base, base+"-"+rand.Text())
		unlock()
		// It is gone if its holder has finished meanwhile.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", nil, err
		}
	}
	clearAbandoned(cache)
	if err := os.MkdirAll(base, 0o700); err != nil {
		return "", nil, err
	}
	unlock, err := gotool.Lock(ctx, base)
	if err != nil {
		_ = os.Remove(base)
		return "", nil, err
	}
	return base, func() {
		discard(base)
		unlock()
	}, nil
}

func clearAbandoned(cache string) {
	entries, _ := os.ReadDir(filepath.Join(cache, stagesDir)) // the next run tries again
	for _, entry := range entries {
		dir := filepath.Join(cache, stagesDir, entry.Name())
		if unlock, ok := gotool.TryLock(dir); ok {
			discard(dir)
			unlock()
		}
	}
	entries, _ = os.ReadDir(filepath.Join(cache, unlockedStagesDir))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > longestRun {
			discard(filepath.Join(cache, unlockedStagesDir, entry.Name()))
		}
	}
}

// discard removes a folder as far as it can. What is left, a later run clears.
func discard(dir string) {
	// A child that is being killed may still add a file.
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
