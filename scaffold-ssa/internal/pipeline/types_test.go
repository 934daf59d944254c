package pipeline

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/builders/rewrite/rewritetest"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// hardType is the header of a case in testdata/types. Every check that it does not name must pass.
type hardType struct {
	fixture.Want
	SaveAs fixture.SaveAs
	// NoChecks are those that do not apply.
	NoChecks []string
	// Kept is what holds instead for builders that a bare generator wrote, if there can be such.
	Kept                fixture.Want
	BreaksBareGenerator bool
}

// One run migrates all the cases and the random packages, since a run costs seconds.
func TestHardTypes(t *testing.T) {
	t.Parallel()
	cases := fixture.LoadBatch[hardType](t, "testdata/types")
	dir := projectOf(t, cases)
	start := fixture.Load[struct{}](t, "testdata/random.txtar").Files["types.go"]
	for seed := range uint64(randomPackages) {
		fixture.Write(t, dir, randomPackage(seed, start))
	}

	got := mustMigrate(t, MigrateOptions{Options: embedded(dir)})
	whole := fixture.WantReport{Verdict: report.VerdictIncomplete, Written: true, Proven: len(got.Kinds)}
	for _, id := range []string{"compile", "vet", "same-crd"} {
		whole.Checks = append(whole.Checks, fixture.WantCheck{ID: id, Status: report.Passed})
	}
	for _, c := range cases {
		if c.Header.skipsCreate() {
			whole.Proven--
		}
	}
	whole.Assert(t, got, dir)
	for _, r := range got.Checks {
		if r.Status == report.Limited {
			t.Errorf("%s of %s is limited: %s", r.ID, r.Subject, r.Reason)
		}
	}
	if len(got.Kinds) < len(cases)+randomPackages {
		t.Errorf("only %d Kinds were found", len(got.Kinds))
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			c.Header.Assert(t, report.Part{Checks: got.Checks, Findings: got.Findings})
			c.Header.AssertFiles(t, dir)
			c.Header.assertOthersPassed(t, got.Checks, c.Group()+"/v1 Widget")
			assertEditedWithCare(t, dir, c)
		})
	}

	const controller = "package controller\n\nimport _ \"example.com/op/api/applyconfiguration/internaltypes/secret\"\n"
	fixture.Write(t, dir, fixture.Files{"internal/controller/use.go": controller})
	fixture.Run(t, dir, "go", "list", "-deps", "./internal/controller")
	rewritetest.AssertSettled(t, dir)
}

func projectOf(t *testing.T, cases []fixture.Case[hardType]) string {
	dir := fixture.NewModule(t)
	for _, c := range cases {
		for name, text := range c.Overlay(c.Files) {
			fixture.Write(t, dir, fixture.Files{name: c.Header.SaveAs.Apply(text)})
		}
	}
	return dir
}

func (h hardType) skipsCreate() bool {
	return slices.Contains(h.NoChecks, "create") || slices.ContainsFunc(h.Checks, func(c fixture.WantCheck) bool {
		return c.ID == "create" && c.Status == report.Skipped
	})
}

func (h hardType) assertOthersPassed(t *testing.T, results []report.Result, subject string) {
	allowed := []report.Status{report.Passed}
	for _, check := range h.Checks {
		if check.Subject == subject {
			allowed = append(allowed, check.Status)
		}
	}
	for _, r := range results {
		if r.Subject == subject && (!slices.Contains(allowed, r.Status) || slices.Contains(h.NoChecks, r.ID)) {
			t.Errorf("%s is %s: %s", r.ID, r.Status, r.Reason)
		}
	}
}

func assertEditedWithCare(t *testing.T, dir string, c fixture.Case[hardType]) {
	read := func(name string) string { return fixture.Read(t, dir, path.Join("api", c.Name, "v1", name)) }
	if text := read("doc.go") + read("groupversion_info.go"); strings.Count(text, "+groupName") != 1 {
		t.Errorf("want one +groupName:\n%s", text)
	}
	for _, name := range []string{"doc.go", "groupversion_info.go", "widget.go"} {
		text := read(name)
		if c.Header.SaveAs.CRLF && strings.Count(text, "\r\n") != strings.Count(text, "\n") {
			t.Errorf("%s has lost its CRLF line ends", name)
		}
	}
}

func TestBuildersThatDoNotCompile(t *testing.T) {
	t.Parallel()
	cases := fixture.LoadBatch[fixture.Want](t, "testdata/hazards")
	sound := fixture.Load[struct{ Refused, Skipping fixture.WantReport }](t, "testdata/beside-hazards.txtar")
	dir := fixture.NewModule(t, sound.Files)
	for _, c := range cases {
		fixture.Write(t, dir, c.Overlay(c.Files))
	}
	before := fixture.Tree(t, dir)
	options := MigrateOptions{Options: embedded(dir)}
	got := mustMigrate(t, options)
	sound.Header.Refused.Assert(t, got, dir)
	fixture.AssertTree(t, dir, before)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			c.Header.Assert(t, report.Part{Checks: got.Checks, Findings: got.Findings})
		})
	}

	// This is what the findings advise.
	advice := fixture.WantFinding{Rule: "builder-does-not-compile"}.Matching(got.Findings)[0].Fix
	skipped := strings.Split(advice, " --skip-kind ")[1:]
	options.Override = func(recorded *config.Options) { recorded.SkipKinds = skipped }
	sound.Header.Skipping.Assert(t, mustMigrate(t, options), dir)
	rewritetest.AssertSettled(t, dir) // with the choice that the Makefile has recorded
}
