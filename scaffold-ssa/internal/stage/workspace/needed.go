package workspace

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// maxIgnoredSize is the size above which a git-ignored folder is skipped. Smaller ones may hold generated code.
const maxIgnoredSize = 16 << 20

// gitStatus says how certain it is that a file belongs to the project. A lower value is more certain.
type gitStatus int

const (
	tracked gitStatus = iota
	untracked
	ignored
	// external is a file that was reached only through a symlink, a go.mod or a go.work.
	external
)

// gitFiles holds the absolute paths of the files and folders that git tracks or ignores.
type gitFiles struct {
	tracked, ignored sets.Set[string]
}

// readRepository asks git about the files below dir. It reports false if dir is not in a repository, or if the
// repository ignores dir as a whole.
func (g gitFiles) readRepository(ctx context.Context, dir string) bool {
	runner := gotool.Runner{Dir: dir}
	names, err := listIgnored(ctx, runner)
	if err != nil || (len(names) > 0 && names[0] == dir) {
		return false
	}
	g.ignored.Insert(names...)
	names, _ = listFiles(ctx, runner, "--cached") // if git fails, no file counts as tracked
	g.tracked.Insert(names...)
	return true
}

// readIgnoreFiles applies the .gitignore files of a project that is not in a repository, by creating an empty
// repository in scratch. If git is not installed, files are judged by their names and content alone.
func (g gitFiles) readIgnoreFiles(ctx context.Context, dir, scratch string) {
	runner := gotool.Runner{Dir: dir}.With("GIT_DIR="+scratch, "GIT_WORK_TREE="+dir)
	if _, err := git(ctx, runner, "init", "--quiet", "--template="); err != nil {
		return
	}
	names, _ := listIgnored(ctx, runner)
	g.ignored.Insert(names...).Delete(dir)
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

func (g gitFiles) statusOf(name string) gitStatus {
	if g.tracked.Has(name) {
		return tracked
	}
	// Treat untracked dotfiles as ignored. Tools keep settings and tokens in them, and there may be no .gitignore.
	if isHidden(name) {
		return ignored
	}
	for ; name != filepath.Dir(name); name = filepath.Dir(name) {
		if g.ignored.Has(name) {
			return ignored
		}
	}
	return untracked
}

func isLarge(dir string) bool {
	var size int64
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == dir {
			return nil //nolint:nilerr // an unreadable file is not copied, so it does not count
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

var (
	// goInput matches the files that the go command reads.
	goInput = regexp.MustCompile(`(?i)\.(go|mod|sum|work|s|sx|c|cc|cpp|cxx|h|hh|hpp|hxx|inc|m|f|for|f90|` +
		`swig|swigcxx|syso|a)$|^modules\.txt$`)
	// toolInput matches the files that scaffold-ssa reads, apart from manifests.
	toolInput = regexp.MustCompile(`^(PROJECT|openapi\.json|boilerplate.*)$|\.go\.txt$`)
	// licence matches the legal files that go mod vendor copies from a module.
	licence = regexp.MustCompile(`^(AUTHORS|CONTRIBUTORS|COPYLEFT|COPYING|COPYRIGHT|LEGAL|LICENSE|NOTICE|PATENTS)`)

	manifest      = regexp.MustCompile(`(?i)\.(ya?ml|json)$`)
	configFile    = regexp.MustCompile(`^\.scaffold-ssa\.ya?ml$`)
	kustomization = regexp.MustCompile(`^(kustomization\.ya?ml|Kustomization)$`)
	makeRules     = regexp.MustCompile(`(?i)^(gnu)?makefile$|\.mk$`)
)

const crdKind = "CustomResourceDefinition"

// isNeeded reports whether a run may read a file, and so decides which git-ignored and external files are copied
// anyway. name is the path by which the file is opened, which may be a symlink.
func isNeeded(name string, file walkedFile, s gitStatus) bool {
	base := filepath.Base(name)
	switch {
	case s <= untracked:
		return true
	case s == external && name == file.path && strings.HasSuffix(base, "_test.go"):
		return false // only the project's own tests are vetted
	case goInput.MatchString(base), makeRules.MatchString(base), toolInput.MatchString(base):
		return true
	case configFile.MatchString(base), kustomization.MatchString(base):
		return true
	case manifest.MatchString(base):
		data, _ := os.ReadFile(file.path) // an unreadable file is not needed
		return bytes.Contains(data, []byte(crdKind))
	}
	// The Makefile may run the scripts of a linked hack folder.
	isScript := filepath.Ext(base) == ".sh" && file.info.Mode()&0o100 != 0
	return s == external && (isScript || licence.MatchString(base))
}
