package gosource

import (
	"reflect"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func TestTypesAndTheirMarkers(t *testing.T) {
	c := fixture.Load[struct{ Markers map[string][]string }](t, "testdata/markers.txtar")
	for _, how := range []fixture.SaveAs{{}, {BOM: true, CRLF: true, NoFinalNewline: true}} {
		f := &File{Path: "types.go", Data: []byte(how.Apply(c.Files["types.go"]))}
		got := map[string][]string{}
		for _, decl := range f.Types() {
			for _, m := range decl.Markers {
				got[decl.Name()] = append(got[decl.Name()], strings.TrimSuffix(m.Name+"="+m.Value, "="))
				if !strings.HasPrefix(m.Text(), "+"+m.Name) || strings.ContainsAny(m.Text(), "\r\n") {
					t.Errorf("%+v: the offsets of %s give %q", how, m.Name, m.Text())
				}
			}
			if decl.IsObject() != (decl.Name() == "Near") {
				t.Errorf("%+v: %s is an object: %v", how, decl.Name(), decl.IsObject())
			}
		}
		if !reflect.DeepEqual(got, c.Header.Markers) {
			t.Errorf("%+v: got %q", how, got)
		}
	}
}

func TestBuilds(t *testing.T) {
	tagged := &File{Path: "a.go", Data: []byte("//go:build e2e\n\npackage a\n")}
	otherSystem := &File{Path: "a_plan9.go", Data: []byte("package a\n")}
	if tagged.Builds() || !tagged.Builds("e2e") || otherSystem.Builds() {
		t.Error("a file builds only with its tags, and on its platform")
	}
}
