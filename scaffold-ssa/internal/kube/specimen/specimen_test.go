package specimen

import (
	"bytes"
	"slices"
	"strconv"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster/clustertest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/jsonobj"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/workspace"
)

// header has the objects that must be found, as far as the case names them, or why none is.
type header struct {
	Smallest, Fullest, SecondManagerPart jsonobj.Object
	Skip                                 []string
}

func TestSearch(t *testing.T) {
	cases := fixture.LoadBatch[header](t, "testdata")
	dir := fixture.NewModule(t)
	for _, c := range cases {
		fixture.Write(t, dir, c.Overlay(c.Files))
	}
	p := snapshottest.Model(t, dir)
	found, err := Collect(t.Context(), clustertest.Start(t), nil, p.Kinds)
	fixture.Must(t, err)
	var versions []crdschema.KindVersion
	for _, k := range p.Kinds {
		versions = append(versions, k.KindVersion)
	}
	small, err := CollectSmall(t.Context(), clustertest.Start(t), versions)
	fixture.Must(t, err)

	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			k := p.Package(fixture.Module + "/api/" + c.Name + "/v1").Kinds[0]
			got := found.Of(k)
			if got.Skip != "" || c.Header.Skip != nil {
				if c.Header.Skip == nil || !fixture.HasAll(got.Skip, c.Header.Skip...) {
					t.Errorf("the reason to skip is %q", got.Skip)
				}
				return
			}
			if gotSmall := small[slices.Index(p.Kinds, k)]; gotSmall.Fullest != nil {
				t.Error("CollectSmall has gone on to the fullest object")
			} else {
				assertObject(t, "the smallest of CollectSmall", gotSmall.Smallest.Object(), c.Header.Smallest)
			}
			assertObject(t, "the smallest", got.Smallest.Object(), c.Header.Smallest)
			assertObject(t, "the fullest", got.Fullest.Object(), c.Header.Fullest)
			assertObject(t, "the second manager's part", got.SecondManagerPart, c.Header.SecondManagerPart)
		})
	}
}

func assertObject(t *testing.T, name string, got, want jsonobj.Object) {
	t.Helper()
	if want != nil && !bytes.Equal(jsonobj.Encode(got), jsonobj.Encode(want)) {
		t.Errorf("%s is %s", name, jsonobj.Encode(got))
	}
}

func TestSamplesAreReadOrNamed(t *testing.T) {
	c := fixture.Load[fixture.Want](t, "testdata/files/samples.txtar")
	for _, how := range []fixture.SaveAs{{}, {BOM: true, CRLF: true, NoFinalNewline: true}} {
		dir := t.TempDir()
		for name, text := range c.Files {
			fixture.Write(t, dir, fixture.Files{name: how.Apply(text)})
		}
		ws := workspace.InPlace(dir)
		samples, findings, err := ReadSamples(ws, config.Config{}, nil)
		fixture.Must(t, err)
		var kinds string
		for _, sample := range samples {
			kinds += sample["kind"].(string)
		}
		if kinds != "ABCDEFGH" || len(findings) != len(c.Header.Findings) {
			t.Errorf("saved as %+v, got %s and:%s", how, kinds, fixture.Describe(findings))
		}
		c.Header.Assert(t, report.Part{Findings: findings})

		for root, wanted := range map[string]string{"config": "a-template.yaml", "missing": "missing"} {
			fixture.Want{Error: []string{wanted}}.AssertRefusal(t, dir, func() error {
				_, _, err := ReadSamples(ws, config.Config{Samples: []string{root}}, nil)
				return err
			})
		}
	}
}

func TestADraftIsWideIfNarrowLeavesFieldsOut(t *testing.T) {
	for scalars, want := range map[int]bool{maxScalars: false, maxScalars + 1: true} {
		spec := crdschema.Schema{Type: "object", Properties: map[string]crdschema.Schema{}}
		for i := range scalars {
			spec.Properties["field"+strconv.Itoa(i)] = crdschema.Schema{Type: "string"}
		}
		root := &crdschema.Schema{Type: "object", Properties: map[string]crdschema.Schema{"spec": spec}}
		version := &crdschema.Version{Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root}}
		target := Target{KindVersion: crdschema.KindVersion{CRD: &crdschema.CRD{}, Version: version}}
		draft := newDraft(target, body, nil)
		draft.root.turnOn(allAllowed)
		if kept := len(draft.Narrow()["spec"].(jsonobj.Object)); draft.IsWide() != want || kept != maxScalars {
			t.Errorf("with %d scalars: wide is %v, and %d are kept", scalars, draft.IsWide(), kept)
		}
	}
}
