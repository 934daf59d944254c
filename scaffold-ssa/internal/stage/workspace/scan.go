package workspace

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// maxFileSize bounds a staged file. A larger Go file is refused; others are left out.
const maxFileSize = 32 << 20

// found is a file or a link that a walk has met.
type found struct {
	path string
	info fs.FileInfo
}

func (f found) isLink() bool { return f.info.Mode()&fs.ModeSymlink != 0 }

// errTooMany ends a walk that has passed its limit.
var errTooMany = errors.New("too many files")

// noLimit is for a walk that must see all.
const noLimit = -1

// walk lists the files and links below a folder, without those in the folders for which skip is true.
// It follows no link, and gives up after limit entries.
func walk(root string, limit int, skip func(dir string) bool) ([]found, error) {
	var all []found
	met := 0
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		met++
		switch {
		case errors.Is(err, fs.ErrPermission), errors.Is(err, fs.ErrNotExist):
			return nil // a build could not read it either
		case err != nil:
			return err
		case met == limit:
			return errTooMany
		case entry.IsDir() && name != root && skip(name):
			return filepath.SkipDir
		case !entry.Type().IsRegular() && entry.Type() != fs.ModeSymlink:
			return nil
		}
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		all = append(all, found{path: name, info: info})
		return err
	})
	return all, err
}

// isIrrelevantDir reports whether no Go build reads a folder of a tree, unless a file names it.
func isIrrelevantDir(root, dir string) bool {
	name := filepath.Base(dir)
	switch {
	case name == ScratchDir || name == ".git":
		return true
	case isVendored(root, dir):
		return false
	case name == "bin":
		return !hasGoFiles(dir) // installed programs, unless it is a package of that name
	}
	return name == "node_modules" || isHidden(name)
}

func isHidden(name string) bool { return strings.HasPrefix(filepath.Base(name), ".") }

// isVendored reports whether a path of a tree lies in a vendor folder, which may be the tree itself.
func isVendored(root, name string) bool {
	rel, _ := below(root, filepath.Dir(name))
	return slices.Contains(strings.Split(rel, "/"), "vendor") || exists(filepath.Join(root, "modules.txt"))
}

// fitsStage reports whether a file is small enough to be staged, and refuses one that is not and must be.
func fitsStage(name string, info fs.FileInfo) (bool, error) {
	if info.Size() > maxFileSize && path.Ext(name) == ".go" {
		return false, report.InFile(name).Problemf("it is larger than the limit of %d MiB", maxFileSize>>20).
			Next("split the file")
	}
	return info.Size() <= maxFileSize, nil
}

// affectsBuild reports whether an edit to the file voids what a run has proven.
func affectsBuild(name string) bool {
	base := path.Base(name)
	return path.Ext(base) == ".go" || strings.HasPrefix(base, "go.") || strings.EqualFold(base, "Makefile")
}
