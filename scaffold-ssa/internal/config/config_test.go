package config

import (
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	note  = report.Define(report.Rule{Name: "a-note", Topic: report.APITypes, Severity: report.Note})
	split = report.Define(report.Rule{Name: "a-break", Topic: report.BreakingChanges, Severity: report.Error})
)

func TestRefused(t *testing.T) {
	for text, want := range map[string]string{
		"acept: []":                           "acept",
		"accept: [{rule: a-note}]":            "has no reason",
		"accept: [{rule: a-nte, reason: ok}]": `no rule is named "a-nte"`,
	} {
		_, err := Parse([]byte(text))
		if err == nil || !fixture.HasAll(err.Error(), File, want, "\n  ") {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func TestAccept(t *testing.T) {
	c := Config{Accept: []Accept{
		{Rule: note.Name, File: "api/v1", Field: "Widget.spec.x", Reason: "agreed"},
		{Rule: split.Name, Reason: "long gone"},
	}}
	findings := []report.Finding{
		note.Found(report.Finding{Position: report.TopOf("api/v1/a.go"), Field: "Widget.spec.x"}),
		note.Found(report.Finding{Position: report.TopOf("api/v1/a.go"), Field: "Widget.spec.y"}),
		note.Found(report.Finding{Position: report.TopOf("api/v1beta1/a.go"), Field: "Widget.spec.x"}),
	}
	var reasons []string
	for _, f := range c.MarkAccepted(findings) {
		reasons = append(reasons, f.Accepted)
	}
	if !slices.Equal(reasons, []string{"agreed", "", ""}) || findings[0].Accepted != "" {
		t.Errorf("want the first accepted, in a copy: %q", reasons)
	}

	if unused := c.UnusedAccepts(findings, false); len(unused) > 0 {
		t.Errorf("without a ref no break can come up, yet:%s", fixture.Describe(unused))
	}
	unused := c.UnusedAccepts(findings, true)
	if len(unused) != 1 || !strings.Contains(unused[0].Message, "entry 2") {
		t.Errorf("got:%s", fixture.Describe(unused))
	}
}
