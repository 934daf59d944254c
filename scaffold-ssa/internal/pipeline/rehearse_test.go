package pipeline

import (
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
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

func TestEachRevisionGetsTheCRDsOfItsOwnModules(t *testing.T) {
	t.Parallel()
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: NAME},
  spec: {names: {plural: a}, versions: [{name: v1, schema: {}}]}}`
	goMod := func(dir string) string {
		return "module example.com/shop\ngo 1.24\nrequire example.com/db v1.0.0\nreplace example.com/db => ./" + dir
	}
	c := fixture.Load[struct{}](t, "testdata/rehearsal-inputs.txtar")
	dir := fixture.Dir(t)
	fixture.Write(t, dir, c.Files.Under("committed"), c.Files.Under("later"), fixture.Files{
		"go.mod": goMod("db1"),
		config.File: `rehearse:
  crds: [example.com/db/crds, example.com/db/added]
  services: [{name: db, command: [sh], port: 15432}]
  args: [--db=$(DB_PORT)]`,
		"db1/go.mod": "module example.com/db", "db1/crds/a.yaml": strings.ReplaceAll(crd, "NAME", "old"),
		"db2/go.mod": "module example.com/db", "db2/crds/a.yaml": strings.ReplaceAll(crd, "NAME", "new"),

		"db2/added/a.yaml": strings.ReplaceAll(crd, "NAME", "added"),
	})
	fixture.Commit(t, dir)
	fixture.Write(t, dir, fixture.Files{"go.mod": goMod("db2")})
	stage, err := workspace.Open(t.Context(), dir)
	fixture.Must(t, err)
	defer stage.Close()
	tree, err := project.ScanSource(stage.Workspace)
	fixture.Must(t, err)
	options := RehearseOptions{CheckOptions: CheckOptions{Against: "HEAD"}}
	today, old, err := readOperators(t.Context(), stage, tree, options)
	fixture.Must(t, err)

	for want, install := range map[string]*deploy.Install{"new added": today.Install, "old added": old.Install} {
		var got []string
		for _, crd := range install.OtherCRDs {
			got = append(got, crd.Name)
		}
		if strings.Join(got, " ") != want || !slices.Contains(install.Container.Args, "--db=15432") {
			t.Errorf("want %s and the service's port, got %q and %q", want, got, install.Container.Args)
		}
	}
}
