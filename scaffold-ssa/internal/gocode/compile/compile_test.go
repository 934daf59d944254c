package compile

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// rename renames GroupVersion in its declaration and in other packages, but not in the API package's other files.
var rename = strings.NewReplacer(
	"var GroupVersion", "var SchemeGroupVersion",
	"v1.GroupVersion", "v1.SchemeGroupVersion",
)

func TestVet(t *testing.T) {
	for _, c := range fixture.LoadAll[fixture.Want](t, "testdata") {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			dir := fixture.New(t)
			if len(c.Files.Under("tools")) > 0 {
				fixture.Write(t, filepath.Join(dir, "tools"), fixture.GoMod(t, "example.com/tools"))
			}
			fixture.Write(t, dir, c.Files)
			ws := workspace.InPlace(dir)
			s := snapshottest.Take(t, dir, snapshot.Parts{Code: true})
			var changes change.Set
			for _, f := range s.Project.Sources {
				renamed := []byte(rename.Replace(string(f.Data)))
				changes = append(changes, change.File{Path: f.Path, Old: f.Data, New: renamed})
			}

			fixture.Must(t, ws.Redo(changes))
			vetted, err := Vet(t.Context(), ws, s, changes)
			fixture.Must(t, err)
			fixture.Must(t, ws.Undo(changes))
			got, err := vetted.Compare(t.Context(), ws)
			fixture.Must(t, err)
			c.Header.Assert(t, got)
		})
	}
}

func TestNothingPassesAfterTheGeneratorFailed(t *testing.T) {
	tree, err := project.Scan(workspace.InPlace(fixture.New(t)), nil)
	fixture.Must(t, err)
	after := &snapshot.Snapshot{Project: &project.Project{Tree: *tree}, Builders: project.Builders{Failed: true}}
	compiled, err := Builders(nil)(t.Context(), nil, after)
	fixture.Must(t, err)
	vetted, err := Vet(t.Context(), nil, after, nil)
	fixture.Must(t, err)
	compared, err := vetted.Compare(t.Context(), nil)
	fixture.Must(t, err)
	fixture.WantCheck{ID: "compile", Status: report.Skipped}.Assert(t, compiled.Checks)
	fixture.WantCheck{ID: "vet", Status: report.Skipped}.Assert(t, compared.Checks)
}
