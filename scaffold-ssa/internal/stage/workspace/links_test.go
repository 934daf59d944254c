package workspace

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// A random tree has these folders. The project is repo/op, and its go.mod may name the two modules.
var (
	ownFolders   = []string{"repo/op", "repo/op/api", "repo/op/api/v1"}
	otherFolders = []string{"repo/op/.hidden", "repo/lib", "sibling", "sibling/pkg", "elsewhere", "elsewhere/deep"}
)

// randomTree makes folders with a file each, and links between them that are absolute or relative, and
// lead to a file, a folder, another link, a folder above, or nowhere.
func randomTree(t *testing.T, random *rand.Rand) (top string) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	fixture.Must(t, err)
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	folders := slices.Concat(ownFolders, otherFolders)
	targets := append([]string{".", "repo", "missing", "repo/op/missing.go"}, folders...)
	for _, dir := range folders {
		fixture.Write(t, top, fixture.Files{dir + "/file.go": "// " + dir + "\n"})
		targets = append(targets, dir+"/file.go")
	}
	links := map[string]string{}
	var names []string
	for i := range 3 + random.IntN(8) {
		names = append(names, fmt.Sprintf("%s/link%d.go", pick(slices.Concat(ownFolders, folders)), i))
	}
	for _, name := range names {
		links[name] = pick(slices.Concat(targets, names))
	}

	replace := pick([]string{"", "replace a => ../lib\n", "replace a => ../../sibling\n"})
	goMod := pick([]string{"repo/op/go.mod", "repo/op/.hidden/linked.mod", "elsewhere/linked.mod"})
	if goMod != "repo/op/go.mod" {
		links["repo/op/go.mod"] = goMod
	}
	fixture.Write(t, top, fixture.Files{
		goMod:             "module example.com/op\n" + replace,
		"repo/lib/go.mod": "module a\n",
		"sibling/go.mod":  "module a\n",
	})
	for _, name := range slices.Sorted(maps.Keys(links)) {
		target := filepath.Join(top, links[name])
		if random.IntN(2) == 0 {
			target, _ = filepath.Rel(filepath.Join(top, path.Dir(name)), target)
		}
		fixture.Must(t, os.Symlink(target, filepath.Join(top, name)))
	}
	return top
}

// reachable lists what lies below a folder for a program that follows links.
func reachable(root, dir string, depth int) []string {
	entries, _ := os.ReadDir(filepath.Join(root, dir))
	var names []string
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name()); !isHidden(name) && depth > 0 {
			names = append(append(names, name), reachable(root, name, depth-1)...)
		}
	}
	return names
}

// assertReadsAlike checks that every Go file that the project could import has the same content in the workspace.
func assertReadsAlike(t *testing.T, project string, ws *Workspace) {
	t.Helper()
	dirs := []string{"."}
	_, replacements := foldersNamedIn(filepath.Join(project, "go.mod"))
	for _, dir := range append(dirs, replacements...) {
		for _, name := range reachable(project, dir, 3) {
			want, err := os.ReadFile(filepath.Join(project, name))
			if err != nil || entersModule(project, dir, name) {
				continue
			}
			if got, err := ws.ReadFile(name); string(got) != string(want) {
				t.Errorf("%s is %q, %v; want %q", name, got, err, want)
			}
		}
	}
}

// entersModule reports whether a path enters another module or a folder above the project, which no import can do.
func entersModule(project, from, name string) bool {
	for dir := path.Dir(name); dir != from; dir = path.Dir(dir) {
		resolved, _ := filepath.EvalSymlinks(filepath.Join(project, dir))
		if _, isAbove := below(resolved, project); isAbove || isProject(resolved) {
			return true
		}
	}
	return false
}

// overwriteAll writes to every path that can be reached from dir, following symlinks.
func overwriteAll(dir string) {
	for _, name := range reachable(dir, ".", 5) {
		_ = os.WriteFile(filepath.Join(dir, name), []byte("overwritten"), 0o644)
		_ = os.WriteFile(filepath.Join(dir, name, ".new"), []byte("made"), 0o644)
	}
}

func forRandomTrees(t *testing.T, count uint64, try func(t *testing.T, top string, random *rand.Rand)) {
	t.Setenv("SCAFFOLD_SSA_CACHE", t.TempDir())
	for seed := range count {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			try(t, randomTree(t, random), random)
		})
	}
}

func TestNoLinkLeadsOutOfAWorkspace(t *testing.T) {
	forRandomTrees(t, 60, func(t *testing.T, top string, _ *rand.Rand) {
		project := filepath.Join(top, "repo", "op")
		fixture.Commit(t, filepath.Join(top, "repo"))
		before := fixture.Tree(t, top)
		stage := openStage(t, project)
		atRef, err := stage.Checkout(t.Context(), "HEAD")
		fixture.Must(t, err)
		assertReadsAlike(t, project, stage.Workspace)
		assertReadsAlike(t, project, atRef)
		if changes, err := stage.Changes(); err != nil || len(changes) > 0 {
			t.Errorf("a new stage has the changes %+v, %v", changes, err)
		}

		all, err := walk(stage.base, noLimit, func(string) bool { return false })
		fixture.Must(t, err)
		for _, f := range all {
			target, _ := os.Readlink(f.path)
			if _, inside := below(stage.base, target); f.isLink() && !inside {
				t.Errorf("%s leads to %s", f.path, target)
			}
		}
		overwriteAll(stage.base)
		fixture.AssertTree(t, top, before)
	})
}

func TestAWriteIsMadeInTheProjectOrRefused(t *testing.T) {
	written, refused := 0, 0
	forRandomTrees(t, 100, func(t *testing.T, top string, random *rand.Rand) {
		project := filepath.Join(top, "repo", "op")
		names := reachable(project, ".", 3)
		name := names[random.IntN(len(names))]
		if info, err := os.Stat(filepath.Join(project, name)); err == nil && info.IsDir() {
			name += "/new.go"
		}
		before := fixture.Tree(t, top)
		stage := openStage(t, project)
		const text = "// written\n"
		fixture.Must(t, stage.WriteFile(name, []byte(text)))
		changes, err := stage.Changes()
		if err != nil {
			refused++
			fixture.Want{Error: []string{"it must be written"}}.AssertRefusal(t, top, func() error { return err })
			fixture.AssertTree(t, top, before)
			return
		}

		written++
		fixture.Must(t, stage.Write(changes))
		if got := fixture.Read(t, project, name); got != text {
			t.Errorf("%s is %q", name, got)
		}
		for name, now := range fixture.Tree(t, top) {
			isLink := strings.HasPrefix(before[name], "L")
			if now != before[name] && (isLink || !strings.HasPrefix(name, "repo/op/")) {
				t.Errorf("%s has become %q", name, now)
			}
		}
	})
	if written < 10 || refused < 10 {
		t.Errorf("%d were written and %d refused, so one side is hardly tested", written, refused)
	}
}

func TestRefusalNamesTheFileBehindALink(t *testing.T) {
	for _, c := range []struct{ link, target, write, want string }{
		{"api/utils.go", "file.go", "api/utils.go", "api/utils.go: it must be written, but a link leads it out"},
		{"api/ac", ".", "api/ac/v1/new.go", "api/ac/v1/new.go: it must be written, but a link leads it out"},
		{"api/ac", "missing", "api/ac/new.go", "api/ac/new.go: it must be written, but api/ac is a link"},
	} {
		dir, outside := t.TempDir(), t.TempDir()
		fixture.Write(t, dir, oldTree(t), fixture.Files{"api/doc.go": ""})
		fixture.Write(t, outside, fixture.Files{"file.go": "package mine\n"})
		fixture.Must(t, os.Symlink(filepath.Join(outside, c.target), filepath.Join(dir, c.link)))
		stage := openStage(t, dir)
		fixture.Want{Error: []string{c.want, replaceLink}}.AssertRefusal(t, outside, func() error {
			fixture.Must(t, stage.WriteFile(c.write, []byte("package generated\n")))
			_, err := stage.Changes()
			return err
		})
	}
}

func TestBuildReadsThroughLinksAndGoWork(t *testing.T) {
	c := fixture.Load[struct{ Links map[string]string }](t, "testdata/go-work.txtar")
	top := t.TempDir()
	fixture.Write(t, top, c.Files)
	for name, target := range c.Header.Links {
		fixture.Must(t, os.Symlink(target, filepath.Join(top, name)))
	}
	fixture.Commit(t, filepath.Join(top, "work", "op"))
	before := fixture.Tree(t, filepath.Join(top, "work", "used"))
	stage := openStage(t, filepath.Join(top, "work", "op"))
	atRef, err := stage.Checkout(t.Context(), "HEAD")
	fixture.Must(t, err)
	for _, ws := range []*Workspace{stage.Workspace, atRef} {
		out, err := ws.Runner().Go(t.Context(), "run", ".")
		header := fixture.Read(t, ws.Dir(), "hack/header.txt")
		if string(out) != "linked replaced embedded\n\n" || header != "// Ours.\n" {
			t.Errorf("the program says %q, %v", out, err)
		}
		if ws.Has("../used/notes.txt") || ws.Has("../unrelated") {
			t.Error("what no build reads is staged")
		}
		fixture.Must(t, ws.WriteFile("../used/used.go", nil))
	}
	fixture.AssertTree(t, filepath.Join(top, "work", "used"), before)
}
