package outline

import (
	"crypto/sha256"
	"os"

	"github.com/rogpeppe/go-internal/cache"
)

// edition is part of every key. Change it whenever [of] would write another outline.
const edition = "outline 3"

func openStore(dir string) (*cache.Cache, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return cache.Open(dir)
}

// stored returns the path of a file's outline, or "" if it has none.
// The key is the file's content, so none is ever stale.
func stored(store *cache.Cache, name string) (string, error) {
	source, err := os.ReadFile(name)
	if err != nil {
		return "", err
	}
	key := cache.Subkey(sha256.Sum256(source), edition)
	path, entry, err := store.GetFile(key)
	if err != nil {
		if err := put(store, key, source); err != nil {
			return "", err
		}
		path, entry, err = store.GetFile(key)
	}
	if err != nil || entry.Size == 0 {
		return "", err
	}
	return path, nil
}

func put(store *cache.Cache, key cache.ActionID, source []byte) error {
	short, err := of(source)
	if err != nil {
		return err
	}
	return store.PutBytes(key, short)
}
