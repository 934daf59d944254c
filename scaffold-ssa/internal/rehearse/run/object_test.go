package run

import (
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
)

func parse(t *testing.T, text string) *Object {
	objects, err := jsonobj.DecodeAll([]byte(text))
	fixture.Must(t, err)
	return NewObject(objects[0])
}

func pathNamed(t *testing.T, o *Object, name string) (found Path) {
	Walk(o.Object, func(at Node) bool {
		if at.Path.String() == name {
			found = at.Path
		}
		return true
	})
	if found == "" {
		t.Fatalf("there is no %s", name)
	}
	return found
}

func TestItemsKeepTheirPaths(t *testing.T) {
	before := parse(t, `
metadata: {name: a, resourceVersion: "1", finalizers: [x.io/a]}
data: {index.html: one}
env: [{name: A, value: "1"}, {name: B, value: "2"}]
mounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]
rules: [{verbs: [get]}]
status: {conditions: [{type: A}, {type: B}]}`)
	after := parse(t, `
metadata: {name: a, resourceVersion: "2", finalizers: [x.io/b, x.io/a]}
data: {index.html: two}
env: [{name: B, value: "2"}, {name: A, value: "1"}]
mounts: [{name: v, mountPath: /a}, {name: w, mountPath: /b}]
rules: [{verbs: [get, list]}]
nothing: null
status: {conditions: [{type: B}, {type: A}]}`)
	var got []string
	for _, path := range Changed(before, after) {
		got = append(got, path.In("K"))
	}
	want := []string{
		"K.data[index.html]", "K.env[order]", "K.metadata.finalizers[x.io/b]", "K.mounts[mountPath=/b].name",
		"K.rules[0].verbs",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOwners(t *testing.T) {
	o := parse(t, `
metadata:
  finalizers: [x.io/a, x.io/b]
  managedFields:
  - manager: old
    fieldsV1:
      {"f:spec": {".": {}, "f:hosts": {}, "f:ports": {".": {}, 'k:{"port":80,"protocol":"TCP"}': {"f:name": {}}}}}
  - manager: new
    operation: Apply
    fieldsV1: {"f:spec": {"f:ports": {'k:{"port":81,"protocol":"TCP"}': {"f:name": {}}}}}
  - {manager: other, fieldsV1: {"f:metadata": {"f:finalizers": {".": {}, 'v:"x.io/b"': {}}}}}
  - {manager: maker, operation: Update, fieldsV1: {"f:spec": {}}}
spec:
  hosts: [{name: a}]
  ports: [{name: http, port: 80}, {name: other, port: 81}]
  type: ClusterIP`)
	for name, want := range map[string]string{
		"spec.ports[name=http].name":  "old",
		"spec.ports[name=other]":      "new by an apply",
		"spec.hosts[name=a].name":     "old as a part",
		"metadata.finalizers[x.io/a]": "",
		"metadata.finalizers[x.io/b]": "other",
		"spec.type":                   "",
	} {
		got, path := "", pathNamed(t, o, name)
		for _, owner := range o.Owners(path) {
			got += owner.Manager
			if owner.Applies {
				got += " by an apply"
			}
			if !owner.OwnsDirectly(path) {
				got += " as a part"
			}
		}
		if got != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAUIDInAKeyIsNoDifference(t *testing.T) {
	const a, b = "52ab594f-ef06-4e01-9188-5ff6877bd261", "be8f2f3e-4161-47bc-87a8-3a800dd9f22c"
	one, other := parse(t, "data: {done-"+a+": p}"), parse(t, "data: {done-"+b+": p}")
	two, swapped := parse(t, "data: {done-"+a+": p, done-"+b+": q}"), parse(t, "data: {done-"+a+": q, done-"+b+": p}")
	if Changed(one, other) != nil || Changed(two, swapped) != nil {
		t.Errorf("got %q and %q", Changed(one, other), Changed(two, swapped))
	}
	if got := Changed(one, two); len(got) != 1 || got[0].String() != "data[done-<uid>]" {
		t.Errorf("a second entry changes %q", got)
	}
}
