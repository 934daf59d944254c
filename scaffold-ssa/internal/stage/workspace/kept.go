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

// keptDir is the folder of the cache that has one result for each project, until that has been unused for five days.
const keptDir = "results"

// Key stands for all the inputs of a result.
type Key [sha256.Size]byte

// Keep stores a result for a later run on this project, in the place of the last one. A result quotes
// the user's source, of which no readable copy may outlive a run. So it is encrypted with its key, which
// is not stored: only who has the same inputs can open it, and a damaged one does not open.
func (s *Stage) Keep(key Key, result []byte) error {
	if len(s.readLater) > 0 {
		return errors.New("the run has read files whose content the key does not cover")
	}
	store, sealer, err := s.openKept(key)
	if err != nil {
		return err
	}
	return errors.Join(store.PutBytes(s.keptID(), sealer.Seal(nil, nil, result, nil)), store.Trim())
}

// Kept returns the result that was stored under this very key, or an error.
func (s *Stage) Kept(key Key) ([]byte, error) {
	store, sealer, err := s.openKept(key)
	if err != nil {
		return nil, err
	}
	sealed, _, err := store.GetBytes(s.keptID())
	if err != nil {
		return nil, err
	}
	return sealer.Open(nil, nil, sealed, nil)
}

func (s *Stage) keptID() cache.ActionID { return sha256.Sum256([]byte(s.project)) }

func (s *Stage) openKept(key Key) (*cache.Cache, cipher.AEAD, error) {
	dir := filepath.Join(s.cache, keptDir)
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
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	return store, sealer, err
}
