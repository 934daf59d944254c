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
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/checks"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/deploy"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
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

func TestAdviceIsConfigThatWeTake(t *testing.T) {
	for log, want := range map[string]string{
		"POD_NAME is not set\nmain.main\n\t/src/main.go:12\n": "env: {POD_NAME: VALUE}",
		`no matches for kind \"Certificate\" in version`:      "the CRD of Certificate",
		`Error: required flag(s) "region" not set`:            "args: [--region=VALUE]",
		"listen tcp :9090: bind: address already in use":      "127.0.0.1:0",
		"something that nobody has foreseen, with IS_SET set": "main: cmd",
	} {
		install := &deploy.Install{Container: deploy.Container{Env: map[string]string{"IS_SET": ""}}}
		text := withAdvice(&world.NotStarted{Build: &world.Build{Install: install}, Log: log}).Error()
		_, advice, _ := strings.Cut(text, "for example:\n")
		firstLine, _, _ := strings.Cut(log, "\n")
		err := new(config.Config).Add(config.File, []byte(advice))
		showsCause := strings.Contains(text, firstLine) && !strings.Contains(text, ".go")
		if err != nil || !strings.Contains(advice, want) || !showsCause {
			t.Errorf("%v:\n%s", err, text)
		}
	}
}
