package upstream

import (
	"context"
	"errors"
	"fmt"
	"go/format"
	"maps"
	"net/mail"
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

	git     gitRunner
	paths   map[string]bool   // every file, by its slash-separated path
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
	commit, subfolder, err := git.head()
	if err != nil {
		return nil, fmt.Errorf("no git commit to patch: %w\n  %s", err, passTopFolder)
	}
	if subfolder != "" {
		return nil, fmt.Errorf("is the folder %s inside a git repository\n  %s", subfolder, passTopFolder)
	}
	paths, err := git.paths(commit)
	if err != nil {
		return nil, err
	}
	t := &tree{
		commit:  commit,
		git:     git,
		paths:   paths,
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

func (t *tree) has(path string) bool { return t.paths[path] }

// goFilesUnder lists the Go files in and below dir, sorted.
func (t *tree) goFilesUnder(dir string) []string {
	var files []string
	for path := range t.paths {
		if strings.HasPrefix(path, dir+"/") && strings.HasSuffix(path, ".go") {
			files = append(files, path)
		}
	}
	slices.Sort(files)
	return files
}

func isTestFile(path string) bool { return strings.HasSuffix(path, "_test.go") }

func (t *tree) read(path string) (string, error) {
	if text, ok := t.content[path]; ok {
		return text, nil
	}
	if !t.has(path) {
		return "", unrecognised(path, "this file")
	}
	text, err := t.git.read(t.commit, path)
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
	t.paths[path] = true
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
