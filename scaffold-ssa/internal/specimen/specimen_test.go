package specimen

import (
	"bytes"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/cluster/clustertest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/workspace"
)

// header has the objects that must be found, as far as the case names them, or why none is.
type header struct {
	Smallest, Fullest, SecondsPart jsonobj.Object
	Skip                           []string
}

func TestSearch(t *testing.T) {
	cases := fixture.LoadBatch[header](t, "testdata")
	dir := fixture.NewModule(t)
	for _, c := range cases {
		fixture.Write(t, dir, c.Overlay(c.Files))
	}
	p := snapshottest.Model(t, dir)
	found, err := NewCollection(clustertest.Start(t), nil).With(t.Context(), p.Kinds)
	fixture.Must(t, err)
	again, err := found.With(t.Context(), p.Kinds)
	fixture.Must(t, err)

	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			k := p.Package(fixture.Module + "/api/" + c.Name + "/v1").Kinds[0]
			got := found.Of(k)
			if again.Of(k) != got {
				t.Error("they were searched for again under the same CRD")
			}
			if got.Skip != "" || c.Header.Skip != nil {
				if c.Header.Skip == nil || !fixture.HasAll(got.Skip, c.Header.Skip...) {
					t.Errorf("the reason to skip is %q", got.Skip)
				}
				return
			}
			assertObject(t, "the smallest", got.Smallest.Object(), c.Header.Smallest)
			assertObject(t, "the fullest", got.Fullest.Object(), c.Header.Fullest)
			assertObject(t, "the second manager's part", got.SecondsPart, c.Header.SecondsPart)
		})
	}
}

func assertObject(t *testing.T, name string, got, want jsonobj.Object) {
	t.Helper()
	if want != nil && !bytes.Equal(jsonobj.Encode(got), jsonobj.Encode(want)) {
		t.Errorf("%s is %s", name, jsonobj.Encode(got))
	}
}

func TestOnlyNamedSamplesMustParse(t *testing.T) {
	dir := t.TempDir()
	fixture.Write(t, dir, fixture.Files{
		"config/samples/a-template.yaml": "{{ .Values }",
		"config/samples/b.yaml":          "kind: A\n---\nkind: B\n",
	})
	ws := workspace.InPlace(dir)
	samples, err := ReadSamples(ws, config.Config{}, nil)
	if err != nil || len(samples) != 2 {
		t.Errorf("got %v, %v", samples, err)
	}
	fixture.Want{Error: []string{"a-template.yaml"}}.AssertRefusal(t, dir, func() error {
		_, err := ReadSamples(ws, config.Config{Samples: []string{"config"}}, nil)
		return err
	})
}
