package report

import (
	"bytes"
	"flag"
	"fmt"
	"html"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/fixture"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

func render(t *testing.T, format string, reports ...*Report) string {
	t.Helper()
	var out strings.Builder
	if err := Render(&out, format, false, reports...); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestVerdict(t *testing.T) {
	passed, at := Check{Status: Passed}, Position{}
	accepted := FieldRemoved.At(at, "", "", "")
	accepted.Accepted = "agreed"
	for name, c := range map[string]struct {
		report     Report
		want       Verdict
		ok, strict bool
	}{
		"no check":       {Report{}, VerdictIncomplete, true, false},
		"unknown status": {Report{Checks: []Check{passed, {}}}, VerdictIncomplete, true, false},
		"passed":         {Report{Checks: []Check{passed}, Findings: []Finding{AtomicList.At(at, "", "", "")}}, VerdictPassed, true, true},
		"warning":        {Report{Checks: []Check{passed}, Findings: []Finding{AtomicConds.At(at, "", "", "")}}, VerdictPassed, true, false},
		"skipped":        {Report{Checks: []Check{passed, {Status: Skipped}}}, VerdictIncomplete, true, false},
		"limited":        {Report{Checks: []Check{passed, {Status: Limited}}}, VerdictIncomplete, true, false},
		"failed":         {Report{Checks: []Check{passed, {Status: Failed}}}, VerdictFailed, false, false},
		"error":          {Report{Checks: []Check{passed}, Findings: []Finding{FieldRemoved.At(at, "", "", "")}}, VerdictFailed, false, false},
		"accepted error": {Report{Checks: []Check{passed}, Findings: []Finding{accepted}}, VerdictPassed, true, true},
	} {
		if c.report.Finish(); c.report.Verdict != c.want || c.report.OK(false) != c.ok || c.report.OK(true) != c.strict {
			t.Errorf("%s: got %s, %v, strictly %v", name, c.report.Verdict, c.report.OK(false), c.report.OK(true))
		}
	}
}

const hostile = "@team #12 GH-3 a@b.co www.x.io https://x.io [a](b) ![i](j) <img src=x> a|b `c` **d** _e_ ~~f~~ $g$ &amp; {0} \\| ```\n# h\r\x1b[31m"

// hostileReport has text from a project in every place that can hold some.
func hostileReport(findings int) *Report {
	r := &Report{
		Command: "check", Project: hostile, Against: hostile, Snippet: "```\n@team", Server: &Server{"embedded", hostile}, Tools: []Tool{{hostile, hostile}},
		Kinds:   []Kind{{Group: hostile, Version: hostile, Kind: hostile, Scope: "Cluster"}},
		Changes: []Change{{Path: hostile, Action: "edit"}},
		Checks:  []Check{{ID: "create", Subject: hostile, Status: Failed, Reason: hostile}},
	}
	for i := range findings {
		f := ReplayConflict.At(Position{File: "a b/ü#?.go", Line: i + 1}, hostile, hostile, "%s", hostile)
		f.Applies = []Apply{{Manager: "first", CRD: "old", Object: []byte(`{"a":"<b>@team</b>"}`), Result: hostile}}
		r.Findings = append(r.Findings, f)
	}
	r.Findings[0].Accepted = hostile
	r.Finish()
	return r
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	for _, format := range []string{"markdown", "comment"} {
		var page bytes.Buffer
		parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(renderer.WithUnsafe()))
		if err := parser.Convert([]byte(render(t, format, hostileReport(2), hostileReport(1))), &page); err != nil {
			t.Fatal(err)
		}
		prose := regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`).ReplaceAllString(page.String(), "")
		if found := regexp.MustCompile(`<(a|img|b|em|del|h1)\b|@|#\d|GH-|://|www\.`).FindString(prose); found != "" {
			t.Errorf("%s has a live %q:\n%s", format, found, page.String())
		}
		// The reason is whole, and in the last cell of its row.
		plain := html.UnescapeString(regexp.MustCompile(`</?code>`).ReplaceAllString(page.String(), ""))
		if !strings.Contains(plain, "<td>"+oneLine(hostile)+"</td>\n<td>"+oneLine(hostile)+"</td>\n</tr>") {
			t.Errorf("%s has a broken table:\n%s", format, plain)
		}
	}
	if text := render(t, "text", hostileReport(1)); strings.ContainsAny(text, "\x1b\r") || strings.Contains(text, "\n# h") {
		t.Errorf("the text format has the project's control characters:\n%q", text)
	}
}

func TestCommentSaysWhatItCut(t *testing.T) {
	comment := render(t, "comment", hostileReport(2000))
	shown := strings.Count(comment, "\n- At ")
	if len(comment) > commentLimit || shown == 0 || !strings.Contains(comment, fmt.Sprintf("**Cut to fit a comment:** %d findings.", 2000-shown)) || !strings.Contains(comment, "### Kinds") {
		t.Errorf("%d bytes with %d findings, ending in:\n%s", len(comment), shown, comment[len(comment)-300:])
	}
	if strings.Contains(render(t, "comment", hostileReport(2)), "Cut to fit") || strings.Count(render(t, "markdown", hostileReport(2000)), "\n- At ") != 2000 {
		t.Error("something was cut that fits")
	}
}

func TestRepeatsAreGrouped(t *testing.T) {
	r := &Report{}
	for line := range 10 {
		r.Findings = append(r.Findings, AtomicList.At(Position{"a.go", line + 1}, "", "the fix", "a list"))
	}
	r.Findings = append(r.Findings, AtomicConds.At(Position{"z.go", 1}, "", "other", "conditions"))
	r.Finish()
	text := render(t, "text", r)
	if !strings.HasPrefix(text, "Findings: 0 errors, 1 warning, 10 notes\nz.go:1: warning") || strings.Count(text, "the fix") != 1 || !strings.Contains(text, "7 more of [atomic-list]") {
		t.Errorf("got:\n%s", text)
	}
}

// sarifSchema is the standard's JSON Schema, which go-sarif carries as a string
// that it does not export. Its own Validate would judge its encoding, not ours.
func sarifSchema(t *testing.T) string {
	t.Helper()
	dir := fixture.Run(t, ".", "go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath())
	return strings.Split(fixture.Read(t, strings.TrimSpace(dir), "schema.go"), "`")[1]
}

func TestSARIFValidates(t *testing.T) {
	schema, err := jsonschema.UnmarshalJSON(strings.NewReader(sarifSchema(t)))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("sarif.json", schema); err != nil {
		t.Fatal(err)
	}
	text := render(t, "sarif", hostileReport(2), &Report{})
	for document, valid := range map[string]bool{text: true, strings.Replace(text, `"error"`, `"fatal"`, 1): false} {
		instance, _ := jsonschema.UnmarshalJSON(strings.NewReader(document))
		if err := compiler.MustCompile("sarif.json").Validate(instance); (err == nil) != valid {
			t.Errorf("valid is not %v: %v", valid, err)
		}
	}
	for _, want := range []string{`"a%20b/%C3%BC%23%3F.go"`, `\\[a\\](b)`, "{{0}}", `"check-failed"`, `"suppressions"`} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in:\n%s", want, text)
		}
	}
}

func TestSavedReportsOpenWhole(t *testing.T) {
	for _, reports := range [][]*Report{{hostileReport(1)}, {hostileReport(1), hostileReport(2)}} {
		saved := render(t, "json", reports...)
		parsed, err := Parse([]byte("\ufeff" + strings.ReplaceAll(saved, "\n", "\r\n")))
		if err != nil || render(t, "json", parsed...) != saved {
			t.Errorf("%v; got %+v", err, parsed)
		}
	}
	// This file is what the first release wrote. It never changes.
	first, err := os.ReadFile("testdata/schema-1.json")
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := Parse(first)
	if err != nil {
		t.Fatal(err)
	}
	was, _ := jsonschema.UnmarshalJSON(bytes.NewReader(first))
	if is, _ := jsonschema.UnmarshalJSON(strings.NewReader(render(t, "json", parsed...))); !reflect.DeepEqual(was, is) {
		t.Error("a report of schema version 1 does not come back whole")
	}
	for _, bad := range []string{"", "[]", "null", "{}", `{"schemaVersion":2}`, `{"schemaVersion":1,"verdict":"fine"}`, "verdict: passed"} {
		if _, err := Parse([]byte(bad)); err == nil {
			t.Errorf("%q parses", bad)
		}
	}
}

func TestRulesPage(t *testing.T) {
	const name, mark = "../../../docs/rules.md", "<!-- The rest is generated: go test ./internal/report -run RulesPage -update -->\n"
	page, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(page), mark)
	want += mark
	for i, rule := range Rules {
		if i == 0 || rule.Topic != Rules[i-1].Topic {
			want += "\n## " + rule.Topic + "\n\n" + tableHead([]string{"Rule", "Severity", "Meaning"})
		}
		want += fmt.Sprintf("| `%s` | %s | %s |\n", rule.Name, rule.Severity, rule.Summary)
	}
	if *update {
		err = os.WriteFile(name, []byte(want), 0o644)
	} else if string(page) != want {
		t.Errorf("%s is out of date; run this test with -update", name)
	}
	if err != nil {
		t.Fatal(err)
	}
}
