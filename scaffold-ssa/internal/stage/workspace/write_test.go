package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

func oldTree(t *testing.T) fixture.Files {
	files := fixture.Load[struct{}](t, "testdata/project.txtar").Files
	files["with space/crlf.go"] = "a\r\nb"
	return files
}

func openStage(t *testing.T, dir string) *Stage {
	t.Helper()
	stage, err := Open(t.Context(), dir)
	fixture.Must(t, err)
	t.Cleanup(stage.Close)
	return stage
}

// edited is a project whose stage has a created, a deleted and two edited files.
type edited struct {
	dir     string
	stage   *Stage
	changes change.Set
}

func newEdited(t *testing.T) edited {
	t.Helper()
	dir := t.TempDir()
	fixture.Write(t, dir, oldTree(t))
	fixture.Run(t, dir, "chmod", "750", "edited.go")
	stage := openStage(t, dir)
	fixture.Must(t, stage.Remove("gone/only.go"))
	fixture.Must(t, stage.Apply([]change.Edit{
		{Path: "edited.go", Start: 8, End: 11, Text: "fresh"},
		{Path: "new/deep/file.go", Text: "package deep\n"},
		{Path: "with space/crlf.go", Start: 3, End: 3, Text: "between\n"},
		{Path: "same.go", Start: 0, End: 7, Text: "package"},
	}))
	changes, err := stage.Changes()
	if err != nil || len(changes) != 4 {
		t.Fatalf("got %+v, %v", changes, err)
	}
	return edited{dir: dir, stage: stage, changes: changes}
}

func newTree(t *testing.T) fixture.Files {
	t.Helper()
	e := newEdited(t)
	fixture.Must(t, e.stage.Write(e.changes))
	return fixture.Tree(t, e.dir)
}

func TestWrite(t *testing.T) {
	got := newTree(t)
	for name, want := range map[string]string{
		"edited.go":          "-rwxr-x--- package fresh\n",
		"with space/crlf.go": " a\r\nbetween\r\nb",
		"new/deep/file.go":   "-rw-r--r-- package deep\n",
	} {
		if !strings.HasSuffix(got[name], want) {
			t.Errorf("%s is %q, want %q", name, got[name], want)
		}
	}
	if got["gone"] != "" || got[journalDir] != "" {
		t.Errorf("a folder is left: %v", got)
	}
}

func TestUndo(t *testing.T) {
	e := newEdited(t)
	fixture.Must(t, e.stage.Undo(e.changes))
	if left, err := e.stage.Changes(); err != nil || len(left) > 0 {
		t.Errorf("got %+v, %v", left, err)
	}
}

func TestDiffIsWhatWriteDoes(t *testing.T) {
	// Below the top of a repository too, where a patch in git's own format would be skipped.
	top := t.TempDir()
	dir := filepath.Join(top, "operator")
	fixture.Write(t, dir, oldTree(t))
	fixture.Run(t, dir, "chmod", "755", "edited.go")
	fixture.Commit(t, top)
	fixture.Write(t, top, fixture.Files{"patch": newEdited(t).changes.Diff()})
	fixture.Run(t, dir, "git", "apply", "../patch")
	fixture.Run(t, dir, "chmod", "750", "edited.go") // git keeps only the bit for the owner
	fixture.AssertTree(t, dir, newTree(t))
}

// writeUntil commits the changes, and calls fail at the n-th step. A panic in fail simulates a kill.
func writeUntil(e edited, n int, fail func() error) (reached bool, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("killed")
		}
	}()
	steps := 0
	err = withWriter(e.dir, func(w *writer) error {
		w.beforeStep = func() error {
			steps++
			if steps != n {
				return nil
			}
			reached = true
			return fail()
		}
		return w.commit(e.changes)
	})
	return reached, err
}

// atEveryStep makes a write fail at its first step, then at its second, and so on, and calls check after each.
func atEveryStep(t *testing.T, fail func() error, check func(e edited, before fixture.Files, err error)) {
	for n := 1; ; n++ {
		e := newEdited(t)
		before := fixture.Tree(t, e.dir)
		reached, err := writeUntil(e, n, fail)
		if !reached {
			if n < 15 {
				t.Fatalf("a write has only %d steps", n-1)
			}
			return
		}
		check(e, before, err)
	}
}

func TestFailureAtEveryStepLeavesTheTreeWhole(t *testing.T) {
	atEveryStep(t, func() error { return syscall.ENOSPC }, func(e edited, before fixture.Files, err error) {
		if !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("got %v", err)
		}
		fixture.AssertTree(t, e.dir, before)
	})
}

func TestKillAtEveryStepIsFinishedByTheNextRun(t *testing.T) {
	after := newTree(t)
	finished := 0
	atEveryStep(t, func() error { panic("kill") }, func(e edited, before fixture.Files, _ error) {
		killed := fixture.Tree(t, e.dir)
		for name := range oldTree(t) {
			if killed[name] != before[name] && killed[name] != after[name] {
				t.Errorf("%s is neither old nor new: %q", name, killed[name])
			}
		}
		e.stage.Close()
		if killed[journalDir] != "" {
			if _, err := Open(t.Context(), e.dir); err == nil || !strings.Contains(err.Error(), "was killed") {
				t.Fatalf("a run that may not write gives %v", err)
			}
		}
		next, err := OpenToWrite(t.Context(), e.dir)
		fixture.Must(t, err)
		next.Close()

		// If the kill came before the journal was complete, nothing has changed, and the next run starts afresh.
		if killed[journal] == "" {
			fixture.AssertTree(t, e.dir, before)
			return
		}
		finished++
		fixture.AssertTree(t, e.dir, after)
	})
	if finished == 0 {
		t.Error("no kill came after the journal")
	}
}

func (e edited) assertWriteStops(t *testing.T, want ...string) {
	t.Helper()
	fixture.Want{Error: want}.AssertRefusal(t, e.dir, func() error { return e.stage.Write(e.changes) })
}

func TestWriteStops(t *testing.T) {
	for meanwhile, name := range map[string]string{
		"a file to write is edited": "edited.go",
		"a proven file is edited":   "same.go",
		"a file to create appears":  "new/deep/file.go",
		"a Go file appears":         "kind.go",
	} {
		t.Run(meanwhile, func(t *testing.T) {
			e := newEdited(t)
			fixture.Write(t, e.dir, fixture.Files{name: "package mine\n"})
			e.assertWriteStops(t, name+": it changed during the run")
		})
	}
	t.Run("a file is read-only", func(t *testing.T) {
		e := newEdited(t)
		e.changes[0].Mode = 0o444
		e.assertWriteStops(t, "edited.go: it is read-only")
	})
	t.Run("a folder becomes a link out of the project", func(t *testing.T) {
		e := newEdited(t)
		outside := t.TempDir()
		fixture.Run(t, e.dir, "ln", "-s", outside, "new")
		e.assertWriteStops(t, "new/deep/file.go")
		if left, _ := os.ReadDir(outside); len(left) > 0 {
			t.Errorf("outside is %v", left)
		}
	})
}
