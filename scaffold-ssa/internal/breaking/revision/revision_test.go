package revision_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/compat"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/revision"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/shipped"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// In a case, the Go source stays as it is, and files below both/, old/ and new/ are committed beside it.
// A file whose text is "CRD" holds the one in testdata/source/widgets.txtar, with the pairs of texts on the
// following lines replaced. A case has exactly the findings and skipped checks that it names.
func TestWhatShips(t *testing.T) {
	source := fixture.Load[struct{}](t, "testdata/source/widgets.txtar").Files
	model := snapshottest.Take(t, fixture.New(t, source.Under("go"), fixture.ShopNamed("other")), snapshot.Parts{})
	for _, c := range fixture.LoadAll[fixture.Want](t, "testdata") {
		for _, how := range []fixture.SaveAs{{}, {BOM: true, CRLF: true, NoFinalNewline: true}} {
			t.Run(c.Name, func(t *testing.T) {
				side := func(name string) *snapshot.Snapshot {
					files := c.Files.Under("both")
					maps.Copy(files, c.Files.Under(name))
					for name, text := range files {
						files[name] = how.Apply(expand(text, source["crd.yaml"]))
					}
					return withFiles(t, model, files)
				}
				before, after := side("old"), side("new")
				got, err := compat.CRDs(revision.Of(before, after))(t.Context(), before, after)
				fixture.Must(t, err)
				c.Header.Assert(t, got)
				isSkipped := func(r report.Result) bool { return r.Status == report.Skipped }
				wantsSkip := func(c fixture.WantCheck) bool { return c.Status == report.Skipped }
				if len(got.Findings) != len(c.Header.Findings) ||
					slices.ContainsFunc(got.Checks, isSkipped) != slices.ContainsFunc(c.Header.Checks, wantsSkip) {
					t.Errorf("got %+v%s", got.Checks, fixture.Describe(got.Findings))
				}
			})
		}
	}
}

func expand(text, crd string) string {
	edits, isCRD := strings.CutPrefix(text, "CRD\n")
	if !isCRD {
		return text
	}
	for line := range strings.Lines(edits) {
		old, replacement, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " => ")
		crd = strings.Replace(crd, old, strings.ReplaceAll(replacement, `\n`, "\n"), 1)
	}
	return crd
}

// withFiles is the snapshot that a project would have with these files too.
func withFiles(t *testing.T, model *snapshot.Snapshot, files fixture.Files) *snapshot.Snapshot {
	t.Helper()
	dir := t.TempDir()
	fixture.Write(t, dir, files)
	rules, err := makefile.Parse("Makefile", files["Makefile"])
	fixture.Must(t, err)
	s := *model
	s.Project = new(*model.Project)
	s.Project.CRDOptions = rules.CRDOptions(os.DirFS(dir))
	s.Shipped = shipped.Find(os.DirFS(dir), slices.Sorted(maps.Keys(files)))
	return &s
}
