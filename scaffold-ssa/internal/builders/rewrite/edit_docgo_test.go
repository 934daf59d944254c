package rewrite

import (
	"go/format"
	"maps"
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gosource"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

const testGroup = "a.example.com"

// groupCase has an info.go, and below want/ the files after its group has moved.
type groupCase = fixture.Case[struct{ SaveAs fixture.SaveAs }]

func groupCases(t fixture.T) []groupCase {
	return fixture.LoadAll[struct{ SaveAs fixture.SaveAs }](t, "testdata/edit/group")
}

// afterMove returns a package of one file after the move, unless the scan would refuse it.
func afterMove(t *testing.T, name, text string) (files fixture.Files, ok bool) {
	f := &gosource.File{Path: name, Data: []byte(text)}
	markers := f.Markers("groupName")
	hasOtherGroup := slices.ContainsFunc(markers, func(m gosource.Marker) bool { return m.Value != testGroup })
	if f.SyntaxError() != nil || len(markers) == 0 || hasOtherGroup {
		return nil, false
	}
	plan := &planner{Rewrite: &Rewrite{project: &project.Project{}}}
	fixture.Must(t, plan.moveGroup(&project.PackageSource{
		Dir:          ".",
		Name:         f.PackageName(),
		Group:        testGroup,
		Files:        gosource.Files{f},
		GroupMarkers: markers,
	}))

	byFile := map[string][]change.Edit{}
	for _, edit := range plan.Edits {
		byFile[edit.Path] = append(byFile[edit.Path], edit)
	}
	files = fixture.Files{name: text}
	for name, edits := range byFile {
		data, err := change.Splice([]byte(files[name]), edits)
		fixture.Must(t, err)
		files[name] = string(data)
	}
	return files, true
}

func TestMoveGroup(t *testing.T) {
	for _, c := range groupCases(t) {
		for _, crlf := range []bool{false, true} {
			saved := c.Header.SaveAs
			saved.CRLF = crlf
			got, _ := afterMove(t, "info.go", saved.Apply(c.Files["info.go"]))
			want := fixture.Files{
				"info.go": saved.Apply(c.Files["want/info.go"]),
				"doc.go":  fixture.SaveAs{CRLF: crlf}.Apply(c.Files["want/doc.go"]),
			}
			if !maps.Equal(got, want) {
				t.Errorf("%s, saved as %+v, gives %q", c.Name, saved, got)
			}
		}
	}
}

func FuzzMoveGroup(f *testing.F) {
	for _, c := range groupCases(f) {
		text := c.Header.SaveAs.Apply(c.Files["info.go"])
		f.Add(text, false)
		f.Add(change.ToCRLF(text), true)
	}
	f.Fuzz(func(t *testing.T, text string, inDocGo bool) {
		name := "info.go"
		if inDocGo {
			name = "doc.go"
		}
		files, ok := afterMove(t, name, text)
		if _, err := format.Source([]byte(text)); !ok || err != nil {
			t.Skip()
		}
		wantMarkers := map[string]int{"doc.go": 1, "info.go": 0}
		for name, text := range files {
			file := &gosource.File{Path: name, Data: []byte(text)}
			if err := file.SyntaxError(); err != nil {
				t.Fatalf("%s no longer parses: %v\n%q", name, err, text)
			}
			if got := len(file.Markers("groupName")); got != wantMarkers[name] {
				t.Fatalf("%s has %d markers:\n%q", name, got, text)
			}
		}
		if again, _ := afterMove(t, "doc.go", files["doc.go"]); again["doc.go"] != files["doc.go"] {
			t.Fatalf("a second run changes %q to %q", files["doc.go"], again["doc.go"])
		}
	})
}
