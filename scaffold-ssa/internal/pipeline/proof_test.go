package pipeline

import (
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/prove"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/snapshot"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func TestNothingIsProvenOfBuildersThatDoNotCompile(t *testing.T) {
	t.Parallel()
	dir := fixture.New(t)
	mustMigrate(t, MigrateOptions{Options: Options{Dir: dir, Backend: NoBackend}})
	const widget = "shop.example.com/v1 Widget"
	want := fixture.WantReport{Verdict: report.VerdictFailed}
	want.Checks = []fixture.WantCheck{
		{ID: "compile", Status: report.Failed},
		{ID: prove.Identity, Subject: widget, Status: report.Skipped, Reason: []string{snapshot.NotCompiled}},
		{ID: prove.ReadBack, Subject: widget, Status: report.Skipped, Reason: []string{snapshot.NotCompiled}},
	}
	// The probe imports the first. It would still run with a fault in the second.
	for _, name := range []string{"api/applyconfiguration/v1/widget.go", "api/applyconfiguration/utils.go"} {
		sound := fixture.Read(t, dir, name)
		fixture.Write(t, dir, fixture.Files{name: sound + "\nvar _ = undeclared\n"})
		want.Assert(t, mustCheck(t, dir, apiserver.Embedded), dir)
		fixture.Write(t, dir, fixture.Files{name: sound})
	}
}
