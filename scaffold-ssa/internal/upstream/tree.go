package upstream

import (
	"bytes"
	"context"
	"fmt"
	"go/format"
	"maps"
	"net/mail"
	"os"
	"os/exec"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// A tree is a checkout's HEAD commit with edits laid over it. It reads the
// commit rather than the work tree because that is what "git am" patches.
type tree struct {
	commit string
	module string
	author mail.Address

	git     func(args ...string) (string, error)
	paths   map[string]bool   // every file, by its slash-separated path
	content map[string]string // the files read or written so far
	before  map[string]string // the files written since takeChanges; "" if new
}

// A change is one file before and after. before is "" for a new file.
type change struct {
	path, before, after string
}

// anonymous signs the patches when git has no identity: "git am" needs one.
var anonymous = mail.Address{Name: "scaffold-ssa", Address: "scaffold-ssa@example.invalid"}

func openTree(ctx context.Context, checkout string) (*tree, error) {
	const next = "pass the top folder of a git clone of Kubebuilder"
	if checkout == "" {
		return nil, fmt.Errorf("no checkout given\n  %s", next)
	}
	if _, err := exec.LookPath("git"); err != nil {
		return nil, fmt.Errorf("%s: %w\n  install git", checkout, err)
	}
	t := &tree{
		author:  anonymous,
		git:     func(args ...string) (string, error) { return git(ctx, checkout, args...) },
		paths:   map[string]bool{},
		content: map[string]string{},
		before:  map[string]string{},
	}
	out, err := t.git("rev-parse", "--show-prefix", "HEAD^{commit}")
	if err != nil {
		return nil, fmt.Errorf("%s: no git commit to patch: %w\n  %s", checkout, err, next)
	}
	prefix, commit, _ := strings.Cut(out, "\n")
	if prefix != "" {
		return nil, fmt.Errorf("%s: is the folder %s inside a git repository\n  %s", checkout, prefix, next)
	}
	t.commit = strings.TrimSpace(commit)

	if out, err = t.git("ls-tree", "-r", "-z", "--name-only", t.commit); err != nil {
		return nil, fmt.Errorf("%s: %w", checkout, err)
	}
	for path := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		t.paths[path] = true
	}
	if !t.has("go.mod") || len(t.under(scaffoldsDir)) == 0 {
		return nil, fmt.Errorf("%s: HEAD lacks go.mod or %s, so this is not Kubebuilder's source\n  %s", checkout, scaffoldsDir, next)
	}
	goMod, err := t.read("go.mod")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", checkout, err)
	}
	if t.module = modfile.ModulePath([]byte(goMod)); t.module == "" {
		return nil, fmt.Errorf("%s: %w", checkout, unrecognised("go.mod", "a module line"))
	}

	name, nameErr := t.git("config", "user.name")
	email, emailErr := t.git("config", "user.email")
	if name, email = strings.TrimSpace(name), strings.TrimSpace(email); nameErr == nil && emailErr == nil && name != "" && email != "" {
		t.author = mail.Address{Name: name, Address: email}
	}
	return t, nil
}

// git runs a command that only reads.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...)
	// Inside a git hook these name another repository, and they win over -C.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
	})
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		if reason, _, _ := strings.Cut(stderr.String(), "\n"); reason != "" {
			return "", fmt.Errorf("git %s: %s", args[0], reason)
		}
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return string(out), nil
}

func (t *tree) has(path string) bool { return t.paths[path] }

// under lists the Go files in and below dir, sorted.
func (t *tree) under(dir string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.paths)), func(path string) bool {
		return !strings.HasPrefix(path, dir+"/") || !strings.HasSuffix(path, ".go")
	})
}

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

// write formats a Go file, which also proves that the edits left it well formed.
func (t *tree) write(path, text string) error {
	formatted, err := format.Source([]byte(text))
	if err != nil {
		return unrecognised(path, "valid Go after the edit, but %v", err)
	}
	if _, ok := t.before[path]; !ok {
		t.before[path] = t.content[path]
	}
	t.paths[path], t.content[path] = true, string(formatted)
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
