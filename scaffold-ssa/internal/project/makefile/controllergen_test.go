package makefile

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func TestCRDOptions(t *testing.T) {
	c := fixture.Load[map[string]CRDOptions](t, "testdata/options.txtar")
	for _, how := range []fixture.SaveAs{{}, {BOM: true, CRLF: true, NoFinalNewline: true}} {
		dir := t.TempDir()
		for name, text := range c.Files {
			fixture.Write(t, dir, fixture.Files{name: how.Apply(text)})
		}
		for name, want := range c.Header {
			f, err := Parse("Makefile", fixture.Read(t, dir, name+"/Makefile"))
			fixture.Must(t, err)
			if diff := cmp.Diff(want, f.CRDOptions(os.DirFS(filepath.Join(dir, name)))); diff != "" {
				t.Errorf("%s, saved as %+v:\n%s", name, how, diff)
			}
		}
	}
}

func TestCovers(t *testing.T) {
	for pattern, want := range map[string]bool{
		"...": true, "api/...": true, "api/v1": true, "api/v1/...": true, "example.com/op/api/...": true,
		"api": false, "api/v1beta1/...": false, "ap/...": false, "example.com/other/...": false,
	} {
		if got := (CRDOptions{Paths: []string{pattern}}).Covers("api/v1", "example.com/op/api/v1"); got != want {
			t.Errorf("%s: got %v", pattern, got)
		}
	}
}
