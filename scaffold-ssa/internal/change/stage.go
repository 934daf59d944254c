package change

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// Stage is a private copy of a project. Its path is the same in every run, so
// that Go's build cache knows the project's packages the second time.
type Stage struct {
	// Runner runs programs at the top of the copy.
	gotool.Runner
	// Source is the user's project, with links resolved.
	Source string

	base   string
	skip   map[string]bool
	files  map[string]snapshot
	unlock func()
}

// snapshot is a file as it was read.
type snapshot struct {
	sum  [sha256.Size]byte
	mode fs.FileMode
}

// untouched is the time on every staged file until something writes to it. It
// lies in the past, as the go command indexes only files that are not brand new.
var untouched = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// Open locks a project against other runs and copies it.
func Open(ctx context.Context, dir string) (_ *Stage, err error) {
	source, err := filepath.Abs(dir)
	if err == nil {
		source, err = filepath.EvalSymlinks(source)
	}
	if err != nil {
		return nil, report.Position{File: dir}.Errorf("name the project's folder", "%v", errors.Unwrap(err))
	}
	if !exists(filepath.Join(source, "go.mod")) && !exists(filepath.Join(source, "go.work")) {
		return nil, report.Position{File: filepath.Join(dir, "go.mod")}.Errorf("name the folder that holds the project's go.mod", "no Go module here")
	}
	cache, err := gotool.CacheDir()
	if err != nil {
		return nil, err
	}
	unlock, err := gotool.Lock(ctx, source)
	if err != nil {
		return nil, err
	}
	s := &Stage{Source: source, unlock: unlock, skip: largeIgnored(ctx, source), files: map[string]snapshot{}}
	s.base = filepath.Join(cache, "stage", fmt.Sprintf("%.8x", sha256.Sum256([]byte(source))))
	if rel, err := filepath.Rel(source, cache); err == nil && filepath.IsLocal(rel) {
		s.skip[filepath.ToSlash(rel)] = true
	}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	// What a killed run left goes first.
	if err := errors.Join(os.RemoveAll(s.base), os.MkdirAll(s.Scratch("tmp"), 0o700)); err != nil {
		return nil, err
	}
	return s, s.copyIn(ctx)
}

// Scratch names a path outside the copy that goes when the stage does.
func (s *Stage) Scratch(name string) string { return filepath.Join(s.base, name) }

// Close removes the copy and releases the project.
func (s *Stage) Close() {
	_ = os.RemoveAll(s.base)
	s.unlock()
}

func (s *Stage) copyIn(ctx context.Context) error {
	contents := map[string]fs.FileInfo{}
	if err := scan(s.Source, s.skip, func(rel string, info fs.FileInfo) error {
		contents[rel] = info
		return ctx.Err()
	}); err != nil {
		return err
	}
	if err := s.place(ctx, slices.Collect(maps.Keys(contents))); err != nil {
		return err
	}
	for rel, info := range contents {
		if err := errors.Join(ctx.Err(), s.copyFile(rel, info)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stage) copyFile(rel string, info fs.FileInfo) error {
	from, to := filepath.Join(s.Source, rel), filepath.Join(s.Dir, rel)
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := filepath.EvalSymlinks(from)
		if err != nil {
			return nil //nolint:nilerr // a dangling link is of no use to a build
		}
		if inside, err := filepath.Rel(s.Source, target); err == nil && filepath.IsLocal(inside) {
			target = filepath.Join(s.Dir, inside)
		}
		return os.Symlink(target, to)
	}
	data, err := os.ReadFile(from)
	if errors.Is(err, fs.ErrPermission) && !affectsBuild(rel) {
		return nil
	} else if err != nil {
		return err
	}
	s.files[rel] = snapshot{sum: sha256.Sum256(data), mode: info.Mode().Perm()}
	return errors.Join(os.WriteFile(to, data, info.Mode().Perm()|0o600), os.Chtimes(to, untouched, untouched))
}

// Files lists the regular files that were copied, in order.
func (s *Stage) Files() []string { return slices.Sorted(maps.Keys(s.files)) }

// Resolve returns the real path of rel inside the project, and refuses one that
// a link leads out of it. Whatever writes to the stage asks here first.
func (s *Stage) Resolve(rel string) (string, error) {
	known, rest := filepath.Join(s.Dir, rel), ""
	for !exists(known) {
		known, rest = filepath.Dir(known), filepath.Join(filepath.Base(known), rest)
	}
	resolved, err := filepath.EvalSymlinks(known)
	if err == nil {
		resolved, err = filepath.Rel(s.Dir, filepath.Join(resolved, rest))
	}
	if err != nil || !filepath.IsLocal(resolved) {
		return "", report.Position{File: rel}.Errorf("replace the link with a copy", "it must be written, but a link leads it out of the project")
	}
	return filepath.ToSlash(resolved), nil
}

// Apply makes edits to the copy.
func (s *Stage) Apply(edits []Edit) error {
	byFile := map[string][]Edit{}
	for _, e := range edits {
		rel, err := s.Resolve(e.Path)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(byFile[rel], func(o Edit) bool { return o.Path != e.Path }) {
			byFile[rel] = append(byFile[rel], e) // a file with two names is edited under one
		}
	}
	for rel, edits := range byFile {
		data, err := readIfAny(filepath.Join(s.Dir, rel))
		if err == nil {
			data, err = Splice(data, edits)
		}
		if err == nil {
			err = s.put(rel, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Stage) put(rel string, data []byte) error {
	name := filepath.Join(s.Dir, rel)
	if data == nil {
		return os.Remove(name)
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o644)
}

// Put sets files of the copy to their new content.
func (s *Stage) Put(files []File) error {
	for _, f := range files {
		if err := s.put(f.Path, f.New); err != nil {
			return err
		}
	}
	return nil
}

// Revert sets files of the copy to their old content.
func (s *Stage) Revert(files []File) error {
	for _, f := range files {
		if err := s.put(f.Path, f.Old); err != nil {
			return err
		}
	}
	return nil
}

// Changes compares the copy with the project as it was read.
func (s *Stage) Changes() ([]File, error) {
	var files []File
	gone := maps.Clone(s.files)
	compare := func(rel string) (err error) {
		f := File{Path: rel, Mode: 0o644}
		if f.New, err = readIfAny(filepath.Join(s.Dir, rel)); err != nil {
			return err
		}
		if was, ok := s.files[rel]; ok {
			if f.Old, err = s.original(rel); err != nil {
				return err
			}
			// Generators write LF, and a checkout with CRLF keeps what it has.
			if f.Mode = was.mode; f.New != nil && UsesCRLF(f.Old) && !bytes.Contains(f.New, []byte("\r\n")) {
				f.New = []byte(ToCRLF(string(f.New)))
			}
		}
		if f.Old == nil || f.New == nil || !bytes.Equal(f.Old, f.New) {
			files = append(files, f)
		}
		return nil
	}
	err := scan(s.Dir, nil, func(rel string, info fs.FileInfo) error {
		delete(gone, rel)
		if !info.Mode().IsRegular() || info.ModTime().Equal(untouched) || path.Base(rel) == "go.work.sum" {
			return nil
		}
		return compare(rel)
	})
	for rel := range gone {
		err = errors.Join(err, compare(rel))
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files, err
}

// original reads a file of the project, which must be as it was when it was staged.
func (s *Stage) original(rel string) ([]byte, error) {
	data, err := readIfAny(filepath.Join(s.Source, rel))
	if err != nil {
		return nil, err
	}
	if was, ok := s.files[rel]; ok != (data != nil) || ok && was.sum != sha256.Sum256(data) {
		return nil, report.Position{File: rel}.Errorf("nothing was written; run again", "it changed during the run")
	}
	return data, nil
}

// readIfAny returns nil for a file that does not exist, and never for one that does.
func readIfAny(name string) ([]byte, error) {
	data, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
