package workspace

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// walkedFile is a file or symlink that [walk] found.
type walkedFile struct {
	path string
	info fs.FileInfo
}

func (f walkedFile) isLink() bool { return f.info.Mode()&fs.ModeSymlink != 0 }

// errTooMany is returned by a walk that reaches its limit.
var errTooMany = errors.New("too many files")

// noLimit lets a walk visit any number of entries.
const noLimit = -1

// walk lists the files and symlinks below root, leaving out the folders for which skip returns true. It does not follow
// symlinks, and gives up after limit entries.
func walk(root string, limit int, skip func(dir string) bool) ([]walkedFile, error) {
	var all []walkedFile
	seen := 0
	err := filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		seen++
		switch {
		case errors.Is(err, fs.ErrPermission), errors.Is(err, fs.ErrNotExist):
			return nil // a build could not read it either
		case err != nil:
			return err
		case seen == limit:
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
		all = append(all, walkedFile{path: name, info: info})
		return err
	})
	return all, err
}

// isIrrelevantDir reports whether dir, a folder below root, is one that Go builds do not read, such as .git, bin or
// node_modules. A file in it is still copied if a [reference] names it.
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

// isVendored reports whether name, a path below root, is in a vendor folder. root itself may be that folder.
func isVendored(root, name string) bool {
	rel, _ := below(root, filepath.Dir(name))
	return slices.Contains(strings.Split(rel, "/"), "vendor") || exists(filepath.Join(root, "modules.txt"))
}

// affectsBuild reports whether an edit to the file would invalidate the results of a run.
func affectsBuild(name string) bool {
	base := path.Base(name)
	return path.Ext(base) == ".go" || strings.HasPrefix(base, "go.") || strings.EqualFold(base, "Makefile")
}
