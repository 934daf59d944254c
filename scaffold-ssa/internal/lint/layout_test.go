package lint

import (
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

// The other rules need loaded types, and are tested in package pipeline.
func TestOldRuntime(t *testing.T) {
	for version, want := range map[string]string{"v0.21.0": "c.Patch(", "v0.22.4": "c.Status().Patch(", "v0.23.0": ""} {
		dir := fixture.New(t, fixture.Shop(), fixture.Files{"go.mod": "module example.com/op\n\nrequire " + project.ControllerRuntime + " " + version + "\n"})
		p, err := project.Scan(gotool.Runner{Dir: dir}, nil)
		if err != nil {
			t.Fatal(err)
		}
		findings := Project(p, false)
		if want == "" && len(findings) > 0 || want != "" && (len(findings) != 1 || findings[0].Position.String() != "go.mod:3" || !strings.Contains(findings[0].Fix, want)) {
			t.Errorf("%s: got %#v", version, findings)
		}
	}
}
