package workspace

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// maxIgnoredSize bounds a git-ignored folder. Small ones are searched, since they may hold generated code.
const maxIgnoredSize = 16 << 20

// standing says how surely a file is part of the project, the surest first.
type standing int

const (
	tracked standing = iota
	untracked
	ignored
	// foreign is a file that a link or a module file leads to.
	foreign
)

// gitView is what git says of a project's files and folders, by their absolute paths.
type gitView struct {
	tracked, ignored map[string]bool
}

func newGitView() gitView { return gitView{tracked: map[string]bool{}, ignored: map[string]bool{}} }

// readRepository adds the files below dir. It reports false if no repository holds them.
func (v gitView) readRepository(ctx context.Context, dir string) bool {
	runner := gotool.Runner{Dir: dir}
	names, err := listIgnored(ctx, runner)
	if err != nil || (len(names) > 0 && names[0] == dir) {
		return false
	}
	for _, name := range names {
		v.ignored[name] = true
	}
	names, _ = listFiles(ctx, runner, "--cached") // without an answer, no file counts as tracked
	for _, name := range names {
		v.tracked[name] = true
	}
	return true
}

// readIgnoreFiles honours the .gitignore files of a project that is in no repository, through an
// empty one in scratch. Without git, the names and contents of the files must do.
func (v gitView) readIgnoreFiles(ctx context.Context, dir, scratch string) {
	runner := gotool.Runner{Dir: dir}.With("GIT_DIR="+scratch, "GIT_WORK_TREE="+dir)
	if _, err := git(ctx, runner, "init", "--quiet", "--template="); err != nil {
		return
	}
	names, _ := listIgnored(ctx, runner)
	for _, name := range names {
		v.ignored[name] = name != dir
	}
}

func listIgnored(ctx context.Context, runner gotool.Runner) ([]string, error) {
	return listFiles(ctx, runner, "--others", "--ignored", "--exclude-standard", "--directory")
}

func listFiles(ctx context.Context, runner gotool.Runner, flags ...string) ([]string, error) {
	out, err := git(ctx, runner, append([]string{"-c", "core.fsmonitor=false", "ls-files", "-z"}, flags...)...)
	var names []string
	for name := range strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }) {
		names = append(names, filepath.Join(runner.Dir, name))
	}
	return names, err
}

func (v gitView) standingOf(name string) standing {
	if v.tracked[name] {
		return tracked
	}
	// Tools keep their settings and tokens in hidden files, and outside a repository nothing else says so.
	if isHidden(name) {
		return ignored
	}
	for ; name != filepath.Dir(name); name = filepath.Dir(name) {
		if v.ignored[name] {
			return ignored
		}
	}
	return untracked
}

// largeIgnored lists the large folders that git ignores.
func (v gitView) largeIgnored() []string {
	var large []string
	for name := range v.ignored {
		// The build needs a vendor folder, whatever its size.
		if filepath.Base(name) != "vendor" && isLarge(name) {
			large = append(large, name)
		}
	}
	return large
}

func isLarge(dir string) bool {
	var size int64
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == dir {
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
