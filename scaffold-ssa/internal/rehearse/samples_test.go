package rehearse

import (
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster/clustertest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/specimen"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/checks"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

func crdOf(t *testing.T, kind string) *crdschema.CRD {
	const text = `
metadata: {name: PLURAL.shop.example.com}
spec:
  group: shop.example.com
  scope: Namespaced
  names: {kind: KIND, plural: PLURAL}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, required: [size], properties: {size: {type: integer}, colour: {type: string}}}`
	var crd crdschema.CRD
	names := strings.NewReplacer("KIND", kind, "PLURAL", strings.ToLower(kind)+"s")
	fixture.Must(t, yaml.Unmarshal([]byte(names.Replace(text)), &crd))
	return &crd
}

func TestObjects(t *testing.T) {
	documents, err := jsonobj.DecodeAll([]byte(`
- {apiVersion: shop.example.com/v1, kind: Widget, metadata: {name: a, uid: x}, spec: {size: 1, odd: 1, colour: null}}
- {apiVersion: shop.example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 1}}
- {apiVersion: shop.example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 2}}
- {apiVersion: shop.example.com/v1, kind: Widget, metadata: {name: stub}, spec: null}
- {apiVersion: shop.example.com/v1, kind: Gadget, metadata: {name: stub}, spec: {foo: bar}}
- {apiVersion: shop.example.com/v1, kind: Novelty, metadata: {name: new}, spec: {size: 1}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: beside}}
- {resources: [a.yaml]}`))
	fixture.Must(t, err)
	var filed []specimen.SampleFile
	for _, document := range documents {
		filed = append(filed, specimen.SampleFile{Object: document, File: "samples.yaml"})
	}
	old := []*crdschema.CRD{crdOf(t, "Widget"), crdOf(t, "Gadget")}
	objects := SortObjects(filed, append(slices.Clone(old), crdOf(t, "Novelty")), old)
	fixture.Must(t, objects.Search(t.Context(), clustertest.Start(t)))

	var got []string
	for _, sample := range objects.Samples {
		spec, _ := sample.Object.Object["spec"].(jsonobj.Object)
		name := sample.Object.GetName()
		if sample.IsGenerated {
			name = "searched"
		}
		got = append(got, sample.Object.GetKind()+" "+name+" "+strings.Join(jsonobj.Keys(spec), "+"))
	}
	want := []string{"Widget a size", "Widget a-2 size", "Gadget searched colour+size", "Gadget searched size"}
	if !slices.Equal(got, want) || objects.Samples[0].Object.GetUID() != "" {
		t.Errorf("got %q", got)
	}
	if len(objects.Others) != 1 || len(objects.Skipped) != len(checks.Names()) ||
		!strings.Contains(objects.Skipped[0].Subject, "Novelty") {
		t.Errorf("others: %v; skipped: %v", objects.Others, objects.Skipped)
	}
}

func TestAKindIsSkippedIfTheSearchCannotInstallIt(t *testing.T) {
	crds := []*crdschema.CRD{crdOf(t, "Widget")}
	crds[0].Name = "misnamed"
	objects := SortObjects(nil, crds, crds)
	fixture.Must(t, objects.Search(t.Context(), clustertest.Start(t)))
	if len(objects.Skipped) != len(checks.Names()) ||
		!strings.Contains(objects.Skipped[0].Reason, "the server refuses the CRD") {
		t.Errorf("skipped: %v", objects.Skipped)
	}
}

func TestExamplesStandInForSamples(t *testing.T) {
	object := func(kind, name, spec string) string {
		return "---\n{apiVersion: shop.example.com/v1, kind: " + kind +
			", metadata: {name: '" + name + "'}, spec: " + spec + "}\n"
	}
	const others = `---
{apiVersion: v1, kind: Secret, metadata: {name: login}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: admin}}
`
	dir := t.TempDir()
	fixture.Write(t, dir, fixture.Files{
		"docs/examples/a.yaml": object("Widget", "same-fields", "{size: 2, colour: red}") +
			object("Widget", "refused", "{colour: red}") + object("Widget", "${NAME}", "{size: 1}"),
		"docs/examples/0.yml":    object("Widget", "coloured", "{size: 1, colour: red}") + others,
		"example/simple.yaml":    object("Widget", "simple", "{size: 1}") + object("Widget", "installed", "{size: 1}"),
		"example/tiny.yaml":      object("Widget", "a-tiny", "{size: 1}"),
		"example/broken.yaml":    "shop.example.com/v1: [",
		"example/sampled.yaml":   object("Sampled", "unused", "{size: 1, colour: a-tiny}"),
		"example/gadget.yaml":    object("Gadget", "refused", "{size: large}"),
		"test/examples/a.yaml":   object("Gadget", "of-a-test", "{size: 1}"),
		"production/gadget.yaml": object("Gadget", "no-example", "{size: 1}"),
	})
	own, err := jsonobj.DecodeAll([]byte(object("Sampled", "own", "{size: 1}") + object("Widget", "installed", "{}")))
	fixture.Must(t, err)
	install := &deploy.Install{CRDs: []*crdschema.CRD{crdOf(t, "Widget"), crdOf(t, "Gadget"), crdOf(t, "Sampled")}}
	install.Objects = append(install.Objects, deploy.Named(own[1]))
	objects := SortObjects([]specimen.SampleFile{{Object: own[0]}}, install.CRDs, install.CRDs)
	fixture.Must(t, objects.FindExamples(&Operator{ws: workspace.InPlace(dir)}, install))
	fixture.Must(t, objects.Search(t.Context(), clustertest.Start(t)))

	var got []string
	for _, sample := range objects.Samples {
		if sample.IsGenerated {
			got = append(got, "a generated "+sample.Object.GetKind())
		} else {
			got = append(got, sample.Object.GetName())
		}
	}
	for _, other := range objects.Others {
		got = append(got, other.GetName())
	}
	want := []string{"own", "a-tiny", "coloured", "a generated Gadget", "a generated Gadget", "login"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
