package pipeline

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/apiserver"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite/rewritetest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/makefile"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
)

// releasedSums has the start of the checksum of what each release has written.
var releasedSums = map[string]string{"514cd1d": "9af7e941ba771906", "9bd8b19": "1d705f69d1327b22"}

func released(t *testing.T, commit string) fixture.Files {
	t.Helper()
	name := "testdata/released/" + commit + ".txtar"
	if sum := fmt.Sprintf("%.8x", sha256.Sum256([]byte(fixture.Read(t, ".", name)))); sum != releasedSums[commit] {
		t.Fatalf("%s has been changed, and no longer shows what users have", name)
	}
	return fixture.Load[struct{}](t, name).Files
}

func TestReleasedProjectStillPasses(t *testing.T) {
	t.Parallel()
	dir := fixture.Dir(t)
	project := released(t, "514cd1d").Under("project")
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
	fixture.Write(t, dir, released(t, "514cd1d").Under("project"))
	const builder = "api/applyconfiguration/api/v1/widget.go"
	// The licence notice above the package clause has this year in it.
	code := func() string {
		_, text, _ := strings.Cut(fixture.Read(t, dir, builder), "\npackage ")
		return text
	}
	before := code()

	// The released target leaves a new field of Kubernetes plain.
	fixture.Write(t, dir, c.Files)
	const spec = "type WidgetSpec struct {"
	fixture.Replace(t, dir, "api/v1/spec.go", spec, spec+"\nExtra `json:\",inline\"`")
	rewritetest.RunMake(t, dir)
	c.Header.Assert(t, mustMigrate(t, MigrateOptions{Options: embedded(dir)}), dir)
	if before == "" || code() != before {
		t.Errorf("%s has changed", builder)
	}
	rewritetest.AssertSettled(t, dir)
	if got := mustCheck(t, dir, NoBackend); !got.OK(false) {
		t.Errorf("check fails:%s", fixture.Describe(got.Findings))
	}
}

// The text of the program counts for nothing, so that a release may change it.
func TestReleasedProgramStillPasses(t *testing.T) {
	t.Parallel()
	dir := fixture.Dir(t)
	fixture.Write(t, dir, released(t, "9bd8b19").Under("project"))
	if got := mustCheck(t, dir, apiserver.Embedded); !got.OK(true) {
		t.Errorf("check --strict fails:%s", fixture.Describe(got.Findings))
	}

	fixture.Write(t, dir, fixture.Files{makefile.Program + "+": "\nvar ofAnotherRelease = true\n"})
	want := fixture.WantReport{Verdict: report.VerdictPassed, Proven: 1}
	want.Checks = []fixture.WantCheck{{ID: "current", Status: report.Passed, Reason: []string{"this release writes"}}}
	want.Findings = []fixture.WantFinding{{Rule: "program-differs", Says: []string{"run scaffold-ssa migrate"}}}
	want.Assert(t, mustCheck(t, dir, apiserver.Embedded), dir)

	// Its builders still count, and so does a program that make could not run.
	fixture.Replace(t, dir, "api/v1/spec.go", "Name string `json:\"name,", "Title string `json:\"title,")
	stale := fixture.WantCheck{ID: "current", Status: report.Failed, Reason: []string{"widgetspec.go", "ssa migrate"}}
	stale.Assert(t, mustCheck(t, dir, NoBackend).Checks)
	fixture.Replace(t, dir, makefile.Program, "func main()", "func lost()")
	stale.Reason = []string{makefile.Program}
	stale.Assert(t, mustCheck(t, dir, NoBackend).Checks)
}

func TestReleasedHelpersAreReplaced(t *testing.T) {
	t.Parallel()
	dir := fixture.Dir(t)
	files := released(t, "9bd8b19")
	fixture.Write(t, dir, files.Under("project"), files.Under("helpers"))
	// A file of the user's may have a name that the package has taken since.
	fixture.Write(t, dir, fixture.Files{"controllers/ssa/write.go": "package ssa\n"})
	says := []string{"owner references", "run scaffold-ssa migrate"}
	warning := fixture.WantFinding{Rule: "unsafe-helpers", Says: says}
	want := fixture.WantReport{Verdict: report.VerdictPassed, Proven: 1}
	want.Findings = []fixture.WantFinding{warning}
	got := mustCheck(t, dir, apiserver.Embedded)
	want.Assert(t, got, dir)
	if got.CountOpen(report.Warning) != 1 {
		t.Errorf("want one warning:%s", fixture.Describe(got.Findings))
	}

	fixture.Run(t, dir, "mv", "controllers/ssa/write.go", "controllers/ssa/own.go")
	// The controller is written by that release's guide, and must vet with no edit.
	want = fixture.WantReport{Verdict: report.VerdictPassed, Proven: 1, Written: true}
	want.Checks = []fixture.WantCheck{{ID: "vet", Status: report.Passed}}
	want.Assert(t, mustMigrate(t, MigrateOptions{Options: embedded(dir)}), dir)
	got = mustCheck(t, dir, apiserver.Embedded)
	current := fixture.Want{NoFindings: []fixture.WantFinding{{Rule: "helpers-differ"}}}
	current.Assert(t, report.Part{Findings: got.Findings})
	if !got.OK(true) {
		t.Errorf("check --strict fails:%s", fixture.Describe(got.Findings))
	}
}

func TestReleasedReportStillRenders(t *testing.T) {
	reports, err := report.Parse([]byte(released(t, "514cd1d")["report.json"]))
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
