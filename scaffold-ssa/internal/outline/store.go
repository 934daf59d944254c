package outline

import (
	"crypto/sha256"
	"os"

	"github.com/rogpeppe/go-internal/cache"
)

// edition is part of every key. Change it whenever [of] would write another outline.
const edition = "outline 2"

func openStore(dir string) (*cache.Cache, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return cache.Open(dir)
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
