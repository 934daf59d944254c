package shipped

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

const widgets = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.shop.example.com}
spec:
  group: shop.example.com
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          sizes:
            type: array
            items: {type: integer, maximum: 10}
          labels:
            type: object
            additionalProperties: {type: string}
`

type wantSource struct {
	Maximum           float64
	NotApplied, Error string
}

// find returns the sources of testdata/sources.txtar by name, after replacing pairs of texts in its files.
func find(t *testing.T, how fixture.SaveAs, oldAndNew ...string) (map[string]*Source, map[string]wantSource) {
	c := fixture.Load[map[string]wantSource](t, "testdata/sources.txtar")
	tree := fstest.MapFS{}
	for name, text := range c.Files.Replacing("CRD\n", widgets).Replacing(oldAndNew...) {
		tree[name] = &fstest.MapFile{Data: []byte(how.Apply(text))}
	}
	sources := map[string]*Source{}
	for _, source := range Find(tree, slices.Sorted(maps.Keys(tree))) {
		sources[source.Name] = source
	}
	return sources, c.Header
}

var editors = []fixture.SaveAs{{}, {BOM: true, CRLF: true}}

func TestFindAndBuild(t *testing.T) {
	for _, how := range editors {
		sources, wanted := find(t, how)
		if names := slices.Sorted(maps.Keys(sources)); !slices.Equal(names, slices.Sorted(maps.Keys(wanted))) {
			t.Fatalf("%+v: found %q", how, names)
		}
		for name, want := range wanted {
			got := wantSource{NotApplied: sources[name].NotApplied}
			crds, err := sources[name].Build()
			if err != nil && want.Error != "" && strings.Contains(err.Error(), want.Error) {
				got.Error = want.Error
			}
			if len(crds) == 1 {
				got.Maximum = maximumOf(crds[0])
			}
			if got != want {
				t.Errorf("%+v: %s gives %+v and %v, want %+v", how, name, got, err, want)
			}
		}
		for _, name := range []string{"config/strict", "broken"} {
			if crds, err := sources[name].Unpatched(); len(crds) != 1 || maximumOf(crds[0]) != 10 {
				t.Errorf("%+v: without patches, %s gives %v, %v", how, name, crds, err)
			}
		}
	}
}

func maximumOf(crd *crdschema.CRD) float64 {
	return *crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["sizes"].Items.Schema.Maximum
}

func TestOnlyWhatAffectsCRDsChangesASource(t *testing.T) {
	before, _ := find(t, fixture.SaveAs{})
	otherManager, _ := find(t, fixture.SaveAs{}, "replicas: 2", "replicas: 3")
	otherPatch, _ := find(t, fixture.SaveAs{}, "value: 5", "value: 6")
	const name = "config/strict"
	if !before[name].SameAs(otherManager[name]) || before[name].SameAs(otherPatch[name]) {
		t.Error("want a change to the base's patch to count, and none to the Deployment's")
	}
}

func TestLocator(t *testing.T) {
	for _, how := range editors {
		sources, _ := find(t, how)
		for _, c := range []struct{ source, crd, version, field, want string }{
			{"config/strict", "widgets", "v1", "sizes [*]", "config/crd/bases/widgets.yaml:14"},
			{"config/strict", "widgets", "v1", "labels [*]", "config/crd/bases/widgets.yaml:17"},
			{"config/strict", "widgets", "v1", "labels gone", "config/crd/bases/widgets.yaml:15"},
			{"config/strict", "widgets", "v2", "sizes", "config/crd/bases/widgets.yaml:7"},
			{"config/strict", "widgets", "", "", "config/crd/bases/widgets.yaml:4"},
			{"config/strict", "gadgets", "v1", "sizes", "config/strict/kustomization.yaml:1"},
			{"install.yaml", "widgets", "v1", "sizes", "install.yaml:14"},
			{"chart/templates/widgets.yaml", "widgets", "v1", "sizes", "chart/templates/widgets.yaml:13"},
		} {
			crd := &crdschema.CRD{}
			crd.Name = c.crd + ".shop.example.com"
			if got := sources[c.source].Locator()(crd, c.version, strings.Fields(c.field)); got.String() != c.want {
				t.Errorf("%+v: %+v is at %s", how, c, got)
			}
		}
	}
}
