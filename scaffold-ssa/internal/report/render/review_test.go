package render

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/project/config"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// These tests read a report as the reviewer of a pull request does.

var (
	tighter = report.DefineBreaking(1, "tighter", "It is tighter.")
	refused = report.DefineBreaking(2, "refused", "It is refused.")
	atomic  = report.Define(report.Rule{Name: "atomic", Topic: report.APITypes, Severity: report.Warning})
)

// pullRequest breaks a field that three Kinds share, in a project that has ten old warnings.
func pullRequest(settings config.Config) *report.Report {
	r := &report.Report{Command: report.CommandCheck, Project: "op", Directory: "operators/op", Against: "main"}
	r.Tools = []report.Tool{{Name: "scaffold-ssa", Version: "v1.2.3"}}
	var findings []report.Finding
	for _, kind := range []string{"A", "B", "C"} {
		findings = append(findings, tighter.Found(report.Finding{
			Position: report.Position{File: "api/common.go", Line: 7},
			Field:    kind + ".spec.size",
			Change:   `rule self != "a: #b"`,
			Message:  kind + ".spec.size has a rule" + strings.Repeat(" that goes on", 20),
			New:      new(true),
		}))
	}
	findings = settings.Apply(findings)
	witness := findings[0]
	witness.Rule = refused.Name
	witness.Fact = report.FactOf(findings[0])
	witness.Witness = "kind: A\nspec:\n  size: 'a: #b'\n"
	findings = append(findings, witness)
	for i := range 10 {
		field := fmt.Sprintf("Kind%d.status.conditions", i)
		old := report.Finding{Position: report.TopOf(field + ".go"), Field: field, Message: field + " is atomic"}
		old.New = new(false)
		findings = append(findings, atomic.Found(old))
	}
	r.Fixed = []report.Finding{atomic.Found(report.Finding{Message: "D.status.conditions is atomic"})}

	result := report.Claim{ID: "crd-compatible", Subject: "op"}.Failed(witness.Message).By(report.OpenFindings)
	if witness.Accepted != "" {
		result = result.Limited(witness.Message).By(report.WaivedFindings)
	}
	r.Finish(report.Part{Checks: []report.Result{result}, Findings: findings})
	return r
}

func TestOneFactIsOneEntry(t *testing.T) {
	r := pullRequest(config.Config{})
	for _, format := range []Format{Text, Comment} {
		text := rendered(t, format, r)
		wanted := []string{
			"1 error, 0 warnings", "(B.spec.size), api/common.go:7 (C.spec.size)", "\n    kind: A\n    spec:\n",
			"no longer so: D.status.conditions", "Not shown: 10 findings that main has too",
		}
		if !fixture.HasAll(text, wanted...) || strings.Contains(text, "Kind1") {
			t.Errorf("%s is:\n%s", format, text)
		}
	}
	r.Strict = true // the old warnings now fail the run
	if text := rendered(t, Comment, r); !fixture.HasAll(text, "1 error, 1 warning", "Kind9") {
		t.Errorf("with --strict:\n%s", text)
	}
}

func TestTextWraps(t *testing.T) {
	for _, width := range []int{0, 72} {
		text, err := Reports(Text, Screen{Width: width}, pullRequest(config.Config{}))
		fixture.Must(t, err)
		lines := strings.Split(strings.TrimSpace(string(text)), "\n")
		for _, line := range lines[:len(lines)-1] {
			if len(line) > cmp.Or(width, maxWidth) {
				t.Errorf("at a width of %d: %s", width, line)
			}
		}
	}
}

// printedConfig returns a config into which the accept entries that a report suggests have been pasted.
func printedConfig(t *testing.T) config.Config {
	t.Helper()
	_, entries, _ := strings.Cut(rendered(t, Text, pullRequest(config.Config{})), acceptIntro+":\n")
	entries, _, _ = strings.Cut(entries, "\n\n")
	var settings config.Config
	fixture.Must(t, settings.Add(config.File, []byte("accept:\n"+entries)))
	return settings
}

func TestLastLine(t *testing.T) {
	passed := report.Claim{ID: "compile"}.Passed("it does")
	of := func(r report.Report, results ...report.Result) *report.Report {
		r.Finish(report.PartOf(results...))
		return &r
	}
	strict := pullRequest(printedConfig(t))
	strict.Strict = true
	for want, r := range map[string]*report.Report{
		"failed: 1 breaking change; undo each":                     pullRequest(config.Config{}),
		"nothing failed: tell users of 1 accepted breaking change": pullRequest(printedConfig(t)),
		"failed under --strict: 1 warning, and 1 check not passed": strict,
		"passed: no change since main breaks users":                of(report.Report{Against: "main"}, passed),
		"passed: the change is written":                            of(report.Report{Written: true}, passed),
		"incomplete: nothing failed, but":                          of(report.Report{}, passed.Skipped("no server")),
		"failed: 1 check did not hold; the reasons are above; nothing was written": of(
			report.Report{Command: report.CommandMigrate}, passed.Failed("it does not")),
	} {
		lines := strings.Split(strings.TrimSpace(rendered(t, Text, r)), "\n")
		last := lines[len(lines)-1]
		if !strings.HasPrefix(last, want) || strings.HasPrefix(last, "failed") == r.OK(r.Strict) {
			t.Errorf("got %q, want %q", last, want)
		}
	}
}

func TestChangesTitle(t *testing.T) {
	changes := []report.Change{{Path: "a.go"}}
	for want, r := range map[string]*report.Report{
		"Nothing to change":                  {Command: report.CommandMigrate, Written: true},
		"Changed":                            {Command: report.CommandMigrate, Written: true, Changes: changes},
		"Would change (nothing was written)": {Command: report.CommandAssess, Changes: changes},
		"Out of date":                        {Command: report.CommandCheck, Changes: changes},
		"Kinds (no server was used)":         {Command: report.CommandCheck},
	} {
		if first, _, _ := strings.Cut(rendered(t, Text, r), "\n"); first != want {
			t.Errorf("the text starts with %q, want %q", first, want)
		}
	}
}

func TestOnlyWholeProofsAreCounted(t *testing.T) {
	r := &report.Report{}
	var part report.Part
	for name, status := range map[string]report.Status{"A": report.Passed, "B": report.Limited, "C": report.Failed} {
		k := report.Kind{Kind: name, Proven: true}
		part.Kinds = append(part.Kinds, k)
		part.Checks = append(part.Checks, report.Result{Claim: report.Claim{Subject: k.Subject()}, Status: status})
	}
	r.Finish(part)
	if got := headline(r); !strings.HasPrefix(got, "1 of 3 Kind versions proven, and 1 in part") || r.Kinds[2].Proven {
		t.Errorf("got %q and %+v", got, r.Kinds)
	}
}

func TestSARIFSuitsCodeScanning(t *testing.T) {
	moved := pullRequest(config.Config{})
	for i := range moved.Findings {
		moved.Findings[i].Line += 3
	}
	var log sarifLog
	text := rendered(t, SARIF, pullRequest(config.Config{}), moved, pullRequest(printedConfig(t)))
	fixture.Must(t, errors.Join(json.Unmarshal([]byte(text), &log), fixture.Validate(t, sarifSchema(t), text)))
	open, again, accepted := log.Runs[0], log.Runs[1], log.Runs[2]

	if len(open.Results) != 11 || len(accepted.Results) != 10 {
		t.Fatalf("want the break once and the ten warnings, and no break once it is accepted:\n%s", text)
	}
	first := open.Results[0]
	if uri := first.Locations[0].Physical.Artifact.URI; uri != "operators/op/api/common.go" {
		t.Errorf("the path is %s", uri)
	}
	if first.Fingerprints != again.Results[0].Fingerprints || first.Fingerprints == open.Results[1].Fingerprints {
		t.Error("a fingerprint must outlive a move, and be one result's alone")
	}
	if open.Automation == again.Automation || again.Automation == accepted.Automation {
		t.Error("two runs have one category")
	}
	driver := open.Tool.Driver
	if driver.Version != "v1.2.3" || !strings.HasSuffix(driver.Rules[0].HelpURI, "#breaking-changes") {
		t.Errorf("the tool is %+v", driver)
	}
}
