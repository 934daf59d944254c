package workspace

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/cache"
)

// resultsDir is the folder of the cache that holds one result for each project. A result is deleted after five days
// without use.
const resultsDir = "results"

// Key is a digest of all the inputs of a result.
type Key [sha256.Size]byte

// StoreResult stores a result for a later run on this project, replacing the previous one.
//
// A result quotes the user's source, and no readable copy of that may outlive a run. So the result is encrypted with
// key, which is not stored. Only a run with the same inputs can decrypt it, and damage is detected.
func (s *Stage) StoreResult(key Key, result []byte) error {
	if len(s.readUnstaged) > 0 {
		return errors.New("the run has read files whose content the key does not cover")
	}
	store, aead, err := s.openResults(key)
	if err != nil {
		return err
	}
	return errors.Join(store.PutBytes(s.resultID(), aead.Seal(nil, nil, result, nil)), store.Trim())
}

// LoadResult returns the result that [Stage.StoreResult] stored. It fails if there is none, or if it was stored under
// another key.
func (s *Stage) LoadResult(key Key) ([]byte, error) {
	store, aead, err := s.openResults(key)
	if err != nil {
		return nil, err
	}
	sealed, _, err := store.GetBytes(s.resultID())
	if err != nil {
		return nil, err
	}
	return aead.Open(nil, nil, sealed, nil)
}

func (s *Stage) resultID() cache.ActionID { return sha256.Sum256([]byte(s.project)) }

func (s *Stage) openResults(key Key) (*cache.Cache, cipher.AEAD, error) {
	dir := filepath.Join(s.cache, resultsDir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, nil, err
	}
	store, err := cache.Open(dir)
	if err != nil {
		return nil, nil, err
	}
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	return store, aead, err
}
