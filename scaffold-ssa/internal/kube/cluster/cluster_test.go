package cluster_test

import (
	"io"
	"slices"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster/clustertest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

var asFirst = cluster.ApplyOptions{Manager: "first"}

// widgets installs the test's CRD on a new server.
func widgets(t *testing.T) (*cluster.Cluster, *crdschema.CRD, *cluster.Resource) {
	t.Helper()
	var crd *crdschema.CRD
	text := fixture.Load[struct{}](t, "testdata/widgets.txtar").Files["crd.yaml"]
	fixture.Must(t, yaml.UnmarshalStrict([]byte(text), &crd))
	crd.Spec.Conversion = crdschema.ByWebhook()
	c := clustertest.Start(t)
	fixture.Must(t, c.Install(t.Context(), crd))
	resource, err := c.Resource(crdschema.Served(crd)[1])
	fixture.Must(t, err)
	return c, crd, resource
}

func object(t *testing.T, text string) jsonobj.Object {
	t.Helper()
	o, err := jsonobj.Decode([]byte(text))
	fixture.Must(t, err)
	return o
}

func TestInstallServesThatRevision(t *testing.T) {
	c, crd, resource := widgets(t)
	ctx := t.Context()
	tighter := crd.DeepCopy()
	tighter.Spec.Versions[1].Schema.OpenAPIV3Schema.Required = []string{"size"}
	fixture.Must(t, c.Install(ctx, tighter))
	if err := resource.ApplyFields(ctx, "a", jsonobj.Object{}, asFirst); !cluster.IsRefusal(err) {
		t.Errorf("straight after the update, its rule gives %v", err)
	}

	otherScope := crd.DeepCopy()
	otherScope.Spec.Scope = apiextensionsv1.ClusterScoped
	if err := c.Install(ctx, otherScope); !cluster.IsRefusal(err) {
		t.Errorf("an update of the scope gives %v", err)
	}
	fixture.Must(t, c.Validate(ctx, otherScope))
	otherScope.Spec.Scope = "Sideways"
	if err := c.Validate(ctx, otherScope); !cluster.IsRefusal(err) {
		t.Errorf("a CRD that is not valid gives %v", err)
	}
	fixture.Must(t, c.Failure())
}

func TestRefusalsNameTheirFields(t *testing.T) {
	_, _, resource := widgets(t)
	ctx := t.Context()
	for text, field := range map[string]string{
		`{"size":10}`:      "size",
		`{"size":"large"}`: "size",
		`{"color":"red"}`:  "color",
	} {
		objections := cluster.Objections(resource.ApplyFields(ctx, "a", object(t, text), asFirst))
		if len(objections) != 1 || objections[0].Field != field {
			t.Errorf("%s gives %+v", text, objections)
		}
	}

	fixture.Must(t, resource.ApplyFields(ctx, "a", object(t, `{"size":1}`), asFirst))
	err := resource.ApplyFields(ctx, "a", object(t, `{"size":2}`), cluster.ApplyOptions{Manager: "second"})
	if conflicts, _ := cluster.Conflicts(err); len(conflicts) != 1 || conflicts[0].Field != ".size" {
		t.Errorf("a conflict gives %v", err)
	}
	if cluster.IsRefusal(io.EOF) || cluster.IsRefusal(apierrors.NewTooManyRequests("busy", 1)) {
		t.Error("a server that does not answer has refused nothing")
	}
}

func TestOwnership(t *testing.T) {
	_, _, resource := widgets(t)
	sent := object(t, `{"size":1,"ports":[{"port":80,"name":"web"}]}`)
	fixture.Must(t, resource.ApplyFields(t.Context(), "a", sent, asFirst))
	stored, err := resource.Get(t.Context(), "a")
	fixture.Must(t, err)
	if lost := jsonobj.Missing(sent, stored.Object, nil); len(lost) > 0 {
		t.Errorf("the other version's schema has pruned %s", jsonobj.Describe(lost))
	}
	size := crdschema.Path{"size"}
	if !cluster.Owns(stored, "first", size) || cluster.Owns(stored, "second", size) {
		t.Error("the first manager alone must own the size")
	}

	owned, _ := cluster.OwnershipOf(stored, "first", "")
	const item = `.ports[port=80,protocol="TCP"]`
	for text, want := range map[string][]string{
		`{"size":1,"ports":[{"port":80,"name":"web"}]}`: nil, // the other key comes from a default
		`{"ports":[{"port":80}]}`:                       {item + ".name", ".size"},
		`{"size":1,"ports":[{"port":81}]}`:              {item},
	} {
		if got := owned.NotIn(object(t, text)); !slices.Equal(got, want) {
			t.Errorf("beyond %s it owns %q, want %q", text, got, want)
		}
	}
}
