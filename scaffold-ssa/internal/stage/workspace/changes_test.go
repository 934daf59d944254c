package workspace

import (
	"os"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

// withIgnored is a project in git with a small and a large ignored folder.
func withIgnored(t *testing.T) string {
	dir := t.TempDir()
	fixture.Write(t, dir, oldTree(t), fixture.Files{
		".gitignore":     "/small\n/large\n",
		"small/data.txt": "old",
		"large/data.txt": strings.Repeat("x", maxIgnoredSize+1),
	})
	fixture.Commit(t, dir)
	return dir
}

func TestChangesRefusesWhatNoLaterRunWouldRead(t *testing.T) {
	dir := withIgnored(t)
	for _, name := range []string{".gen/ac/a.go", "api/.gen/a.go", "node_modules/a.go", "large/ac/a.go", "bin/a.json"} {
		stage := openStage(t, dir)
		fixture.Must(t, stage.WriteFile(name, []byte("new")))
		_, err := stage.Changes()
		if err == nil || !fixture.HasAll(err.Error(), name+": it must be written", "\n  choose an output folder") {
			t.Errorf("%s gives %v", name, err)
		}
		stage.Close()
	}
}

func TestWhatIsWrittenIsCurrentInTheNextRun(t *testing.T) {
	dir := withIgnored(t)
	output := fixture.Files{"small/ac/a.go": "a", "small/data.txt": "new", "bin/ac/a.go": "a", "api/.hidden": "a"}
	for _, want := range []int{len(output), 0} {
		stage := openStage(t, dir)
		fixture.Write(t, stage.Dir(), output, fixture.Files{"api/" + ScratchDir + "/a.go": ""})
		changes, err := stage.Changes()
		if err != nil || len(changes) != want {
			t.Fatalf("want %d changes, got %+v, %v", want, changes, err)
		}
		fixture.Must(t, stage.Write(changes))
		stage.Close()
	}
	for name, want := range output {
		if got := fixture.Read(t, dir, name); got != want {
			t.Errorf("%s is %q", name, got)
		}
	}
}

func TestChangesSeesAFileThatKeepsItsTime(t *testing.T) {
	stage := openStage(t, withIgnored(t))
	fixture.Must(t, os.Rename(stage.abs("same.go"), stage.abs("edited.go")))
	fixture.Must(t, os.Rename(stage.abs("gone/only.go"), stage.abs("moved.go")))
	changes, err := stage.Changes()
	if err != nil || len(changes) != 4 {
		t.Errorf("got %+v, %v", changes, err)
	}
}

func TestUndoKeepsInstalledProgramsAndReachesBehindLinks(t *testing.T) {
	dir, outside := withIgnored(t), t.TempDir()
	fixture.Write(t, outside, fixture.Files{"kustomization.yaml": "old"})
	fixture.Run(t, dir, "ln", "-s", outside, "config")
	stage := openStage(t, dir)
	fixture.Write(t, stage.Dir(), fixture.Files{"bin/tool": "", "config/kustomization.yaml": "new", "new.go": ""})
	fixture.Run(t, stage.Dir(), "ln", "-s", "tool", "bin/link")
	changes, err := stage.ChangesToUndo()
	fixture.Must(t, err)
	fixture.Must(t, stage.Undo(changes))
	behindLink := fixture.Read(t, stage.Dir(), "config/kustomization.yaml")
	if !stage.Has("bin/link") || stage.Has("new.go") || behindLink != "old" {
		t.Errorf("after undoing %+v, the stage has %v", changes, fixture.Tree(t, stage.Dir()))
	}
}
