package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// mirror maps each of the user's paths to a path in a private folder. Symlinks in a mirror point at other paths in the
// mirror, so a go command or a generator that writes through one changes only a copy.
type mirror struct {
	// top is the highest of the user's folders that relative paths reach, and topCopy is its copy. Relative paths, such
	// as ../lib in a replace directive, therefore work unchanged.
	top, topCopy string
	// linkedCopy stands for "/". It holds the files outside top, which only symlinks lead to.
	linkedCopy string
}

func newMirror(inv *inventory, topCopy string) mirror {
	top := inv.root
	for range inv.levelsAbove {
		top = filepath.Dir(top)
	}
	return mirror{top: top, topCopy: topCopy, linkedCopy: topCopy + "-linked"}
}

// copyOf returns the path in the mirror for one of the user's absolute paths.
func (m mirror) copyOf(name string) string {
	if rel, isBelowTop := below(m.top, name); isBelowTop {
		return filepath.Join(m.topCopy, rel)
	}
	return filepath.Join(m.linkedCopy, name)
}

// staged records a file or symlink that was created in a mirror.
type staged struct {
	entry
	fingerprint
	// source is the path of the user's original.
	source string
	// copyInfo describes the copy just after it was created.
	copyInfo fs.FileInfo
}

// fingerprint is the checksum and mode that a file had when it was read.
type fingerprint struct {
	sum  [sha256.Size]byte
	mode fs.FileMode
}

// backdateTo is the latest mtime that a copied file gets. It is in the past because the go command's package index
// leaves out recently modified files. It also makes any later write visible in the mtime.
var backdateTo = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// fill creates the entries of an inventory in the mirror. It returns the files and symlinks by their paths there.
func (m mirror) fill(ctx context.Context, inv *inventory) (map[string]staged, error) {
	all := map[string]staged{}
	for _, source := range slices.Sorted(maps.Keys(inv.entries)) {
		to := m.copyOf(source)
		s := staged{entry: inv.entries[source], source: source}
		err := errors.Join(ctx.Err(), os.MkdirAll(filepath.Dir(to), 0o755))
		if err != nil {
			return nil, err
		}
		switch s.kind {
		case folder:
			err = os.MkdirAll(to, 0o755)
		case link:
			err = os.Symlink(m.copyOf(s.target), to)
		case emptyFile:
			err = writeBackdated(to, nil, 0o600)
		case copiedFile:
			s.fingerprint, err = copyFile(source, to)
		}
		if errors.Is(err, fs.ErrPermission) && !affectsBuild(source) {
			continue
		}
		if err == nil && s.kind != folder {
			s.copyInfo, err = os.Lstat(to)
			all[to] = s
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func copyFile(from, to string) (fingerprint, error) {
	data, read, err := readWithFingerprint(from)
	if err != nil {
		return fingerprint{}, err
	}
	return read, writeBackdated(to, data, read.mode|0o600)
}

func readWithFingerprint(name string) ([]byte, fingerprint, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, fingerprint{}, err
	}
	data, err := os.ReadFile(name)
	return data, fingerprint{sum: sha256.Sum256(data), mode: info.Mode().Perm()}, err
}

func writeBackdated(name string, data []byte, mode fs.FileMode) error {
	if err := os.WriteFile(name, data, mode); err != nil {
		return err
	}
	// The go command's package index identifies a file by path, size and mtime. Derive the mtime from the content, or
	// an edit that keeps the size would go unnoticed in the next run.
	modified := backdateTo.Add(-time.Duration(crc32.ChecksumIEEE(data)) * time.Second / 8)
	return os.Chtimes(name, modified, modified)
}

// isUntouched reports whether the copy has been neither written to nor replaced.
func (s staged) isUntouched(now fs.FileInfo) bool {
	return s.copyInfo != nil && os.SameFile(s.copyInfo, now) && s.copyInfo.ModTime().Equal(now.ModTime())
}
