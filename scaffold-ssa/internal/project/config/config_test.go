package config

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

var (
	note     = report.Define(report.Rule{Name: "a-note", Topic: report.APITypes, Severity: report.Note})
	breaking = report.Define(report.Rule{Name: "a-break", Topic: report.BreakingChanges, Severity: report.Error})
)

func parse(t *testing.T, text string) Config {
	t.Helper()
	var c Config
	fixture.Must(t, c.Add(File, []byte(text)))
	return c
}

func TestErrorsGiveTheLineAndTheKey(t *testing.T) {
	const service = "rehearse:\n  services:\n  - "
	for text, want := range map[string]string{
		"samples: []\nacept:\n- a":                                 `:2: the file has the unknown key "acept"`,
		"samples: []\n---\n\nacept: []":                            `:4: the file has the unknown key "acept"`,
		"accept:\n- rule: a-note\n  feild: x":                      `:3: an item of accept has the unknown key "feild"`,
		"accept:\n- rule: a-note":                                  ":2: accept entry 1 (a-note) has no reason",
		"accept: [{rule: a-nte, reason: ok}]":                      `:1: accept entry 1: no rule is named "a-nte"`,
		"accept:\n  rule: a-note":                                  ":2: accept must be a list",
		"accept:\n- a-note":                                        ":2: an item of accept must have keys and values",
		"accept:\n- rule: a-note\n  file: [a, b]":                  ":3: file must be one text",
		"samples: examples":                                        ":1: samples must be a list",
		"external: [a]":                                            ":1: external must have keys and values",
		"rules:\n  a-nte: off":                                     `:2: rules: no rule is named "a-nte"`,
		"rules:\n  a-note: fatal":                                  `:2: rules: a-note has no severity "fatal"`,
		"samples: []\nsamples: []":                                 `: line 2: mapping key "samples" already defined`,
		"accept:\n- rule: a-note\n  reason: a: b ":                 ": line 3: ",
		"rehearse:\n  arg: [a]":                                    `:2: rehearse has the unknown key "arg"`,
		"rehearse:\n  env: [A=b]":                                  ":2: env must have keys and values",
		"rehearse:\n  webhooks: none":                              `:2: webhooks is "none"`,
		"rehearse:\n  patience: 3":                                 `:2: patience is "3"`,
		"rehearse:\n  supply-crds: 1":                              `:2: supply-crds is "1"`,
		service + "{main: a}":                                      `:3: a service has the name ""`,
		service + "{name: a b, main: a}":                           `:3: a service has the name "a b"`,
		service + "{name: a}":                                      ":3: the service a needs either main or command",
		service + "{name: a, main: a, command: [a]}":               ":3: the service a needs either main or command",
		service + "{name: a, command: ['']}":                       ":3: the service a needs either main or command",
		service + "{name: a, command: a b}":                        ":3: command must be a list",
		service + "{name: a, main: a, port: 65536}":                `:3: port is "65536"`,
		service + "{name: a-b, main: a}\n  - {name: A_b, main: a}": ":4: two services have the variable A_B_PORT",
		"- rule: a-note":                                           ":1: the file must have keys and values",
	} {
		err := new(Config).Add(File, []byte(text))
		if err == nil || !fixture.HasAll(err.Error(), File+want, "\n  ") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestEveryDocumentIsRead(t *testing.T) {
	const text = `# Nothing here.
---
Accept:
- &first {rule: a-note, Reason: 12, file: ./api/v1/}
samples:
---
accept:
- {<<: *first, file: internal\ops}
rules: {a-break: off}
samples: [examples]
external: {a.B: c}
rehearse: {main: cmd, binary: op, args: [--a=1], env: {N: 1}, webhooks: false, pods: false, patience: 1m}
---
rehearse: {manifests: [m], crds: [c], objects: [o], ignore: [Secret.data]}
---
rehearse:
  values: [v]
  supply-crds: false
  services: [{name: a, main: m, args: [-x], env: {N: 1}, port: 8200}, {name: b, command: [sh, b]}]`
	want := Config{
		Accept: []Accept{
			{Rule: note.Name, File: "api/v1", Reason: "12", At: report.Position{File: File, Line: 4}},
			{Rule: note.Name, File: "internal/ops", Reason: "12", At: report.Position{File: File, Line: 8}},
		},
		Rules:    map[string]report.Severity{breaking.Name: report.Off},
		Samples:  []string{"examples"},
		External: map[string]string{"a.B": "c"},
		Rehearse: Rehearse{
			Main: "cmd", Binary: "op", Args: []string{"--a=1"}, Env: map[string]string{"N": "1"},
			NoWebhooks: true, NoPods: true, Patience: time.Minute, Values: []string{"v"}, NoSuppliedCRDs: true,
			Services: []Service{
				{
					Name: "a", Main: "m", Args: []string{"-x"}, Env: map[string]string{"N": "1"}, Port: 8200,
					At: report.Position{File: File, Line: 19},
				},
				{Name: "b", Command: []string{"sh", "b"}, At: report.Position{File: File, Line: 19}},
			},
			Manifests: []string{"m"}, CRDs: []string{"c"}, Objects: []string{"o"}, Ignore: []string{"Secret.data"},
		},
	}
	for _, how := range []fixture.SaveAs{{}, {BOM: true, CRLF: true}} {
		if diff := cmp.Diff(want, parse(t, how.Apply(text))); diff != "" {
			t.Errorf("saved as %+v:\n%s", how, diff)
		}
	}
}

func TestApply(t *testing.T) {
	c := parse(t, `
accept:
- {rule: a-note, file: api/v1, field: Widget.spec.x, reason: agreed}
- {rule: a-break, change: maximum 300 -> 255, reason: none is larger}
rules: {a-note: error}`)
	findings := []report.Finding{
		note.Found(report.Finding{Position: report.TopOf("api/v1/a.go"), Field: "Widget.spec.x"}),
		note.Found(report.Finding{Position: report.TopOf("api/v1/a.go"), Field: "Widget.spec.y"}),
		note.Found(report.Finding{Position: report.TopOf("api/v1beta1/a.go"), Field: "Widget.spec.x"}),
		breaking.Found(report.Finding{Change: "maximum 300 -> 255"}),
		breaking.Found(report.Finding{Change: "maximum 255 -> 20"}),
	}
	var open []bool
	for _, f := range c.Apply(findings) {
		open = append(open, f.IsOpen(report.Error))
	}
	if !slices.Equal(open, []bool{false, true, true, false, true}) || findings[0].Accepted != "" {
		t.Errorf("want the first and the fourth accepted, in a copy; open: %v", open)
	}
}

func TestReviewAccepts(t *testing.T) {
	c := parse(t, `accept:
- {rule: a-break, field: A.x, reason: broad}
- {rule: a-break, field: A.x, change: removed, reason: exact}
- {rule: a-break, field: A.y, change: removed, reason: long gone}`)
	findings := []report.Finding{breaking.Found(report.Finding{Field: "A.x", Change: "removed"})}
	got := c.ReviewAccepts(findings, func(report.Rule) bool { return true })
	fixture.Want{Findings: []fixture.WantFinding{
		{Rule: "broad-accept", Says: []string{File + ":2", `change: "removed"`}},
		{Rule: "unused-accept", Says: []string{File + ":4", "entry 3"}},
	}}.Assert(t, report.Part{Findings: got})
	withoutRef := c.ReviewAccepts(nil, func(rule report.Rule) bool { return !rule.IsAboutChanges() })
	if len(got) != 2 || len(withoutRef) != 1 || withoutRef[0].Rule != "broad-accept" {
		t.Errorf("got:%s\nand without a ref:%s", fixture.Describe(got), fixture.Describe(withoutRef))
	}
}
