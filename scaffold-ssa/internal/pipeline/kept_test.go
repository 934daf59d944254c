package pipeline

import (
	"slices"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite/rewritetest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func mustCheck(t *testing.T, dir string, backend apiserver.Backend) *report.Report {
	t.Helper()
	outcome, err := Check(t.Context(), CheckOptions{Options: Options{Dir: dir, Backend: backend}})
	fixture.Must(t, err)
	return outcome.Report
}

func completely(dir string) MigrateOptions {
	options := MigrateOptions{Options: Options{Dir: dir, Backend: NoBackend}}
	options.Override = func(recorded *config.Options) { recorded.CompleteBuilders = true }
	return options
}

// The hard types, as a Make target of the first format has left them, through both steps of an upgrade.
func TestBuildersKeepTheirGoAPI(t *testing.T) {
	t.Parallel()
	cases := slices.DeleteFunc(fixture.LoadBatch[hardType](t, "testdata/types"), func(c fixture.Case[hardType]) bool {
		return c.Header.BreaksBareGenerator
	})
	steps := fixture.Load[struct{ Check, Keep, Refuse, Complete fixture.WantReport }](t, "testdata/upgrade.txtar")
	dir := projectOf(t, cases)
	fixture.Write(t, dir, steps.Files.Under("before"))
	rewritetest.MigrateBare(t, dir)
	fixture.Write(t, dir, steps.Files.Under("user"))
	steps.Header.Check.Assert(t, mustCheck(t, dir, NoBackend), dir)

	got := mustMigrate(t, MigrateOptions{Options: embedded(dir)})
	steps.Header.Keep.Proven = len(got.Kinds)
	for _, c := range cases {
		if c.Header.skipsCreate() {
			steps.Header.Keep.Proven--
		}
		t.Run(c.Name, func(t *testing.T) {
			c.Header.Kept.Assert(t, report.Part{Checks: got.Checks, Findings: got.Findings})
		})
	}
	steps.Header.Keep.Assert(t, got, dir)
	rewritetest.AssertSettled(t, dir)

	// A call that would no longer compile stops the change, and the finding's way leads on.
	before := fixture.Tree(t, dir)
	steps.Header.Refuse.Assert(t, mustMigrate(t, completely(dir)), dir)
	fixture.AssertTree(t, dir, before)
	fixture.Run(t, dir, "sed", "-i.old", "/-keep-field=/d", "Makefile")
	rewritetest.RunMake(t, dir)
	fixture.Write(t, dir, steps.Files.Under("adapted"))

	got = mustMigrate(t, completely(dir))
	steps.Header.Complete.Assert(t, got, dir)
	for _, c := range cases {
		c.Header.AssertFiles(t, dir)
	}
	rewritetest.AssertSettled(t, dir)
}
