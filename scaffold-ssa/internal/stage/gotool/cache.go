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

// CacheDir returns the folder for installed tools, staged projects and stored results, and creates it if need be. The
// path is absolute and has no symlinks.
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

// buildFunc builds a program with a toolchain, and writes it to the given path.
type buildFunc func(t toolchain, program string) error

// cachedProgram returns the path of a program in the cache. It calls build unless an earlier run has built this version
// with the toolchain that r.Dir selects.
func (r Runner) cachedProgram(ctx context.Context, name, version string, build buildFunc) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	t, err := r.toolchain(ctx)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "tools", t.Version, t.HostArch, name+"-"+version)
	binary := filepath.Join(dir, name)
	if found, err := verifyChecksum(binary); found {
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
	if found, err := verifyChecksum(binary); found {
		return binary, err
	}
	return binary, buildAtomically(binary, t, build)
}

// sumSuffix is added to a program's path to name the file that holds its checksum.
const sumSuffix = ".sha256"

// verifyChecksum reports whether a program is in the cache, and returns an error if it does not match its checksum.
// Without this check, the crash of a damaged program would be blamed on the project.
func verifyChecksum(binary string) (found bool, err error) {
	want, sumErr := os.ReadFile(binary + sumSuffix)
	got, err := checksum(binary)
	if sumErr != nil || err != nil {
		return false, nil //nolint:nilerr // the caller builds it again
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

// buildAtomically builds in a temporary folder and renames the result to binary, so that a killed run never leaves a
// partial program under the final name.
func buildAtomically(binary string, t toolchain, build buildFunc) error {
	buildDir := filepath.Join(filepath.Dir(binary), "building")
	// A killed run may have left a partial program here, which the go command would consider up to date.
	if err := os.RemoveAll(buildDir); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(buildDir) }()
	if err := os.Mkdir(buildDir, 0o700); err != nil {
		return err
	}
	built := filepath.Join(buildDir, filepath.Base(binary))
	if err := build(t, built); err != nil {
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
