package compat

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/revision"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/breaking/revision/revisiontest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gocode/gomod"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/manifests"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/check"
)

// compare runs the checks on a folder of cases, whose files are below old/ and new/.
func compare(t *testing.T, dir string) ([]fixture.Case[fixture.Want], report.Part) {
	t.Helper()
	cases := fixture.LoadBatch[fixture.Want](t, dir)
	before, after := snapshottest.Pair(t, cases, snapshot.Parts{Code: true})
	got, err := check.Run(t.Context(), before, after, CRDs(revision.Of(before, after)), GoAPI(Requested{}))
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

func TestRulesOnSchemas(t *testing.T) {
	for _, c := range revisiontest.Load(t) {
		var got []string
		for _, f := range Compare(c.Pairs) {
			got = append(got, f.Rule+" "+f.Field+": "+f.Change)
		}
		if !slices.Equal(got, c.Rules) {
			t.Errorf("%s:\n got %q\nwant %q", c.Name, got, c.Rules)
		}
	}
}

func TestNothingToCompareIsNoPass(t *testing.T) {
	t.Parallel()
	before, after := snapshot.Empty(), snapshottest.Take(t, fixture.New(t), snapshot.Parts{Code: true, Manifests: true})
	got, err := check.Run(t.Context(), before, after, CRDs(revision.Of(before, after)), GoAPI(Requested{}))
	if err != nil || len(got.Checks) > 0 {
		t.Errorf("against a ref without an API, got %+v, %v", got.Checks, err)
	}
	got, err = check.Run(t.Context(), after, after, SameManifests)
	var ids []string
	for _, result := range got.Checks {
		ids = append(ids, result.ID)
	}
	if err != nil || !slices.Equal(ids, []string{"same-crd", "same-deepcopy"}) {
		t.Errorf("without RBAC or webhooks, got %q, %v", ids, err)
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
		{usual, manifests.Files{}, report.Failed, ": a, b"},
		{usual, troubled, report.Failed, "a bad marker"},
		{troubled, troubled, report.Skipped, "a bad marker"},
	} {
		got, applies := SameOutput(report.OutputRBAC, withRBAC(c.before), withRBAC(c.after))
		if !applies || got.ID != "same-rbac" || got.Status != c.status || !strings.HasSuffix(got.Reason, c.reasonEnd) {
			t.Errorf("%+v gives %+v", c, got)
		}
	}
}
