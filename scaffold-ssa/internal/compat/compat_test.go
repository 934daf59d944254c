package compat

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/check"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/crdschema"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/manifests"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot/snapshottest"
)

// compare runs the checks on a folder of cases, whose files are below old/ and new/.
func compare(t *testing.T, dir string) ([]fixture.Case[fixture.Want], report.Part) {
	t.Helper()
	cases := fixture.LoadBatch[fixture.Want](t, dir)
	before, after := snapshottest.Pair(t, cases, snapshot.Parts{Code: true})
	got, err := check.Run(t.Context(), before, after, CRDs, GoAPI(Requested{}))
	fixture.Must(t, err)
	return cases, got
}

func TestBreakingChanges(t *testing.T) {
	t.Parallel()
	cases, got := compare(t, "testdata/breaking")
	fixture.WantCheck{ID: "crd-compatible", Status: report.Failed}.Assert(t, got.Checks)
	fixture.WantCheck{ID: "go-api", Status: report.Failed}.Assert(t, got.Checks)
	// Only an error keeps a break from being merged.
	got.Findings = slices.DeleteFunc(got.Findings, func(f report.Finding) bool { return f.Severity != report.Error })
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			if len(c.Header.Findings) == 0 {
				t.Error("the case names no finding")
			}
			c.Header.Assert(t, got)
		})
	}
}

func TestHarmlessChanges(t *testing.T) {
	t.Parallel()
	cases, got := compare(t, "testdata/harmless")
	fixture.WantCheck{ID: "crd-compatible", Status: report.Passed}.Assert(t, got.Checks)
	fixture.WantCheck{ID: "go-api", Status: report.Passed}.Assert(t, got.Checks)
	for _, f := range got.Findings {
		if f.Severity != report.Note || report.RuleNamed(f.Rule).IsBreaking() {
			t.Errorf("a harmless change is reported: %+v", f)
		}
	}
	for _, c := range cases {
		c.Header.Assert(t, got)
	}
}

func TestRequestedBreaks(t *testing.T) {
	t.Parallel()
	c := fixture.Load[fixture.Want](t, "testdata/requested.txtar")
	top := fixture.Dir(t)
	take := func(side string) *snapshot.Snapshot {
		dir := filepath.Join(top, side)
		fixture.Write(t, dir, fixture.GoMod(t, fixture.Module), fixture.Shop(), c.Files.Under(side))
		return snapshottest.Take(t, dir, snapshot.Parts{Code: true})
	}
	requested := Requested{Names: []string{fixture.Module + "/api/v1.GroupVersion"}, NewBuilders: true}
	got, err := check.Run(t.Context(), take("old"), take("new"), GoAPI(requested), BrokenAt("main"))
	fixture.Must(t, err)
	c.Header.Assert(t, got)
}

func crdWith(x crdschema.Schema, more []crdschema.Version) []*crdschema.CRD {
	schema := &crdschema.Schema{Type: "object", Properties: map[string]crdschema.Schema{"x": x}}
	v1 := crdschema.Version{
		Name:   "v1",
		Served: true,
		Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: schema},
	}
	crd := &crdschema.CRD{}
	crd.Spec.Names.Kind = "A"
	crd.Spec.Versions = append([]crdschema.Version{v1}, more...)
	return []*crdschema.CRD{crd}
}

func TestDifferencesThatNoMarkerWrites(t *testing.T) {
	nowhere := func(*crdschema.CRD, string, crdschema.Path) report.Position { return report.Position{} }
	for name, text := range fixture.Load[struct{}](t, "testdata/by-hand.txtar").Files {
		var c struct {
			Old, New    crdschema.Schema
			OldVersions []crdschema.Version
			Want        string
		}
		fixture.Must(t, yaml.UnmarshalStrict([]byte(text), &c))
		var got string
		for _, f := range compareCRDs(crdWith(c.Old, c.OldVersions), crdWith(c.New, nil), nowhere) {
			got += f.Rule + " " + f.Message
		}
		if got != c.Want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.Want)
		}
	}
}

func TestSameOutput(t *testing.T) {
	p := &project.Project{Tree: project.Tree{Modules: gomod.Modules{{Path: fixture.Module}}}}
	withRBAC := func(files manifests.Files) *snapshot.Snapshot {
		others := map[report.Output]manifests.Files{report.OutputRBAC: files}
		return &snapshot.Snapshot{Project: p, Manifests: manifests.Set{Others: others}}
	}
	type content = map[string]string
	usual := manifests.Files{Content: content{"a": "1", "b": "2"}}
	troubled := manifests.Files{Content: usual.Content, Problem: "a bad marker"}
	for _, c := range []struct {
		before, after manifests.Files
		status        report.Status
		reasonEnd     string
	}{
		{usual, usual, report.Passed, "2 files before and after"},
		{usual, manifests.Files{Content: content{"a": "0", "b": "2"}}, report.Failed, ": a"},
		{usual, manifests.Files{Content: content{"a": "1"}}, report.Failed, ": b"},
		{usual, manifests.Files{Content: content{"a": "1", "b": "2", "c": "3"}}, report.Failed, ": c"},
		{usual, troubled, report.Failed, "a bad marker"},
		{troubled, troubled, report.Skipped, "a bad marker"},
	} {
		got := SameOutput(report.OutputRBAC, withRBAC(c.before), withRBAC(c.after))
		if got.ID != "same-rbac" || got.Status != c.status || !strings.HasSuffix(got.Reason, c.reasonEnd) {
			t.Errorf("%+v gives %+v", c, got)
		}
	}
}
