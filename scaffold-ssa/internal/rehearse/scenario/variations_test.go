package scenario

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/recording"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rehearse/state"
)

func widget(t *testing.T) recording.Sample {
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
	return recording.Sample{
		Object: &unstructured.Unstructured{Object: objects[0]},
		Kind:   crdschema.KindVersion{Version: &version},
	}
}

func TestVariations(t *testing.T) {
	sample := widget(t)
	var got []string
	for _, v := range variationsOf(sample) {
		text := strings.TrimPrefix(v.deed.When, "after ")
		if v.edit.Op != "remove" {
			text += " to " + string(jsonobj.Encode(v.edit.Value))
		}
		got = append(got, text)
		if varied := patched(sample.Object.Object, v.edit); varied["spec"] == nil {
			t.Errorf("%s gives %v", text, varied)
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
	if got := string(jsonobj.Encode(withoutOptional(sample)["spec"])); got != `{"size":1}` {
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
	for _, path := range markedPaths(state.NewObject(content.Object), mark) {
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
