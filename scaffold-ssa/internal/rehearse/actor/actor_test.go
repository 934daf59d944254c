package actor

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/run"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/world"
)

func widget(t *testing.T) run.Sample {
	var version crdschema.Version
	fixture.Must(t, yaml.Unmarshal([]byte(`
schema:
  openAPIV3Schema:
    properties:
      status: {properties: {conditions: {items: {properties: {type: {}, status: {}}}}}}
      spec:
        required: [size]
        properties:
          size: {type: integer}
          mode: {enum: [fast, safe]}
          disk: {type: string}
          note: {type: string}
          paused: {type: boolean}
          ports:
            x-kubernetes-list-map-keys: [name]
            items: {properties: {name: {}, open: {}, code: {default: 200}}}`), &version))
	objects, err := jsonobj.DecodeAll([]byte(`
metadata: {name: w, labels: {a.io/b: c}}
spec: {size: 1, mode: fast, disk: 9Gi, ports: [{name: a, open: true}, {name: b}]}`))
	fixture.Must(t, err)
	return run.Sample{
		Object: &unstructured.Unstructured{Object: objects[0]},
		Kind:   crdschema.KindVersion{Version: &version},
	}
}

func TestVariations(t *testing.T) {
	sample := widget(t)
	var got []string
	for _, vary := range Variations(sample) {
		v := vary()
		text := strings.TrimPrefix(v.Description.When, "after ")
		if values := v.Description.Values; !strings.HasSuffix(text, "dropped") {
			text += " to " + string(jsonobj.Encode(values[len(values)-1]))
		}
		got = append(got, text)
		changed := run.Changed(run.NewObject(sample.Object.Object), run.NewObject(v.Content))
		field, _, _ := strings.Cut(text, " ")
		if !slices.ContainsFunc(changed, func(p run.Path) bool { return strings.HasPrefix(p.String(), field) }) {
			t.Errorf("%s changes %q", text, changed)
		}
	}
	want := []string{
		"metadata.labels[a.io/b] is dropped", "spec.disk is dropped", "spec.mode is dropped", "spec.ports is dropped",
		"spec.ports[name=a].open is dropped", "spec.ports[name=b] is dropped",
		"spec.paused is set to true", `spec.disk is changed to "10Gi"`, `spec.mode is changed to "safe"`,
		"spec.ports[name=a].open is changed to false", "spec.ports[name=a].code is set to 201",
		"spec.ports[name=b].code is set to 201", "spec.size is changed to 2",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	if got := string(jsonobj.Encode(WithoutOptional(sample)["spec"])); got != `{"size":1}` {
		t.Errorf("without its optional fields: %s", got)
	}
}

func TestNeighboursTakeBackAllThatTheyAdd(t *testing.T) {
	const mark = "neighbour10"
	sample := widget(t)
	content := sample.Object.DeepCopy()
	addMetadata(content, mark)
	addItem(content, sample.Kind.Schema(), mark)
	addCondition(content, sample.Kind.Schema(), mark)
	var got []string
	for _, path := range markedPaths(run.NewObject(content.Object), mark) {
		got = append(got, strings.ReplaceAll(path.String(), mark, "M"))
	}
	want := []string{
		"metadata.finalizers[example.net/M]", "metadata.labels[example.net/M]", "spec.ports[name=M]",
		"status.conditions[type=M]",
	}
	if !slices.Equal(got, want) || strings.Contains(string(jsonobj.Encode(content.Object)), "reason") {
		t.Errorf("got %q in %v", got, content.Object)
	}
	removeMarked(content)
	if text := string(jsonobj.Encode(content.Object)); strings.Contains(text, mark) || !strings.Contains(text, `"b"`) {
		t.Errorf("afterwards: %s", text)
	}
}

func TestWhatTheEditorEdits(t *testing.T) {
	objects, err := jsonobj.DecodeAll([]byte(`
metadata:
  labels: {b: x, a: v1, example.net/neighbour10: "true"}
  managedFields: [{manager: m, fieldsV1: {"f:metadata": {"f:labels": {}}, "f:status": {"f:url": {}}}}]
spec: {replicas: 1, template: {spec: {containers: [{name: c, image: "app:1.9", tty: true}]}}}
status: {url: u, observedGeneration: 1, conditions: [{type: T, status: "True", at: "2026-01-01T00:00:00Z"}]}`))
	fixture.Must(t, err)
	object := &world.Object{ID: run.ID{Kind: "Deployment"}, Last: run.NewObject(objects[0])}
	for want, target := range map[string]Target{
		`spec.template.spec.containers[name=c].image="app:1.10", a default`: Content,
		`spec.replicas=2, a default`:                                        Replicas,
		`metadata.labels.a="v2"`:                                            Label,
		`status.url="ux"`:                                                   Status,
	} {
		var got string
		for _, edit := range target.editsOf(object) {
			got += edit.Path.String() + "=" + edit.Value
			if edit.WasDefault {
				got += ", a default"
			}
		}
		if got != want {
			t.Errorf("want %s, got %s", want, got)
		}
	}
}
