package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report/render"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/change"
)

func TestOutputReplacesEveryKindOfEarlierOutput(t *testing.T) {
	study, err := readReports(filepath.Join(fixture.Repository(), "docs/evidence/study.json"))
	fixture.Must(t, err)
	outputs := []string{
		change.Set{{Path: "new.go", New: []byte("a\n")}}.Diff(),
		change.Set{{Path: "with space.go", Old: []byte("a\n"), New: []byte("b\n")}}.Diff(),
	}
	all := [][]*report.Report{study}
	// The name's length moves the place where a line of text is wrapped.
	for length := range 120 {
		for _, r := range []*report.Report{
			{Command: report.CommandAssess},
			{Command: report.CommandWrites, Writes: &report.Writes{}},
			{Command: report.CommandRehearse, Rehearsed: &report.Rehearsed{}, Strict: true},
		} {
			r.Project = "example.com/" + strings.Repeat("a", length)
			claim := report.Claim{ID: "create"}
			results := []report.Result{claim.Passed("ok"), claim.Failed("no"), claim.Skipped("later")}
			r.Finish(report.PartOf(report.Claim{ID: "vet"}.Passed("ok"), results[length%3]))
			all = append(all, []*report.Report{r}, []*report.Report{r, r})
		}
	}
	for _, reports := range all {
		for _, format := range render.Formats {
			rendered, err := render.Reports(format, render.Screen{}, reports...)
			fixture.Must(t, err)
			outputs = append(outputs, string(rendered))
		}
	}

	dir := t.TempDir()
	for _, text := range outputs {
		quoting := "# Our operator\n\n```\n" + text + "```\n"
		fixture.Write(t, dir, fixture.Files{"go.mod": "", "earlier": text, "README.md": quoting})
		if err := refuseOverwrite(filepath.Join(dir, "earlier"), nil); err != nil {
			t.Fatalf("%v\n%.600s", err, text)
		}
		if refuseOverwrite(filepath.Join(dir, "README.md"), nil) == nil {
			t.Fatalf("a document that quotes this may be replaced:\n%.600s", text)
		}
	}
}

func TestOutputSparesAFileThatTheRunHasWritten(t *testing.T) {
	dir := t.TempDir()
	fixture.Write(t, dir, fixture.Files{"go.mod": ""})
	out := &output{file: filepath.Join(dir, "openapi.json")}
	fixture.Must(t, out.validate())
	fixture.Write(t, dir, fixture.Files{"openapi.json": "{}"})
	fixture.Want{Error: []string{"openapi.json"}}.AssertRefusal(t, dir, func() error { return out.write([]byte("a")) })
}
