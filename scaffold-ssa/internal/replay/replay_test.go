package replay

import (
	"bytes"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/cluster/clustertest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/snapshot/snapshottest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/specimen"
)

// replayCases replays a folder of cases, whose files are below old/ and new/.
func replayCases(t *testing.T, dir string) ([]fixture.Case[fixture.Want], report.Part) {
	t.Helper()
	cases := fixture.LoadBatch[fixture.Want](t, dir)
	before, after := snapshottest.Pair(t, cases, snapshot.Parts{})
	specimens, err := specimen.NewCollection(clustertest.Start(t), nil).With(t.Context(), Kinds(before.Project))
	fixture.Must(t, err)
	got, err := Run(t.Context(), specimens, before, after)
	fixture.Must(t, err)

	withoutServer, err := Run(t.Context(), nil, before, after)
	fixture.Must(t, err)
	assertAll(t, withoutServer, report.Skipped, len(before.Project.Kinds))
	return cases, got
}

func assertAll(t *testing.T, got report.Part, status report.Status, count int) {
	t.Helper()
	for _, result := range got.Checks {
		if result.Status != status {
			t.Errorf("%s is %s: %s", result.Subject, result.Status, result.Reason)
		}
	}
	if len(got.Checks) != count || len(got.Findings) > 0 {
		t.Errorf("got %d results, want %d; findings:%s", len(got.Checks), count, fixture.Describe(got.Findings))
	}
}

func TestBreakingChanges(t *testing.T) {
	t.Parallel()
	cases, got := replayCases(t, "testdata")
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) { c.Header.Assert(t, got) })
	}
	for _, f := range got.Findings {
		if f.Severity != report.Error {
			t.Errorf("it is no error: %+v", f)
		}
		if f.Rule == crdRefused.Name {
			continue
		}
		if len(f.Applies) != 2 {
			t.Fatalf("it does not show its two applies: %+v", f)
		}
		stored, repeated := f.Applies[0], f.Applies[1]
		hasOtherField := bytes.Contains(stored.Object, []byte("kept"))
		if f.Rule == conflict.Name && (stored.Manager == repeated.Manager || hasOtherField) {
			t.Errorf("want two managers, and only the field in question: %+v", f)
		}
	}
}

// What the rules call harmless, the server must find so too.
func TestHarmlessChanges(t *testing.T) {
	t.Parallel()
	cases, got := replayCases(t, "../compat/testdata/harmless")
	assertAll(t, got, report.Passed, len(cases))
}
