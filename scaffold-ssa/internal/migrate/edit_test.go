package migrate

import (
	"go/format"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/change"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// In these files, the uses that denote the API package's variable are marked with a § before them.
func TestResolveUses(t *testing.T) {
	api := []*project.Package{{Dir: "api/v1", ImportPath: "example.com/op/api/v1", Name: "v1"}}
	for name, text := range map[string]string{
		"use/plain.go": `package use
import ("example.com/op/api/v1"; "example.com/other/v2"; "k8s.io/apimachinery/pkg/runtime/schema")
// v1.GroupVersion in a comment, and "v1.GroupVersion" in a string, are no uses.
var a schema.GroupVersion = v1.§GroupVersion
var b = unknown(v2.GroupVersion, v1.§GroupVersion.WithKind("A").GroupVersion(), "v1.GroupVersion")
var c = Unknown{GroupVersion: v1.§GroupVersion, Nested: []Other{{Key: v1.§GroupVersion.String()}}}
func d(v1 schema.GroupVersionKind) { _ = v1.GroupVersion() }
func e(x Unknown) { for range x.List { switch x.GroupVersion { case v1.§GroupVersion: go x.F(func() { _ = &v1.§GroupVersion }) } } }`,
		"use/dot.go": `package use
import . "example.com/op/api/v1"
var a = §GroupVersion
func b() { GroupVersion := 1; _ = GroupVersion }`,
		"api/v1/types.go": `package v1
type T struct{ GroupVersion string }
func (t T) Method() T { return T{GroupVersion: §GroupVersion.Group + t.GroupVersion} }
var Builder = &scheme.Builder{GroupVersion: §GroupVersion}
func captured(SchemeGroupVersion int) { _ = GroupVersion }`,
		"api/v1/outside_test.go": `package v1_test
import api "example.com/op/api/v1"
var GroupVersion = api.§GroupVersion
var _ = GroupVersion`,
	} {
		s := &project.Source{Path: name, Data: []byte(strings.ReplaceAll(text, "§", "")), Module: &project.Module{Dir: ".", Path: "example.com/op"}}
		var edits []change.Edit
		for _, offset := range resolveUses(s, api) {
			edits = append(edits, change.Edit{Start: offset, End: offset, Text: "§"})
		}
		if got, _ := change.Splice(s.Data, edits); string(got) != text {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

// moved is a file after its group has moved to doc.go, and that doc.go.
func moved(t *testing.T, name, text string) (files map[string]string, ok bool) {
	s := &project.Source{Path: name, Data: []byte(text)}
	pkg := &project.Package{Dir: ".", Sources: []*project.Source{s}}
	if _, _, err := s.Syntax(); err != nil || len(s.Markers("groupName")) == 0 {
		return nil, false
	}
	pkg.GroupMarkers, pkg.Name, pkg.Group = s.Markers("groupName"), s.AST().Name.Name, "a.example.com"
	for _, m := range pkg.GroupMarkers {
		if m.Value != pkg.Group {
			return nil, false // the scan refuses those
		}
	}
	p, plan := &project.Project{}, &Plan{}
	p.Dir = t.TempDir()
	if err := plan.moveGroup(p, pkg); err != nil {
		t.Fatal(err)
	}
	files = map[string]string{name: text}
	byFile := map[string][]change.Edit{}
	for _, e := range plan.Edits {
		byFile[e.Path] = append(byFile[e.Path], e)
	}
	for path, edits := range byFile {
		data, err := change.Splice([]byte(files[path]), edits)
		if err != nil {
			t.Fatal(err)
		}
		files[path] = string(data)
	}
	return files, true
}

const marker = "+groupName=a.example.com"

var groupCases = []struct{ text, want, doc string }{
	{"/*\nCopyright.\n*/\n\n// Package v1 is.\n// " + marker + "\npackage v1\n", "/*\nCopyright.\n*/\n\n// Package v1 is.\npackage v1\n", "/*\nCopyright.\n*/\n\n"},
	{"//go:build !js\n\n// Licensed.\n\n// Package v1 is.\n//\n// " + marker + "\npackage v1\n", "//go:build !js\n\n// Licensed.\n\n// Package v1 is.\npackage v1\n", "// Licensed.\n\n"},
	{"// Licensed.\n\n//" + marker + "\n\npackage v1", "// Licensed.\n\npackage v1", "// Licensed.\n\n"},
	{project.BOM + "// " + marker + "\npackage v1\n", project.BOM + "package v1\n", ""},
	{"/*\nPackage v1 is.\n" + marker + "\n*/\npackage v1\n", "/*\nPackage v1 is.\n*/\npackage v1\n", ""},
	{"package v1\n\n// " + marker + "\n// " + marker + "\nvar x = `\n// " + marker + "`\n", "package v1\n\nvar x = `\n// " + marker + "`\n", ""},
}

func TestMoveGroup(t *testing.T) {
	for _, c := range groupCases {
		for _, ends := range []func(string) string{change.ToLF, change.ToCRLF} {
			files, _ := moved(t, "info.go", ends(c.text))
			if doc := ends(c.doc + "// " + marker + "\n\npackage v1\n"); files["info.go"] != ends(c.want) || files["doc.go"] != doc {
				t.Errorf("%q gives %q", ends(c.text), files)
			}
		}
	}
}

func FuzzMoveGroup(f *testing.F) {
	for _, c := range groupCases {
		f.Add(c.text, false)
		f.Add(change.ToCRLF(c.text), true)
	}
	f.Fuzz(func(t *testing.T, text string, inDoc bool) {
		name := map[bool]string{true: "doc.go", false: "info.go"}[inDoc]
		files, ok := moved(t, name, text)
		if _, err := format.Source([]byte(text)); !ok || err != nil {
			t.Skip()
		}
		for name, text := range files {
			s := &project.Source{Path: name, Data: []byte(text)}
			if _, _, err := s.Syntax(); err != nil {
				t.Fatalf("%s no longer parses: %v\n%q", name, err, text)
			}
			if got, want := len(s.Markers("groupName")), map[bool]int{true: 1}[name == "doc.go"]; got != want {
				t.Fatalf("%s has %d markers:\n%q", name, got, text)
			}
		}
		if again, _ := moved(t, "doc.go", files["doc.go"]); again["doc.go"] != files["doc.go"] {
			t.Fatalf("a second run changes %q to %q", files["doc.go"], again["doc.go"])
		}
	})
}

func FuzzMakefile(f *testing.F) {
	for _, seed := range []string{"", "all:\n\techo", "all:\r\n\r\ngenerate::\r\n", "X = \\\n", project.BOM + "a:\n", "# BEGIN scaffold-ssa\nold\n# END scaffold-ssa\nlast:\n"} {
		f.Add(seed)
	}
	edit := func(t *testing.T, text, rules string) (project.Makefile, bool) {
		before, err := project.ParseMakefile("Makefile", text)
		if err != nil {
			return before, false
		}
		edits, err := Makefile(before, rules)
		if err != nil {
			return before, false
		}
		data, err := change.Splice([]byte(text), edits)
		if err != nil {
			t.Fatal(err)
		}
		after, err := project.ParseMakefile("Makefile", string(data))
		if err != nil {
			t.Fatalf("%v in %q", err, data)
		}
		if added, kept := strings.CutPrefix(after.Own(), before.Own()); !kept || strings.Trim(added, "\r\n") != "" {
			t.Fatalf("the project's own lines have changed from %q to %q", before.Own(), after.Own())
		}
		return after, true
	}
	f.Fuzz(func(t *testing.T, text string) {
		first, ok := edit(t, text, "A = 1\n")
		if !ok {
			t.Skip()
		}
		if second, _ := edit(t, first.Text, "A = 1\n"); second.Text != first.Text {
			t.Fatalf("a second run changes %q to %q", first.Text, second.Text)
		}
		if third, ok := edit(t, first.Text, "A = 2\n"); ok && (third.BlockValue("A") != "2" || third.Own() != first.Own()) {
			t.Fatalf("new rules give %q", third.Text)
		}
	})
}
