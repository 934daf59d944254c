package generate

import (
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func TestGeneratorFollowsClientGo(t *testing.T) {
	type header struct {
		Generator string
		// Version is the one that is chosen, unless there is an Error.
		Version string
		Error   []string
	}
	for _, c := range fixture.LoadAll[header](t, "testdata/versions") {
		t.Run(c.Name, func(t *testing.T) {
			dir := fixture.New(t, c.Files)
			tree, err := project.Scan(workspace.InPlace(dir), nil)
			fixture.Must(t, err)
			tool, err := ToolFor(tree, c.Header.Generator)
			if c.Header.Error != nil {
				fixture.Want{Error: c.Header.Error}.AssertRefusal(t, dir, func() error { return err })
			} else if err != nil || tool.Version != c.Header.Version {
				t.Errorf("got %s, %v", tool.Version, err)
			}
		})
	}
}
