package rewrite

import (
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
)

// The snippet is advice, so both of its forms must compile.
func TestSnippetCompiles(t *testing.T) {
	c := fixture.Load[struct{}](t, "testdata/caller.txtar")
	dir := fixture.New(t, c.Files)
	p := snapshottest.Model(t, dir)
	builders := project.Builders{Generated: map[*project.Kind]string{p.Kinds[0]: fixture.Module + "/builders/v1"}}

	for version, call := range map[string]string{"v0.22.0": "c.Apply(", "v0.21.0": "c.Patch("} {
		goMod := "module " + fixture.Module + "\nrequire " + gomod.ControllerRuntime + " " + version
		m, err := gomod.Parse("go.mod", []byte(goMod), "")
		fixture.Must(t, err)
		withRuntime := *p
		withRuntime.Modules = gomod.Modules{m}
		text := UsageSnippet(&withRuntime, builders, nil)
		if !fixture.HasAll(text, call, "WithSize(1)") {
			t.Errorf("for controller-runtime %s:\n%s", version, text)
		}
		importLine, body, _ := strings.Cut(text, "\n")
		caller := strings.NewReplacer("IMPORT", importLine, "SNIPPET", body).Replace(c.Files["caller.go.in"])
		fixture.Write(t, dir, fixture.Files{"callers/" + version + "/caller.go": caller})
	}
	fixture.Run(t, dir, "go", "build", "./callers/...")
}
