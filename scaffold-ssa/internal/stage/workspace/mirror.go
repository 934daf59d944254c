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

// mirror gives every path of the user's a place in a private folder. Its links lead from place to
// place, so whoever writes through one, the go command or a generator, writes to a copy.
type mirror struct {
	// top is the highest folder that relative paths reach, and near its place.
	top, near string
	// far stands for the root of the disk, for what only links lead to.
	far string
}

func newMirror(inv *inventory, near string) mirror {
	top := inv.home
	for range inv.levels {
		top = filepath.Dir(top)
	}
	return mirror{top: top, near: near, far: near + "-linked"}
}

func (m mirror) place(name string) string {
	if rel, isNear := below(m.top, name); isNear {
		return filepath.Join(m.near, rel)
	}
	return filepath.Join(m.far, name)
}

// staged is a file or a link that a mirror was given.
type staged struct {
	entry
	fingerprint
	// source is the user's own.
	source string
	// made is the copy as it was made.
	made fs.FileInfo
}

// fingerprint is a file as it was read.
type fingerprint struct {
	sum  [sha256.Size]byte
	mode fs.FileMode
}

// untouched is about the time on a staged file until something writes to it. It
// lies in the past, as the go command indexes only files that are not brand new.
var untouched = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// fill makes the entries of an inventory, and returns the files and links by their places.
func (m mirror) fill(ctx context.Context, inv *inventory) (map[string]staged, error) {
	all := map[string]staged{}
	for _, source := range slices.Sorted(maps.Keys(inv.entries)) {
		to := m.place(source)
		s := staged{entry: inv.entries[source], source: source}
		err := errors.Join(ctx.Err(), os.MkdirAll(filepath.Dir(to), 0o755))
		if err != nil {
			return nil, err
		}
		switch s.kind {
		case folder:
			err = os.MkdirAll(to, 0o755)
		case link:
			err = os.Symlink(m.place(s.target), to)
		case emptyFile:
			err = writeUntouched(to, nil, 0o600)
		case copiedFile:
			s.fingerprint, err = copyFile(source, to)
		}
		if errors.Is(err, fs.ErrPermission) && !affectsBuild(source) {
			continue
		}
		if err == nil && s.kind != folder {
			s.made, err = os.Lstat(to)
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
	return read, writeUntouched(to, data, read.mode|0o600)
}

func readWithFingerprint(name string) ([]byte, fingerprint, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, fingerprint{}, err
	}
	data, err := os.ReadFile(name)
	return data, fingerprint{sum: sha256.Sum256(data), mode: info.Mode().Perm()}, err
}

func writeUntouched(name string, data []byte, mode fs.FileMode) error {
	if err := os.WriteFile(name, data, mode); err != nil {
		return err
	}
	// That index knows a file by its path, size and time, so another content needs another time.
	modified := untouched.Add(-time.Duration(crc32.ChecksumIEEE(data)) * time.Second / 8)
	return os.Chtimes(name, modified, modified)
}

// isUntouched reports whether nothing has written to a copy, or put another file in its place.
func (s staged) isUntouched(now fs.FileInfo) bool {
	return s.made != nil && os.SameFile(s.made, now) && s.made.ModTime().Equal(now.ModTime())
}
