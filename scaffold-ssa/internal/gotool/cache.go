package gotool

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// CacheDir is where installed tools are kept and projects are staged.
func CacheDir() (string, error) {
	dir := os.Getenv("SCAFFOLD_SSA_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no cache folder: %w\n  set SCAFFOLD_SSA_CACHE", err)
		}
		dir = filepath.Join(base, "scaffold-ssa")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("no cache folder: %w\n  set SCAFFOLD_SSA_CACHE to a folder that can be written", err)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Install builds a pinned program once and returns its path.
func Install(ctx context.Context, pkg, name, version string) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	// A generator parses source with the Go that built it, so a new Go needs a new build.
	goVersion, err := Runner{Dir: cache}.Go(ctx, "env", "GOVERSION")
	if err != nil {
		return "", fmt.Errorf("%w\n  install Go and put it on the PATH", err)
	}
	dir := filepath.Join(cache, "tools", strings.TrimSpace(string(goVersion)), runtime.GOARCH, name+"-"+version)
	binary := filepath.Join(dir, name)
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}

	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	unlock, err := Lock(ctx, dir)
	if err != nil {
		return "", err
	}
	defer unlock()
	// Another run may have built it while this one waited.
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	return binary, buildAside(ctx, pkg+"@"+version, binary)
}

// buildAside builds in a folder beside the binary and then renames, so that a
// kill never leaves half a program under the right name.
func buildAside(ctx context.Context, query, binary string) error {
	dir := filepath.Dir(binary)
	aside := filepath.Join(dir, "building")
	defer func() { _ = os.RemoveAll(aside) }()
	if err := os.MkdirAll(aside, 0o700); err != nil {
		return err
	}
	// The tool runs on this machine, whatever the user has set for the project's builds.
	runner := Runner{Dir: dir}.With("GOBIN="+aside, "GOTMPDIR="+aside, "GOOS=", "GOARCH=", "GOFLAGS=", "GOWORK=off")
	if _, err := runner.Go(ctx, "install", query); err != nil {
		return fmt.Errorf("cannot install %s: %w\n  run once where the Go module proxy can be reached", query, err)
	}
	return os.Rename(filepath.Join(aside, filepath.Base(binary)), binary)
}

// Lock waits until no other run holds dir. It leaves no file, and a kill releases it.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
