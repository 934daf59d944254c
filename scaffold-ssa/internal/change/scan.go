package change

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

// ScratchDir names folders of the stage that are never part of the change.
// The underscore hides them from ./... patterns.
const ScratchDir = "_scaffold-ssa"

// scan visits the files and links of a tree that a build may need.
func scan(root string, skip map[string]bool, visit func(rel string, info fs.FileInfo) error) error {
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		rel, _ := filepath.Rel(root, name)
		rel = filepath.ToSlash(rel)
		if err != nil {
			if rel != "." && (errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)) {
				return nil // a build could not read it either
			}
			return err
		}
		if entry.IsDir() {
			base := entry.Name()
			if rel != "." && (skip[rel] || base == ScratchDir || base == "node_modules" || strings.HasPrefix(base, ".") || isToolDir(name)) {
				return filepath.SkipDir
			}
			return nil
		}
		if entry.Name() == ".git" || entry.Type()&^fs.ModeSymlink != 0 {
			return nil
		}
		info, err := entry.Info()
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case info.Size() <= maxFileSize:
			return visit(rel, info)
		case path.Ext(rel) == ".go":
			return report.Position{File: rel}.Errorf("split the file", "it is larger than the limit of %d MiB", maxFileSize>>20)
		}
		return nil
	})
}

// isToolDir tells a folder of installed programs from Go source that is named bin.
func isToolDir(dir string) (tools bool) {
	if filepath.Base(dir) != "bin" {
		return false
	}
	tools = true
	_ = filepath.WalkDir(dir, func(name string, _ fs.DirEntry, _ error) error {
		if filepath.Ext(name) == ".go" {
			tools = false
			return filepath.SkipAll
		}
		return nil
	})
	return tools
}

// largeIgnored lists the large folders that git ignores. Outside a repository there are none.
func largeIgnored(ctx context.Context, root string) map[string]bool {
	out, _ := gotool.Runner{Dir: root}.Run(ctx, "git", "-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	large := map[string]bool{}
	for name := range strings.SplitSeq(string(out), "\x00") {
		dir, isDir := strings.CutSuffix(name, "/")
		if !isDir || dir == "." || path.Base(dir) == "vendor" {
			continue
		}
		var size int64
		_ = filepath.WalkDir(filepath.Join(root, dir), func(_ string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil //nolint:nilerr // what cannot be read is not staged, so it has no weight
			}
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
			if size > maxIgnoredSize {
				large[dir] = true
				return filepath.SkipAll
			}
			return nil
		})
	}
	return large
}

// affectsBuild reports whether an edit to the file voids what a run has proven.
func affectsBuild(rel string) bool {
	base := path.Base(rel)
	return path.Ext(base) == ".go" || strings.HasPrefix(base, "go.") || strings.EqualFold(base, "Makefile")
}
