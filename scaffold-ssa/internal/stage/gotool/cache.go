package gotool

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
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

// builder writes a program to the path that it is given.
type builder func(program string) error

// cached returns the path of a program in a folder of the cache, and builds it unless an earlier run has.
func cached(ctx context.Context, dir, name string, build builder) (string, error) {
	binary := filepath.Join(dir, name)
	if found, err := verify(binary); found {
		return binary, err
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
	if found, err := verify(binary); found {
		return binary, err
	}
	return binary, buildAside(binary, build)
}

// sumSuffix names the file beside a program that holds its checksum.
const sumSuffix = ".sha256"

// verify holds an installed program to its checksum, as the crash of a damaged one would look like the project's fault.
func verify(binary string) (found bool, err error) {
	want, sumErr := os.ReadFile(binary + sumSuffix)
	got, err := checksum(binary)
	if sumErr != nil || err != nil {
		return false, nil //nolint:nilerr // it is then built anew
	}
	if !bytes.Equal(got, want) {
		const next = "delete the folder %s, and run again"
		return true, fmt.Errorf("%s: the program in the cache is damaged\n  "+next, binary, filepath.Dir(binary))
	}
	return true, nil
}

func checksum(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Appendf(nil, "%x\n", hash.Sum(nil)), err
}

// buildAside builds in a folder beside the binary and then renames, so that a
// kill never leaves half a program under the right name.
func buildAside(binary string, build builder) error {
	aside := filepath.Join(filepath.Dir(binary), "building")
	// The go command would take a killed run's half of a program for up to date.
	if err := os.RemoveAll(aside); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(aside) }()
	if err := os.Mkdir(aside, 0o700); err != nil {
		return err
	}
	built := filepath.Join(aside, filepath.Base(binary))
	if err := build(built); err != nil {
		return err
	}
	sum, err := checksum(built)
	if err != nil {
		return err
	}
	if err := os.WriteFile(built+sumSuffix, sum, 0o600); err != nil {
		return err
	}
	// The checksum comes last, since a program without one is built again.
	if err := os.Rename(built, binary); err != nil {
		return err
	}
	return os.Rename(built+sumSuffix, binary+sumSuffix)
}
