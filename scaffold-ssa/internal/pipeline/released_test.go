package pipeline

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/rewrite/rewritetest"
)

func released(t *testing.T) fixture.Files {
	t.Helper()
	const name = "testdata/released/514cd1d.txtar"
	if sum := fmt.Sprintf("%.8x", sha256.Sum256([]byte(fixture.Read(t, ".", name)))); sum != "9af7e941ba771906" {
		t.Fatalf("%s has been changed, and no longer shows what users have", name)
	}
	return fixture.Load[struct{}](t, name).Files
}

func TestReleasedProjectStillPasses(t *testing.T) {
	t.Parallel()
	dir := fixture.Dir(t)
	project := released(t).Under("project")
	fixture.Write(t, dir, project.Replacing("Maximum=255", "Maximum=300"))
	fixture.Commit(t, dir)
	fixture.Write(t, dir, project)

	outcome, err := Check(t.Context(), CheckOptions{Options: embedded(dir), Against: "HEAD"})
	fixture.Must(t, err)
	want := fixture.WantReport{Verdict: report.VerdictIncomplete, Proven: 1, Breaking: true}
	want.Checks = []fixture.WantCheck{
		{ID: "current", Status: report.Passed},
		{ID: "crd-compatible", Status: report.Limited},
	}
	want.Findings = []fixture.WantFinding{
		{Rule: "broad-accept", Says: []string{"maximum 300 -> 255"}},
		{Rule: "older-target", Says: []string{"run scaffold-ssa migrate"}},
	}
	want.NoFindings = []fixture.WantFinding{{Rule: "unused-accept"}}
	want.Assert(t, outcome.Report, dir)
	if outcome.Report.CountOpen(report.Warning) > 0 {
		t.Errorf("an entry has lost its meaning:%s", fixture.Describe(outcome.Report.Findings))
	}
}

func TestReleasedProjectGetsTheNewTarget(t *testing.T) {
	t.Parallel()
	c := fixture.Load[fixture.WantReport](t, "testdata/correction.txtar")
	dir := fixture.Dir(t)
	fixture.Write(t, dir, released(t).Under("project"))
	const builder = "api/applyconfiguration/api/v1/widget.go"
	before := fixture.Read(t, dir, builder)

	// The released target leaves a new field of Kubernetes plain.
	fixture.Write(t, dir, c.Files)
	const spec = "type WidgetSpec struct {"
	fixture.Replace(t, dir, "api/v1/spec.go", spec, spec+"\nExtra `json:\",inline\"`")
	rewritetest.RunMake(t, dir)
	c.Header.Assert(t, mustMigrate(t, MigrateOptions{Options: embedded(dir)}), dir)
	if fixture.Read(t, dir, builder) != before {
		t.Errorf("%s has changed", builder)
	}
	rewritetest.AssertSettled(t, dir)
	if got := mustCheck(t, dir, NoBackend); !got.OK(false) {
		t.Errorf("check fails:%s", fixture.Describe(got.Findings))
	}
}

func TestReleasedReportStillRenders(t *testing.T) {
	reports, err := report.Parse([]byte(released(t)["report.json"]))
	fixture.Must(t, err)
	fixture.AssertFitsSchema(t, reports[0])
	for _, format := range render.Formats {
		text, err := render.Reports(format, render.Screen{}, reports...)
		wanted := []string{"skip-package names it", "no stored size is over 255"}
		if format == render.SARIF { // which leaves out what is accepted
			wanted = wanted[:1]
		}
		if err != nil || !fixture.HasAll(string(text), wanted...) {
			t.Errorf("%s gives %v:\n%s", format, err, text)
		}
	}
}
