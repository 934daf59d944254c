package pipeline

import (
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// All that the project names reaches the rehearsal of both builds, whatever git says of it.
func TestARehearsalGetsWhatTheProjectNames(t *testing.T) {
	t.Parallel()
	c := fixture.Load[struct{}](t, "testdata/rehearsal-inputs.txtar")
	dir := fixture.NewModule(t, c.Files.Under("committed"))
	fixture.Commit(t, dir)
	fixture.Write(t, dir, c.Files.Under("later"))
	stage, err := workspace.Open(t.Context(), dir)
	fixture.Must(t, err)
	defer stage.Close()
	tree, err := project.ScanSource(stage.Workspace)
	fixture.Must(t, err)

	options := RehearseOptions{CheckOptions: CheckOptions{Against: "HEAD"}}
	today, old, err := readOperators(t.Context(), stage, tree, options)
	fixture.Must(t, err)
	for _, install := range []*deploy.Install{today.Install, old.Install} {
		env, args := install.Container.Env, install.Container.Args
		if env["TOKEN"] != "from-the-env-file" || env["LEVEL"] != "high" || len(args) != 3 || args[0] != "--from-cmd" {
			t.Fatalf("got %q and %q", env, args)
		}
		text := fixture.Read(t, "", strings.TrimPrefix(args[1], "--page=")) + fixture.Read(t, "", env["LOCAL"])
		if text != "page\nlocal\n" {
			t.Errorf("the paths lead to %q", text)
		}
	}
	if strings.HasPrefix(old.Install.Container.Args[1], "--page="+dir) {
		t.Error("the old build does not get its own revision of a file")
	}
	if got := old.Install.Borrowed; !slices.Equal(got, []string{"config/default/token.env", "local.txt"}) {
		t.Errorf("borrowed: %q", got)
	}
	fixture.Run(t, old.Install.ProjectDirs[0], "test", "-s", "secret.tmpl")
	fixture.Run(t, stage.Dir(), "test", "-s", "secret.tmpl")

	objects, findings, err := readObjects(stage.Original(), tree.Config, nil, today, old)
	fixture.Must(t, err)
	var names []string
	for _, sample := range objects.Samples {
		names = append(names, sample.Object.GetName())
	}
	for _, object := range objects.Others {
		names = append(names, object.GetKind()+" "+object.GetName())
	}
	if want := []string{"2024", "no", "1.10", "typed", "Secret login", "Secret generated"}; !slices.Equal(names, want) {
		t.Errorf("got %q", names)
	}
	fixture.Want{Findings: []fixture.WantFinding{
		{Rule: "sample-left-out", Says: []string{"nameless.yaml", "has no name"}},
		{Rule: "relative-path", Says: []string{"$(PROJECT_DIR)/pages/index.html"}},
	}}.Assert(t, report.Part{Findings: append(findings, today.Install.Findings...)})
}
