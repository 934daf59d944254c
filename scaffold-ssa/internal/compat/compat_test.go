package compat

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// The table of changes, from Go source to exit status, is in package pipeline.
// These are the differences that no marker can write.
func TestDifferencesThatNoMarkerWrites(t *testing.T) {
	crd := func(versions string) []*project.CRD {
		var parsed project.CRD
		if err := yaml.UnmarshalStrict([]byte("metadata: {name: a}\nspec: {names: {kind: A, plural: as}, versions: ["+versions+"]}"), &parsed); err != nil {
			t.Fatal(err)
		}
		return []*project.CRD{&parsed}
	}
	v1 := func(x string) string {
		return "{name: v1, served: true, schema: {openAPIV3Schema: {type: object, properties: {x: " + x + "}}}}"
	}
	const keyed = "{type: array, items: {type: array, x-kubernetes-list-type: set, items: {type: string}}}"
	for _, c := range []struct{ before, after, want string }{
		{v1("{type: string}"), v1("{type: string, not: {enum: [a]}}"), `crd-unexplained A.x in v1 has changed in a way that no rule explains: not from unset to {"enum":["a"]}`},
		{v1("{type: string}"), v1("{type: string, title: X, description: Words.}"), ""},
		{v1("{type: string}") + ", {name: v2, served: false}", v1("{type: string}"), "version-removed A in v2 is gone"},
		{v1(keyed), v1(strings.Replace(keyed, "set", "atomic", 1)), ""}, // inside an atomic list, nobody shared it
		{v1(strings.Replace(keyed, "set", "atomic", 1)), v1(keyed), "validation-tightened A.x[*] in v1 was atomic and is now a set, so items that repeat are refused"},
	} {
		var got string
		for _, f := range CRDs(crd(c.before), crd(c.after), func(*project.CRD, string, project.Path) report.Position { return report.Position{} }) {
			got += f.Rule + " " + f.Message
		}
		if got != c.want {
			t.Errorf("%s to %s:\n got %s\nwant %s", c.before, c.after, got, c.want)
		}
	}
}

func TestSame(t *testing.T) {
	before := map[string]string{"a": "1", "b": "2"}
	for want, after := range map[string]map[string]string{
		"passed": {"a": "1", "b": "2"}, "failed: a": {"a": "0", "b": "2"}, "failed: b": {"a": "1"}, "failed: c": {"a": "1", "b": "2", "c": "3"},
	} {
		status, name, _ := strings.Cut(want, ": ")
		if got := Same("id", "subject", "file", before, after); string(got.Status) != status || !strings.HasSuffix(got.Reason, name) {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}
