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

func TestNeighboursTakeBackAllThatTheyAdd(t *testing.T) {
	const mark = "neighbour10"
	sample := widget(t)
	content := sample.Object.DeepCopy()
	addMetadata(content, mark, false)
	addItems(content, sample.Kind.Schema(), mark)
	addCondition(content, sample.Kind.Schema(), mark)
	var got []string
	for _, path := range markedPaths(run.NewObject(content.Object), mark) {
		got = append(got, strings.ReplaceAll(path.String(), mark, "M"))
	}
	want := []string{
		"metadata.annotations[example.net/M]", "metadata.finalizers[example.net/M]", "metadata.labels[example.net/M]",
		"spec.ports[name=M]", "status.conditions[type=M]",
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
		``:                       Zeros,
		`metadata.labels.a="v2"`: Label,
		`status.url="ux"`:        Status,
	} {
		var got string
		for _, edit := range target.editsOf(object, "") {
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

func TestNeighboursAddToTheListsOfBuiltInKinds(t *testing.T) {
	for text, want := range map[string]string{
		"{kind: Deployment, spec: {template: {spec: {containers: [{name: c}]}}}}": "env containers volumes",
		"kind: ServiceAccount":                       "imagePullSecrets secrets",
		"{kind: RoleBinding, subjects: [{name: a}]}": "subjects",
		"kind: Secret":                               "data",
	} {
		objects, err := jsonobj.DecodeAll([]byte(text))
		fixture.Must(t, err)
		content := &unstructured.Unstructured{Object: objects[0]}
		addItems(content, nil, "neighbour10")
		var lists []string
		for _, path := range markedPaths(run.NewObject(content.Object), "neighbour10") {
			lists = append(lists, path.Parent().Last())
		}
		if got := strings.Join(lists, " "); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}
