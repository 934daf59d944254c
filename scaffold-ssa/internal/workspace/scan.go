package workspace

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

const (
	// maxFileSize bounds a staged file. A larger Go file is refused; others are left out.
	maxFileSize = 32 << 20
	// maxIgnoredSize bounds a git-ignored folder. Small ones are staged, since
	// they may hold generated or embedded files that the build needs.
	maxIgnoredSize = 16 << 20
)

// walkBuildFiles visits the files and links of a tree that a build may need.
func walkBuildFiles(root string, leftOut map[string]bool, visit func(name string, info fs.FileInfo) error) error {
	return filepath.WalkDir(root, func(absolute string, entry fs.DirEntry, err error) error {
		name, _ := below(root, absolute)
		switch {
		case name == ".":
			return err
		case errors.Is(err, fs.ErrPermission), errors.Is(err, fs.ErrNotExist):
			return nil // a build could not read it either
		case err != nil:
			return err
		case entry.IsDir() && (leftOut[name] || isIrrelevantDir(absolute)):
			return filepath.SkipDir
		case entry.Name() == ".git": // a file in a submodule or a linked work tree
			return nil
		case !entry.Type().IsRegular() && entry.Type() != fs.ModeSymlink:
			return nil
		}

		info, err := entry.Info()
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case info.Size() <= maxFileSize:
			return visit(name, info)
		case path.Ext(name) == ".go":
			return report.InFile(name).Problemf("it is larger than the limit of %d MiB", maxFileSize>>20).
				Next("split the file")
		}
		return nil
	})
}

// isIrrelevantDir reports whether no Go build reads a folder.
func isIrrelevantDir(dir string) bool {
	name := filepath.Base(dir)
	if name == "bin" {
		return !hasGoFiles(dir) // installed programs, unless it is a package of that name
	}
	return name == ScratchDir || name == "node_modules" || strings.HasPrefix(name, ".")
}

// largeIgnored lists the large folders that git ignores. Outside a repository there are none.
func largeIgnored(ctx context.Context, root string) map[string]bool {
	out, _ := gotool.Runner{Dir: root}.Run(ctx, "git", "-c", "core.fsmonitor=false",
		"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	large := map[string]bool{}
	for name := range strings.SplitSeq(string(out), "\x00") {
		dir, isDir := strings.CutSuffix(name, "/")
		// The build needs a vendor folder, whatever its size.
		if isDir && dir != "." && path.Base(dir) != "vendor" && isLarge(filepath.Join(root, dir)) {
			large[dir] = true
		}
	}
	return large
}

func isLarge(dir string) bool {
	var size int64
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // what cannot be read is not staged, so it has no weight
		}
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		if size > maxIgnoredSize {
			return filepath.SkipAll
		}
		return nil
	})
	return size > maxIgnoredSize
}

// affectsBuild reports whether an edit to the file voids what a run has proven.
func affectsBuild(name string) bool {
	base := path.Base(name)
	return path.Ext(base) == ".go" || strings.HasPrefix(base, "go.") || strings.EqualFold(base, "Makefile")
}
