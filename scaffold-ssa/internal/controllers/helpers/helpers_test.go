package helpers

import (
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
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
	edits, _, err := Plan(tree.Modules, tree.Sources, "// Licence.\n\n")
	return edits, err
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

	// Neither moving the package nor saving a file with other line endings makes it outdated.
	fixture.Run(t, dir, "mv", "internal/ssa", "apply")
	saved := fixture.SaveAs{BOM: true, CRLF: true, NoFinalNewline: true}.Apply(fixture.Read(t, dir, "apply/owner.go"))
	fixture.Write(t, dir, fixture.Files{"apply/owner.go": saved})
	if again := writeIn(t, dir); len(again) > 0 {
		t.Errorf("%s is written again", again[0].Path)
	}
}

// firstRelease returns a module with the first release's helpers, moved and renamed to apply.
func firstRelease(t *testing.T) string {
	archive, err := txtar.ParseFile("../../pipeline/testdata/released/9bd8b19.txtar")
	fixture.Must(t, err)
	files := fixture.Files{}
	for _, f := range archive.Files {
		if IsFile(f.Data) {
			files["apply/"+path.Base(f.Name)] = strings.Replace(string(f.Data), "\npackage ssa", "\npackage apply", 1)
		}
	}
	return fixture.NewModule(t, files)
}

func TestARenamedPackageIsUpdatedUnderItsName(t *testing.T) {
	dir := firstRelease(t)
	if edits := writeIn(t, dir); len(edits) < 10 {
		t.Errorf("only %d files are written", len(edits))
	}
	fixture.Run(t, dir, "go", "build", "./apply")
	if findings := Review(scan(t, dir).Sources); len(findings) > 0 {
		t.Errorf("afterwards:%s", fixture.Describe(findings))
	}
}

func TestEditsStay(t *testing.T) {
	for name, c := range map[string]struct {
		isCurrent bool
		edit      fixture.Files
		says      string
	}{
		"an addition":           {true, fixture.Files{"apply/owner.go+": "// Mine.\n"}, "owner.go is not as any"},
		"to an unsafe release":  {false, fixture.Files{"apply/owner.go+": "// Mine.\n"}, "out of apply/owner.go"},
		"without the signature": {true, fixture.Files{"apply/fields.go": "package apply\n"}, "fields.go is not as any"},
		"a new file's name":     {false, fixture.Files{"apply/write.go": "package apply\n"}, "write.go is not as any"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := firstRelease(t)
			if c.isCurrent {
				writeIn(t, dir)
			}
			fixture.Write(t, dir, c.edit)
			tree := scan(t, dir)
			edits, findings, err := Plan(tree.Modules, tree.Sources, "")
			if said := fixture.Describe(findings); err != nil || len(edits) > 0 || !strings.Contains(said, c.says) {
				t.Fatalf("got %d edits, %v:%s", len(edits), err, said)
			}

			// This is what the finding advises.
			for name := range c.edit {
				fixture.Run(t, dir, "rm", strings.TrimSuffix(name, "+"))
			}
			writeIn(t, dir)
			if findings := Review(scan(t, dir).Sources); len(findings) > 0 {
				t.Errorf("afterwards:%s", fixture.Describe(findings))
			}
		})
	}
}

func TestRefused(t *testing.T) {
	const requiring = "module example.com/op\n\nrequire sigs.k8s.io/controller-runtime "
	for name, c := range map[string]struct {
		files fixture.Files
		want  []string
	}{
		"folder":  {fixture.Files{"internal/ssa/a.go": "package ssa"}, []string{"internal/ssa/a.go", "did not write"}},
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
