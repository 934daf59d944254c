package pipeline

import (
	"context"
	"errors"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	_ "github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/kube/cluster/clustertest" // quiets the server
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func embedded(dir string) Options { return Options{Dir: dir, Backend: apiserver.Embedded} }

func mustMigrate(t *testing.T, options MigrateOptions) *report.Report {
	t.Helper()
	outcome, err := Migrate(t.Context(), options)
	fixture.Must(t, err)
	return outcome.Report
}

// make test runs the tests with SideBySide in their names under the race detector.

func TestSideBySideEndsAtTheFirstError(t *testing.T) {
	failure := errors.New("failure")
	err := runSteps(t.Context(), nil,
		then("waits", func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		}),
		meanwhile("fails", func(context.Context) error { return failure }),
		meanwhile("is not asked for", func(context.Context) error {
			t.Error("a step has run that no option asks for")
			return nil
		}).onlyIf(false),
		then("comes after", func(context.Context) error {
			t.Error("a step has run after an error")
			return nil
		}),
	)
	if !errors.Is(err, failure) {
		t.Errorf("got %v, want the first error", err)
	}
}

func TestSideBySideStepsOfMigrateAndCheck(t *testing.T) {
	c := fixture.Load[struct{ Migrate, Check fixture.WantReport }](t, "testdata/accepted-break.txtar")
	dir := fixture.New(t, c.Files.Under("old"))
	fixture.Commit(t, dir)
	fixture.Write(t, dir, c.Files.Under("new"), fixture.ShopNamed("new"))
	c.Header.Migrate.Assert(t, mustMigrate(t, MigrateOptions{Options: embedded(dir)}), dir)

	outcome, err := Check(t.Context(), CheckOptions{Options: embedded(dir), Against: "HEAD"})
	fixture.Must(t, err)
	got := outcome.Report
	c.Header.Check.Assert(t, got, dir)
	found := fixture.WantFinding{Rule: "validation-tightened"}.Matching(got.Findings)
	if len(found) != 1 || found[0].Accepted == "" {
		t.Errorf("want one finding, accepted:%s", fixture.Describe(found))
	}
	for _, r := range got.Checks {
		if r.Status != report.Passed && r.DecidedBy != report.WaivedFindings {
			t.Errorf("%s of %s is %s: %s", r.ID, r.Subject, r.Status, r.Reason)
		}
	}
	if !got.OK(false) || got.OK(true) {
		t.Error("want the run to fail with --strict, and only then")
	}
}
