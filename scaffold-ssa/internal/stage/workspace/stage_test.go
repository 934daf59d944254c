package workspace

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

func TestStageLeavesOut(t *testing.T) {
	c := fixture.Load[struct{ Staged map[string]bool }](t, "testdata/leaves-out.txtar")
	dir := t.TempDir()
	fixture.Write(t, dir, c.Files, fixture.Files{"cache/large": strings.Repeat("x", maxIgnoredSize+1)})
	fixture.Run(t, dir, "git", "init", "--quiet")
	stage := openStage(t, dir)
	for name, want := range c.Header.Staged {
		if stage.Has(name) != want {
			t.Errorf("%s: staged is not %v", name, want)
		}
	}
	stage.Close()
	if exists(stage.base) {
		t.Error("the stage outlives Close")
	}
}

func TestGoSeesAnEditThatKeepsTheSize(t *testing.T) {
	dir := t.TempDir()
	for _, imported := range []string{"fmt", "log"} {
		source := "package op\n\nimport _ \"" + imported + "\"\n"
		fixture.Write(t, dir, fixture.Files{"go.mod": "module example.com/op\n", "op.go": source})
		stage := openStage(t, dir)
		listed, err := stage.Runner().Go(t.Context(), "list", "-f", "{{.Imports}}")
		stage.Close()
		if err != nil || !strings.Contains(string(listed), imported) {
			t.Errorf("go list gives %s, %v; want %s", listed, err, imported)
		}
	}
}

func TestEditFollowsNoLinkOut(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	fixture.Write(t, dir, oldTree(t))
	fixture.Write(t, outside, fixture.Files{"Makefile": "all:\n"})
	fixture.Run(t, dir, "ln", "-s", filepath.Join(outside, "Makefile"), "Makefile")
	stage := openStage(t, dir)
	fixture.Want{Error: []string{"Makefile", "link"}}.AssertRefusal(t, outside, func() error {
		return stage.Apply([]change.Edit{{Path: "Makefile", Text: "x"}})
	})
}

func TestOpenRefuses(t *testing.T) {
	for want, files := range map[string]fixture.Files{
		"go.mod: no Go module":  {},
		"huge.go: it is larger": {"go.mod": "module example.com/op\n", "huge.go": strings.Repeat("x", maxFileSize+1)},
	} {
		dir := t.TempDir()
		fixture.Write(t, dir, files)
		fixture.Want{Error: []string{want}}.AssertRefusal(t, dir, func() error {
			_, err := Open(t.Context(), dir)
			return err
		})
	}
}

func TestCheckoutHasTheRefAndTouchesNothing(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "operator")
	fixture.Write(t, dir, oldTree(t))
	fixture.Commit(t, top)
	fixture.Write(t, dir, fixture.Files{"edited.go": "package uncommitted\n"})
	index := fixture.Read(t, top, ".git/index")
	before := fixture.Tree(t, top)

	atRef, err := openStage(t, dir).Checkout(t.Context(), "HEAD")
	fixture.Must(t, err)
	if got := fixture.Read(t, atRef.Dir(), "edited.go"); got != "package old\n" {
		t.Errorf("at the ref it is %q", got)
	}
	if fixture.Read(t, top, ".git/index") != index {
		t.Error("the user's index has changed")
	}
	fixture.AssertTree(t, top, before)
}
