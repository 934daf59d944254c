package helpers

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

const reconciler = "package c\n\nfunc (r *R) Reconcile(ctx context.Context) {}\n"

func scan(t *testing.T, dir string) *project.Tree {
	t.Helper()
	tree, err := project.ScanSource(workspace.InPlace(dir))
	fixture.Must(t, err)
	return tree
}

func planIn(t *testing.T, dir string) ([]change.Edit, error) {
	t.Helper()
	tree := scan(t, dir)
	return Plan(tree.Modules, tree.Sources, "// Licence.\n\n")
}

func writeIn(t *testing.T, dir string) []change.Edit {
	t.Helper()
	edits, err := planIn(t, dir)
	fixture.Must(t, err)
	fixture.Must(t, workspace.InPlace(dir).Apply(edits))
	return edits
}

func TestPlaceIsOneThatDockerfilesCopy(t *testing.T) {
	for want, files := range map[string]fixture.Files{
		"internal/controller/ssa": {"examples/a.go": reconciler, "internal/controller/web/c.go": reconciler},
		"controllers/ssa":         {"controllers/c.go": reconciler},
		"pkg/operator/ssa":        {"pkg/operator/c.go": reconciler},
		"internal/ssa":            {"controllers/c_test.go": reconciler},
	} {
		t.Run(want, func(t *testing.T) {
			if got := path.Dir(writeIn(t, fixture.NewModule(t, files))[0].Path); got != want {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestWritesAllOfThePackageOnce(t *testing.T) {
	dir := fixture.NewModule(t)
	edits := writeIn(t, dir)
	for name := range fixture.Tree(t, "ssa") {
		isWritten := slices.ContainsFunc(edits, func(e change.Edit) bool { return path.Base(e.Path) == name })
		if isSource := path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go"); isWritten != isSource {
			t.Errorf("%s is written: %t", name, isWritten)
		}
	}

	// It may be moved, and saved in another way.
	fixture.Run(t, dir, "mv", "internal/ssa", "apply")
	saved := fixture.SaveAs{BOM: true, CRLF: true, NoFinalNewline: true}.Apply(fixture.Read(t, dir, "apply/owner.go"))
	fixture.Write(t, dir, fixture.Files{"apply/owner.go": saved})
	if again := writeIn(t, dir); len(again) > 0 {
		t.Errorf("%s is written again", again[0].Path)
	}

	fixture.Replace(t, dir, "apply/owner.go", "type Owner struct", "type Older struct")
	if notes := Review(scan(t, dir).Sources); len(notes) != 1 || notes[0].File != "apply/owner.go" {
		t.Errorf("got %+v", notes)
	}
	writeIn(t, dir)
	if now := fixture.Read(t, dir, "apply/owner.go"); now != saved+"\r\n" {
		t.Errorf("the file is not restored under its own notice:\n%.300s", now)
	}
}

func TestRefused(t *testing.T) {
	const requiring = "module example.com/op\n\nrequire sigs.k8s.io/controller-runtime "
	for name, c := range map[string]struct {
		files fixture.Files
		want  []string
	}{
		"folder": {fixture.Files{"internal/ssa/a.go": "package ssa"}, []string{"internal/ssa/a.go", "did not write"}},
		"file": {
			fixture.Files{"a/fields.go": signature + "\npackage ssa", "a/owner.go": "package ssa"},
			[]string{"a/owner.go", "--helpers=false"},
		},
		"too old": {fixture.Files{"go.mod": requiring + "v0.13.1"}, []string{"go.mod:3", "v0.14", "v0.13.1"}},
		"none":    {fixture.Files{"go.mod": "module example.com/op"}, []string{"go.mod", "controller-runtime"}},
	} {
		t.Run(name, func(t *testing.T) {
			dir := fixture.NewModule(t, c.files)
			fixture.Want{Error: c.want}.AssertRefusal(t, dir, func() error {
				_, err := planIn(t, dir)
				return err
			})
		})
	}
}
