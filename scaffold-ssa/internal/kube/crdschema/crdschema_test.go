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

func parse(t *testing.T, text string) *Schema {
	t.Helper()
	var s Schema
	fixture.Must(t, yaml.UnmarshalStrict([]byte(text), &s))
	return &s
}

func TestFlattenMergesAllOf(t *testing.T) {
	for given, want := range map[string]string{
		`{maxLength: 5, minLength: 1, allOf: [{maxLength: 9, minLength: 2}]}`: `{maxLength: 5, minLength: 2}`,
		`{enum: [a, b], allOf: [{allOf: [{enum: [b, c]}]}]}`:                  `{enum: [b]}`,
		`{allOf: [{pattern: a}, {pattern: a}, {pattern: b}]}`:                 `{pattern: a, allOf: [{pattern: b}]}`,
		`{items: {maximum: 3}, allOf: [{items: {maximum: 2}}]}`:               `{items: {maximum: 2}}`,
	} {
		got := Property(Flatten(parse(t, `properties: {x: `+given+`}`)), "x")
		if !reflect.DeepEqual(got, parse(t, want)) {
			t.Errorf("%s gives %v", given, got)
		}
	}
}

func TestPathOfStopsWhereTheSchemaEnds(t *testing.T) {
	s := parse(t, `properties: {a.b: {}, ports: {items: {properties: {name: {}}}}}`)
	for field, want := range map[string]Path{
		`ports[0].name`:           {"ports", Each, "name"},
		`.ports[name="a.]"].name`: {"ports", Each, "name"},
		`ports[0].other.deeper`:   {"ports", Each, "other"},
		`a.b`:                     {"a.b"},
	} {
		if got := PathOf(s, field); !slices.Equal(got, want) {
			t.Errorf("%s gives %q", field, got)
		}
	}
}
