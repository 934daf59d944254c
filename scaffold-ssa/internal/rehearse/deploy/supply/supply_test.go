package supply

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster/clustertest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/manager"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func load(t *testing.T, how fixture.SaveAs) (Project, map[string]string) {
	c := fixture.Load[map[string]string](t, "testdata/others.txtar")
	dir := t.TempDir() + "/with space"
	for name, text := range c.Files {
		fixture.Write(t, dir, fixture.Files{name: how.Apply(text)})
	}
	ws := workspace.InPlace(dir + "/shop")
	tree, err := project.ScanSource(ws)
	fixture.Must(t, err)
	main, err := manager.FindMain(tree.Sources, "", "manager")
	fixture.Must(t, err)
	return Project{Stage: ws, Main: main}, c.Header
}

func TestWhatTheRoleNamesIsSupplied(t *testing.T) {
	server := clustertest.Start(t)
	for _, how := range []fixture.SaveAs{{}, {CRLF: true, NoFinalNewline: true}} {
		p, want := load(t, how)
		install, err := deploy.Read(t.Context(), deploy.AllIn(p.Stage), config.Rehearse{})
		fixture.Must(t, err)
		fixture.Must(t, p.AddMissing(t.Context(), install))
		got := map[string]string{}
		for _, supplied := range install.Supplied {
			crd := crdschema.Find(install.OtherCRDs, supplied.Name)
			stored := crdschema.StorageOf(crd)
			got[crd.Name] = supplied.From + " " + string(crd.Spec.Scope) + " " + stored.Name
			if crdschema.HasStatus(stored) {
				got[crd.Name] += "+status"
			}
			fixture.Must(t, server.Validate(t.Context(), crd))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("saved as %+v:\n%s", how, diff)
		}
	}
}

func TestInModule(t *testing.T) {
	p, _ := load(t, fixture.SaveAs{})
	for name, want := range map[string]string{
		"example.com/others/config/crd":            "pools.tools.example.com volumes.tools.example.com",
		"example.com/others/config/crd/pools.yaml": "pools.tools.example.com",
		"example.com/others/api/route/v1":          "routes.route.openshift.io",
		"example.com/others/none":                  "has neither a CRD nor the Go type of a Kind there",
		"example.com/stranger/crds":                "in no module that go.mod requires",
	} {
		crds, err := p.InModule(t.Context(), name)
		var got []string
		for _, crd := range crds {
			got = append(got, crd.Name)
		}
		if strings.Join(got, " ") != want && (err == nil || !strings.HasSuffix(err.Error(), want)) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
