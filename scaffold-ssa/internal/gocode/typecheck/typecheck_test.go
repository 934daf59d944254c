package typecheck

import (
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func TestProblemsNameTheCause(t *testing.T) {
	files := fixture.Load[struct{}](t, "testdata/broken.txtar").Files
	dir := fixture.Dir(t)
	fixture.Write(t, dir, files)
	m, err := gomod.Parse("go.mod", []byte(files["go.mod"]), "")
	fixture.Must(t, err)
	loaded, err := Load(t.Context(), workspace.InPlace(dir), m, []string{"./..."})
	if err != nil || len(loaded) != 3 {
		t.Fatalf("got %v, %v", loaded, err)
	}
	for _, pkg := range loaded {
		if pkg.Name != "sound" {
			if len(pkg.Problems) != 1 || !strings.HasPrefix(pkg.Problems[0], "broken/broken.go:3:") {
				t.Errorf("%s has %q", pkg.Name, pkg.Problems)
			}
			continue
		}
		at, ok := pkg.Position(pkg.Types.Scope().Lookup("Size").Pos())
		if !pkg.Builds() || !ok || at.String() != "sound/sound.go:3" {
			t.Errorf("the sound package has %q, and its variable is at %s", pkg.Problems, at)
		}
	}
}
