package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/format"
	"maps"
	"net/mail"
	"os"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"k8s.io/apimachinery/pkg/util/sets"
)

// A tree is a checkout's HEAD commit with edits laid over it. It reads the
// commit rather than the work tree because that is what "git am" patches.
type tree struct {
	commit string
	module string
	author mail.Address

	git     gitRunner
	paths   sets.Set[string]  // every file, by its slash-separated path
	content map[string]string // the files read or written so far
	before  map[string]string // the files written since takeChanges; "" if new
}

// A change is one file before and after. before is "" for a new file.
type change struct {
	path, before, after string
}

// passTopFolder is the advice in every error about a wrong folder.
const passTopFolder = "pass the top folder of a git clone of Kubebuilder"

func openTree(ctx context.Context, checkout string) (*tree, error) {
	if checkout == "" {
		return nil, errors.New("no checkout given\n  " + passTopFolder)
	}
	if _, err := exec.LookPath("git"); err != nil {
		return nil, fmt.Errorf("%s: %w\n  install git", checkout, err)
	}
	t, err := readHead(gitIn(ctx, checkout))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", checkout, err)
	}
	return t, nil
}

// readHead returns the tree at HEAD, if that is Kubebuilder's source.
func readHead(git gitRunner) (*tree, error) {
	head, err := git("rev-parse", "--show-prefix", "HEAD^{commit}")
	if err != nil {
		return nil, fmt.Errorf("no git commit to patch: %w\n  %s", err, passTopFolder)
	}
	subfolder, commit, _ := strings.Cut(head, "\n")
	commit = strings.TrimSpace(commit)
	if subfolder != "" {
		return nil, fmt.Errorf("is the folder %s inside a git repository\n  %s", subfolder, passTopFolder)
	}
	listed, err := git("ls-tree", "-r", "-z", "--name-only", commit)
	if err != nil {
		return nil, err
	}
	t := &tree{
		commit:  commit,
		git:     git,
		paths:   sets.New(strings.Split(strings.TrimSuffix(listed, "\x00"), "\x00")...),
		content: map[string]string{},
		before:  map[string]string{},
	}
	if !t.has("go.mod") || len(t.goFilesUnder(scaffoldsDir)) == 0 {
		return nil, fmt.Errorf("HEAD lacks go.mod or %s, so this is not Kubebuilder's source\n  %s",
			scaffoldsDir, passTopFolder)
	}
	goMod, err := t.read("go.mod")
	if err != nil {
		return nil, err
	}
	t.module = modfile.ModulePath([]byte(goMod))
	if t.module == "" {
		return nil, unrecognised("go.mod", "a module line")
	}
	t.author = git.author()
	return t, nil
}

func (t *tree) has(path string) bool { return t.paths.Has(path) }

// goFilesUnder lists the Go files in and below dir, sorted.
func (t *tree) goFilesUnder(dir string) []string {
	return slices.DeleteFunc(sets.List(t.paths), func(path string) bool {
		return !strings.HasPrefix(path, dir+"/") || !strings.HasSuffix(path, ".go")
	})
}

func isTestFile(path string) bool { return strings.HasSuffix(path, "_test.go") }

func (t *tree) read(path string) (string, error) {
	if text, ok := t.content[path]; ok {
		return text, nil
	}
	if !t.has(path) {
		return "", unrecognised(path, "this file")
	}
	text, err := t.git("cat-file", "blob", t.commit+":"+path)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	t.content[path] = text
	return text, nil
}

// write formats a Go file and stores it in the tree. Formatting also checks that the edits left valid Go.
func (t *tree) write(path, text string) error {
	formatted, err := format.Source([]byte(text))
	if err != nil {
		return unrecognised(path, "valid Go after the edit, but "+err.Error())
	}
	if !t.written(path) {
		t.before[path] = t.content[path]
	}
	t.paths.Insert(path)
	t.content[path] = string(formatted)
	return nil
}

// takeChanges returns what was written since the last call, sorted by path.
func (t *tree) takeChanges() []change {
	var changes []change
	for _, path := range slices.Sorted(maps.Keys(t.before)) {
		changes = append(changes, change{path: path, before: t.before[path], after: t.content[path]})
	}
	clear(t.before)
	return changes
}

// written reports whether path is among the changes not yet taken.
func (t *tree) written(path string) bool {
	_, ok := t.before[path]
	return ok
}

// A gitRunner runs git in one checkout, and returns its output. Every command
// that the package gives it only reads.
type gitRunner func(args ...string) (string, error)

func gitIn(ctx context.Context, dir string) gitRunner {
	return func(args ...string) (string, error) {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...)
		cmd.Env = slices.DeleteFunc(os.Environ(), namesRepository)
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		if err == nil {
			return string(out), nil
		}
		reason, _, _ := strings.Cut(stderr.String(), "\n")
		if reason != "" {
			return "", fmt.Errorf("git %s: %s", args[0], reason)
		}
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
}

// namesRepository matches the environment variables that override git -C.
// Inside a git hook they point to the hook's repository.
func namesRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
}

// anonymous is the author of the patches if git has no identity configured. "git am" needs an author.
var anonymous = mail.Address{Name: "scaffold-ssa", Address: "scaffold-ssa@example.invalid"}

// author returns git's configured identity, or else anonymous.
func (git gitRunner) author() mail.Address {
	name, _ := git("config", "user.name") // git fails for a key that is not set
	email, _ := git("config", "user.email")
	author := mail.Address{Name: strings.TrimSpace(name), Address: strings.TrimSpace(email)}
	if author.Name == "" || author.Address == "" {
		return anonymous
	}
	return author
}
