package jsonobj

import (
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
)

func decode(t *testing.T, text string) Object {
	t.Helper()
	o, err := Decode([]byte(text))
	fixture.Must(t, err)
	return o
}

func TestMissingAndAdded(t *testing.T) {
	schema := &crdschema.Schema{Properties: map[string]crdschema.Schema{
		"set":   {Type: "array", XListType: new("set")},
		"keyed": {Type: "array", XListType: new("map"), XListMapKeys: []string{"k"}},
	}}
	for _, c := range []struct{ want, got, missing, added string }{
		{want: `{"set":[1,2]}`, got: `{"set":[2,1]}`},
		{want: `{"a":[1,2]}`, got: `{"a":[2,1]}`, missing: "a[*]: 1, a[*]: 2"},
		{want: `{"a":[1,2]}`, got: `{"a":[3,2,1]}`, added: "a[*]: 3"},
		{want: `{"a":1}`, got: `{"a":2}`, missing: "a: 1"},
		{want: `{"a":{"b":false}}`, got: `{"a":{"c":null}}`, missing: "a.b: false", added: "a.c: null"},
		{want: `{"keyed":[{"k":1,"v":1},{"k":2}]}`, got: `{"keyed":[{"k":2},{"k":1}]}`, missing: "keyed[*].v: 1"},
		{want: `{"a":[{"k":1,"v":1},{"k":1}]}`, got: `{"a":[{"k":1,"v":1}]}`, missing: `a[*]: {"k":1}`},
		{want: `{"a":[1]}`, got: `{"a":[]}`, missing: "a[*]: 1"},
		{want: `{"a":{}}`, got: `{"a":"text"}`, missing: "a: {}"},
	} {
		missing := Describe(Missing(decode(t, c.want), decode(t, c.got), schema))
		added := Describe(Added(decode(t, c.want), decode(t, c.got), schema))
		if missing != c.missing || added != c.added {
			t.Errorf("%s against %s: %q is missing, and %q added", c.got, c.want, missing, added)
		}
	}
}

func TestExcerptKeepsTheKeysOfItems(t *testing.T) {
	object := decode(t, `{"size":1,"ports":[{"name":"a","tls":{"on":true},"hosts":["h"]}]}`)
	got := Encode(Excerpt(object, crdschema.Path{"ports", crdschema.Each, "tls"}))
	if string(got) != `{"ports":[{"name":"a","tls":{"on":true}}]}` {
		t.Errorf("got %s", got)
	}
}

func TestDecodeAll(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\n---\n# nothing\n---\nb: 2":              `[{"a":1},{"b":2}]`,
		"{metadata: {name: no}, name: no}":             `[{"metadata":{"name":"no"},"name":false}]`,
		"{apiVersion: v1, kind: PodList, items: [{}]}": `[{"apiVersion":"v1","kind":"Pod"}]`,
		"{kind: Cart, items: [{}]}":                    `[{"items":[{}],"kind":"Cart"}]`,
	} {
		objects, err := DecodeAll([]byte("---\n" + text))
		if got := string(Encode(objects)); got != want || err != nil {
			t.Errorf("%s gives %s, %v", text, got, err)
		}
	}
}
