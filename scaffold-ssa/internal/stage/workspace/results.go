package workspace

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/cache"
)

// shellVariables are the environment variables that a shell changes between commands, and that no build reads.
var shellVariables = []string{"_", "PWD", "OLDPWD", "SHLVL", "LINES", "COLUMNS"}

// Inputs returns a digest of everything that a run in this stage can depend on, apart from its options: the copied
// files, the environment, the Go toolchain and this program. Dependencies are covered by go.sum. It reports false if
// the digest is incomplete, because the go command would read files that were not copied.
func (s *Stage) Inputs() (digest [sha256.Size]byte, isComplete bool) {
	if s.inventory.readsInPlace || slices.ContainsFunc(s.env.flags(), readsOtherFiles) {
		return digest, false
	}
	hash := sha256.New()
	s.describeFiles(hash)
	s.env.describe(hash)
	err := describeProgram(hash)
	return [sha256.Size]byte(hash.Sum(nil)), err == nil
}

// readsOtherFiles reports whether a flag from GOFLAGS makes the go command use files that the stage does not track.
func readsOtherFiles(goFlag string) bool {
	name, _, _ := strings.Cut(strings.TrimLeft(goFlag, `-"'`), "=")
	return slices.Contains([]string{"overlay", "toolexec", "vettool", "pgo", "pkgdir"}, name)
}

func (s *Stage) describeFiles(w io.Writer) {
	for _, copyPath := range slices.Sorted(maps.Keys(s.staged)) {
		f := s.staged[copyPath]
		_, _ = fmt.Fprintf(w, "%q %q %d %q %x %o\n", copyPath, f.source, f.kind, f.target, f.sum, f.mode)
	}
	// Paths that were not copied matter too, as they decide whether a change may be written.
	for _, paths := range []map[string]bool{s.inventory.seen, s.inventory.excluded} {
		_, _ = fmt.Fprintf(w, "%q\n", slices.Sorted(maps.Keys(paths)))
	}
}

func (env goEnv) describe(w io.Writer) {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(shellVariables, name)
	})
	slices.Sort(variables)
	settings, _ := os.ReadFile(env.GOENV) // most users have none
	_, _ = fmt.Fprintf(w, "%q %q %q %q %q\n", variables, settings, env.GOVERSION, env.GOROOT, env.GOWORK)
}

// describeProgram identifies the running binary. It includes the size and mtime, as a development build has no version.
func describeProgram(w io.Writer) error {
	name, err := os.Executable()
	if err != nil {
		return err
	}
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	build, _ := debug.ReadBuildInfo()
	_, err = fmt.Fprintln(w, name, info.Size(), info.ModTime().UnixNano(), build)
	return err
}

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
