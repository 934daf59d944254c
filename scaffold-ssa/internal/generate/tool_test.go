package generate

import (
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
)

func TestControllerToolsIsTheLinkedOne(t *testing.T) {
	if want := "sigs.k8s.io/controller-tools " + ControllerTools().Version + "\n"; !strings.Contains(fixture.Read(t, fixture.Repository(), "go.mod"), want) {
		t.Errorf("go.mod does not require %s", want)
	}
}

func TestGeneratorFollowsClientGo(t *testing.T) {
	const pinned = project.BlockBegin + "\n" + project.VersionVar + " ?= v0.36.1\n" + project.BlockEnd + "\n"
	for _, c := range []struct{ requires, makefile, generator, want string }{
		{requires: "require k8s.io/client-go v0.34.1", want: "v0.34.13"},
		{requires: "require k8s.io/apimachinery v0.35.0", want: "v0.35.12"},
		{requires: "require k8s.io/client-go v0.29.3", want: "v0.32.9"},
		{requires: "require k8s.io/client-go v0.41.2", want: "v0.41.2"},
		{requires: "require k8s.io/client-go v12.0.0+incompatible\nreplace k8s.io/client-go => k8s.io/client-go v0.33.0", want: "v0.33.13"},
		{requires: "require k8s.io/client-go v0.36.3", makefile: pinned, want: "v0.36.1"},
		{requires: "require k8s.io/client-go v0.37.0", makefile: pinned, want: "v0.37.2"},
		{requires: "require k8s.io/client-go v0.25.0", want: "to v0.26 or later"},
		{requires: "require k8s.io/client-go v0.35.0", generator: project.ControllerGen, want: "v0.21.0"},
		{requires: "require k8s.io/client-go v0.33.0", generator: project.ControllerGen, want: "to v0.34 or later"},
	} {
		dir := fixture.New(t, fixture.Shop(), fixture.Files{"go.mod": "module example.com/op\n" + c.requires + "\n", "Makefile": c.makefile})
		p, err := project.Scan(gotool.Runner{Dir: dir}, func(o *project.Options) { o.Generator = c.generator })
		if err != nil {
			t.Fatal(err)
		}
		if tool, err := ToolFor(p); err == nil && tool.Version != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %s, %v; want %s", c.requires, tool.Version, err, c.want)
		}
	}
}
