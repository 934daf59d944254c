package crdschema

import (
	"reflect"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func load(t *testing.T) *CRD {
	t.Helper()
	var crd CRD
	text := fixture.Load[struct{}](t, "testdata/crd.txtar").Files["crd.yaml"]
	fixture.Must(t, yaml.UnmarshalStrict([]byte(text), &crd))
	return &crd
}

func TestAllGoesInOrder(t *testing.T) {
	var got []string
	for at, schema := range All(WithoutDescriptions(load(t)).Spec.Versions[0].Schema.OpenAPIV3Schema) {
		got = append(got, at.String()+schema.Description)
	}
	if want := []string{"", "labels", "labels[*]", "ports", "ports[*]", "ports[*].name"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestVersionsDiffer(t *testing.T) {
	crd := load(t)
	if VersionsDiffer(crd) || !reflect.DeepEqual(crd, load(t)) {
		t.Error("descriptions must make no difference, and stay")
	}
	delete(VersionOf(crd, "v2").Schema.OpenAPIV3Schema.Properties, "ports")
	if !VersionsDiffer(crd) {
		t.Error("a field less makes no difference")
	}
}
