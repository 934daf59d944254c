package change

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
)

var oldTree = fixture.Files{
	"go.mod": "module example.com/op\n", "edited.go": "package old\n", "gone/only.go": "package gone\n", "with space/crlf.go": "a\r\nb", "same.go": "package same\n",
}

// staged is a project, its stage with some of each kind of change, and those changes.
func staged(t *testing.T) (dir string, stage *Stage, files []File) {
	t.Helper()
	dir = t.TempDir()
	fixture.Write(t, dir, oldTree)
	fixture.Run(t, dir, "chmod", "750", "edited.go")
	stage = open(t, dir)
	err := errors.Join(os.Remove(filepath.Join(stage.Dir, "gone/only.go")), stage.Apply([]Edit{
		{Path: "edited.go", Start: 8, End: 11, Text: "fresh"}, {Path: "new/deep/file.go", Text: "package deep\n"},
		{Path: "with space/crlf.go", Start: 3, End: 3, Text: "between\n"}, {Path: "same.go", Start: 0, End: 7, Text: "package"},
	}))
	if err != nil {
		t.Fatal(err)
	}
	if files, err = stage.Changes(); err != nil || len(files) != 4 {
		t.Fatalf("got %+v, %v", files, err)
	}
	return dir, stage, files
}

func open(t *testing.T, dir string) *Stage {
	t.Helper()
	stage, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stage.Close)
	return stage
}

func newTree(t *testing.T) fixture.Files {
	t.Helper()
	dir, stage, files := staged(t)
	if err := stage.Write(files); err != nil {
		t.Fatal(err)
	}
	return fixture.Snapshot(t, dir)
}

func TestWrite(t *testing.T) {
	got := newTree(t)
	for name, want := range map[string]string{
		"edited.go": "-rwxr-x--- package fresh\n", "with space/crlf.go": " a\r\nbetween\r\nb", "new/deep/file.go": "-rw-r--r-- package deep\n",
	} {
		if !strings.HasSuffix(got[name], want) {
			t.Errorf("%s is %q, want %q", name, got[name], want)
		}
	}
	if got["gone"] != "" || got[journalDir] != "" {
		t.Errorf("a folder is left: %v", got)
	}
}

func TestDiffIsWhatWriteDoes(t *testing.T) {
	// Below the top of a repository too, where a patch in git's own format would be skipped.
	top := t.TempDir()
	dir := filepath.Join(top, "operator")
	fixture.Write(t, dir, oldTree)
	fixture.Run(t, dir, "chmod", "755", "edited.go")
	fixture.Commit(t, top)
	_, _, files := staged(t)
	fixture.Write(t, top, fixture.Files{"patch": Diff(files)})
	fixture.Run(t, dir, "git", "apply", "../patch")
	fixture.Run(t, dir, "chmod", "750", "edited.go")
	fixture.Same(t, dir, newTree(t))
}

// atEveryStep calls try with a writer whose first, second, … step does what trip does.
func atEveryStep(t *testing.T, trip func() error, judge func(t *testing.T, dir string, stage *Stage, before fixture.Files, err error)) {
	for n, reached := 1, true; reached; n++ {
		dir, stage, files := staged(t)
		before, count := fixture.Snapshot(t, dir), 0
		err := withWriter(dir, func(w *writer) (err error) {
			defer func() {
				if recover() != nil {
					err = errors.New("killed")
				}
			}()
			w.before = func(string) error {
				if count++; count == n {
					return trip()
				}
				return nil
			}
			return w.commit(files)
		})
		if reached = count >= n; reached {
			judge(t, dir, stage, before, err)
		} else if n < 15 {
			t.Fatalf("a write has only %d steps", count)
		}
	}
}

func TestFailureAtEveryStepLeavesTheTreeWhole(t *testing.T) {
	atEveryStep(t, func() error { return syscall.ENOSPC }, func(t *testing.T, dir string, _ *Stage, before fixture.Files, err error) {
		if !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("got %v", err)
		}
		fixture.Same(t, dir, before)
	})
}

func TestKillAtEveryStepIsFinishedByTheNextRun(t *testing.T) {
	after, finished := newTree(t), 0
	atEveryStep(t, func() error { panic("kill") }, func(t *testing.T, dir string, stage *Stage, before fixture.Files, _ error) {
		killed := fixture.Snapshot(t, dir)
		for name := range oldTree {
			if killed[name] != before[name] && killed[name] != after[name] {
				t.Errorf("%s is neither old nor new: %q", name, killed[name])
			}
		}
		if stage.Interrupted() {
			if err := stage.Resume(); err != nil {
				t.Fatal(err)
			}
		}
		// Before the journal is whole nothing has changed, and the next run starts afresh.
		if killed[journal] == "" {
			fixture.Same(t, dir, before)
		} else if finished++; !maps.Equal(fixture.Snapshot(t, dir), after) {
			fixture.Same(t, dir, after)
		}
	})
	if finished == 0 {
		t.Error("no kill came after the journal")
	}
}

func TestWriteStops(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile fixture.Files
		want      string
	}{
		"a file to write is edited": {fixture.Files{"edited.go": "package mine\n"}, "edited.go: it changed during the run"},
		"a proven file is edited":   {fixture.Files{"same.go": "package mine\n"}, "same.go: it changed during the run"},
		"a file to create appears":  {fixture.Files{"new/deep/file.go": "package mine\n"}, "file.go: it changed during the run"},
		"a Go file appears":         {fixture.Files{"kind.go": "package mine\n"}, "kind.go: it changed during the run"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, stage, files := staged(t)
			fixture.Write(t, dir, c.meanwhile)
			before := fixture.Snapshot(t, dir)
			if err := stage.Write(files); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v", err)
			}
			fixture.Same(t, dir, before)
		})
	}
	t.Run("a file is read-only", func(t *testing.T) {
		dir, stage, files := staged(t)
		files[0].Mode = 0o444
		before := fixture.Snapshot(t, dir)
		if err := stage.Write(files); err == nil || !strings.Contains(err.Error(), "edited.go: it is read-only") {
			t.Errorf("got %v", err)
		}
		fixture.Same(t, dir, before)
	})
	t.Run("a folder becomes a link out of the project", func(t *testing.T) {
		dir, stage, files := staged(t)
		outside := t.TempDir()
		fixture.Run(t, dir, "ln", "-s", outside, "new")
		before := fixture.Snapshot(t, dir)
		err := stage.Write(files)
		if left, _ := os.ReadDir(outside); err == nil || len(left) > 0 {
			t.Errorf("got %v, and outside is %v", err, left)
		}
		fixture.Same(t, dir, before)
	})
}

func TestStageLeavesOut(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	fixture.Write(t, outside, fixture.Files{"Makefile": "all:\n"})
	fixture.Write(t, dir, oldTree, fixture.Files{
		".gitignore": "/cache\n/generated\n", "bin/tool": "x", "cmd/bin/main.go": "package main\n",
		"cache/large": strings.Repeat("x", maxIgnoredSize+1), "generated/code.go": "package generated\n",
	})
	fixture.Run(t, dir, "git", "init", "--quiet")
	fixture.Run(t, dir, "ln", "-s", filepath.Join(outside, "Makefile"), "Makefile")
	stage := open(t, dir)
	for name, want := range map[string]bool{".git": false, "bin": false, "cache": false, "cmd/bin/main.go": true, "generated/code.go": true} {
		if exists(filepath.Join(stage.Dir, name)) != want {
			t.Errorf("%s: staged is not %v", name, want)
		}
	}
	if err := stage.Apply([]Edit{{Path: "Makefile", Text: "x"}}); err == nil || fixture.Read(t, outside, "Makefile") != "all:\n" {
		t.Errorf("an edit followed a link out of the project: %v", err)
	}
	if stage.Close(); exists(stage.base) {
		t.Error("the stage outlives Close")
	}

	fixture.Write(t, dir, fixture.Files{"huge.go": strings.Repeat("x", maxFileSize+1)})
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "huge.go: it is larger") {
		t.Errorf("got %v", err)
	}
}
