package outline

import (
	"crypto/sha256"
	"os"
	"runtime"
	"slices"

	"github.com/rogpeppe/go-internal/cache"
	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/packages"
)

// edition is part of every key. Change it whenever [of] would write another outline.
const edition = "outline 1"

// useOutlines points packages at the outlines of their files, which are kept in dir.
func useOutlines(dir string, list []*packages.Package) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	store, err := cache.Open(dir)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, pkg := range list {
		// GoFiles, which says where the package is, can be the same slice.
		pkg.CompiledGoFiles = slices.Clone(pkg.CompiledGoFiles)
		for i, name := range pkg.CompiledGoFiles {
			group.Go(func() (err error) {
				pkg.CompiledGoFiles[i], err = stored(store, name)
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return store.Trim()
}

// stored returns the path of a file's outline. The key is the file's content, so none is ever stale.
func stored(store *cache.Cache, name string) (string, error) {
	source, err := os.ReadFile(name)
	if err != nil {
		return "", err
	}
	key := cache.Subkey(sha256.Sum256(source), edition)
	if path, _, err := store.GetFile(key); err == nil {
		return path, nil
	}
	short, err := of(source)
	if err != nil {
		return "", err
	}
	if err := store.PutBytes(key, short); err != nil {
		return "", err
	}
	path, _, err := store.GetFile(key)
	return path, err
}
