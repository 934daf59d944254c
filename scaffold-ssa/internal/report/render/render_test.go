package render

import (
	"bytes"
	"fmt"
	"html"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

func rendered(t *testing.T, format Format, reports ...*report.Report) string {
	t.Helper()
	out, err := Reports(format, Screen{}, reports...)
	fixture.Must(t, err)
	return string(out)
}

const hostile = "@team #12 GH-3 a@b.co www.x.io https://x.io [a](b) ![i](j) <img src=x> a|b `c` **d** _e_ ~~f~~ " +
	"$g$ &amp; {0} \\| ```\n# h\r\x1b[31m"

// hostileReport returns a report with markup and control characters in every field that holds text from a project.
func hostileReport(findings int) *report.Report {
	r := &report.Report{
		Command: report.CommandCheck,
		Project: hostile,
		Against: hostile,
		Snippet: "```\n@team",
		Server:  &report.Server{Backend: "embedded", Version: hostile},
		Tools:   []report.Tool{{Name: hostile, Version: hostile}},
		Kinds:   []report.Kind{{Group: hostile, Version: hostile, Kind: hostile, Scope: "Cluster"}},
		Changes: []report.Change{{Path: hostile, Action: "edit"}},
		Checks:  []report.Result{report.Claim{ID: "create", Subject: hostile}.Failed(hostile)},
	}
	apply := report.Apply{Manager: "first", CRD: "old", Object: []byte(`{"a":"<b>@team</b>"}`), Result: hostile}
	for i := range findings {
		r.Findings = append(r.Findings, report.Finding{
			Rule:     "replay-conflict",
			Severity: report.Error,
			Position: report.Position{File: "a b/ü#?.go", Line: i + 1},
			Field:    hostile,
			Message:  hostile,
			Fix:      hostile,
			Applies:  []report.Apply{apply},
			Change:   hostile,
			Fact:     fmt.Sprint(i),
		})
	}
	r.Findings[0].Accepted = hostile
	r.Findings[0].Witness = hostile
	r.Fixed = slices.Clone(r.Findings[:1])
	r.Finish()
	return r
}

// hostileRehearsal is hostileReport with the fields of a rehearsal.
func hostileRehearsal() *report.Report {
	r := hostileReport(2)
	r.Command = report.CommandRehearse
	r.Rehearsed = &report.Rehearsed{Samples: []report.Sample{{Subject: hostile}}, Limits: []string{hostile}}
	r.Rehearsed.ChangedWritesRan, r.Rehearsed.ChangedWrites, r.Rehearsed.WritesRan, r.Rehearsed.Writes = 7, 9, 12, 20
	r.Rehearsed.Unseen = []string{hostile}
	r.Rehearsed.Changes = []report.Difference{
		{Object: hostile, Path: hostile, Old: hostile, New: hostile, When: hostile},
		{Object: "Job a", Old: "absent", New: "present", When: "on an empty cluster"},
	}
	request := report.Request{Verb: "apply", Object: hostile, Manager: hostile, Result: hostile}
	request.Stack = []report.Position{report.TopOf(hostile)}
	r.Findings[0].Observed = &report.Observation{Object: hostile, Cause: hostile, Requests: []report.Request{request}}
	r.Findings[0].Observed.Command = "scaffold-ssa rehearse " + hostile
	for _, field := range []string{hostile, "Job.spec"} {
		r.Findings[0].Observed.Seen = append(r.Findings[0].Observed.Seen, report.Sighting{
			Check: "drift", Rule: "drift-stays", Severity: report.Error, Field: field, Subjects: []string{hostile},
		})
	}
	return r
}

func TestARehearsalShowsItsEvidence(t *testing.T) {
	r := hostileRehearsal()
	fixture.AssertFitsSchema(t, r)
	for _, format := range []Format{Text, Markdown} {
		got := strings.ToLower(rendered(t, format, r))
		if !fixture.HasAll(got, "request: apply of", "cause: ", "limits of this run", "not seen",
			"7 of 9 changed writes ran, 12 of 20 in all", "with the same cause: job.spec", "field: job.spec",
			"seen by drift", "to see it again", "@@ job a, on an empty cluster", "+ the whole object") {
			t.Errorf("%s:\n%s", format, got)
		}
	}
}

func TestACauseThatShowsEverywhereHasFewAcceptEntries(t *testing.T) {
	r := hostileRehearsal()
	observed := r.Findings[0].Observed
	for i := range 100 {
		observed.Seen = append(observed.Seen, report.Sighting{
			Check: "drift", Rule: "drift-stays", Severity: report.Error, Field: fmt.Sprint("Job.spec.field", i),
		})
	}
	got := rendered(t, Text, r)
	if strings.Count(got, "rule: drift-stays") > maxAcceptEntries || !strings.Contains(got, "more: --format json") {
		t.Error(got)
	}
}

func TestARunThatFailsOnlyOnChangesNamesTheFlag(t *testing.T) {
	r := hostileRehearsal()
	for _, onlyOnChanges := range []bool{false, true} {
		r.Rehearsed.FailsOnlyOnChanges = onlyOnChanges
		if got := rendered(t, Text, r); strings.Contains(got, "--expect-changes") != onlyOnChanges {
			t.Errorf("got\n%s", got)
		}
	}
}

var (
	codeElement = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)
	codeTag     = regexp.MustCompile(`</?code>`)
	liveMarkup  = regexp.MustCompile(`<(a|img|b|em|del|h1)\b|@|#\d|GH-|://|www\.`)
)

func TestTextStaysTextInMarkdown(t *testing.T) {
	gitHub := goldmark.New(goldmark.WithExtensions(extension.GFM),
		goldmark.WithRendererOptions(htmlrenderer.WithUnsafe()))
	for _, format := range []Format{Markdown, Comment} {
		var page bytes.Buffer
		fixture.Must(t, gitHub.Convert([]byte(rendered(t, format, hostileReport(2), hostileRehearsal())), &page))
		if found := liveMarkup.FindString(codeElement.ReplaceAllString(page.String(), "")); found != "" {
			t.Errorf("%s has a live %q:\n%s", format, found, page.String())
		}
		// The reason is whole, and in the last cell of its row.
		plain := html.UnescapeString(codeTag.ReplaceAllString(page.String(), ""))
		cell := "<td>" + oneLine(hostile) + "</td>\n"
		if !strings.Contains(plain, cell+cell+"</tr>") {
			t.Errorf("%s has a broken table:\n%s", format, plain)
		}
	}
	text := rendered(t, Text, hostileReport(1), hostileRehearsal())
	if strings.ContainsAny(text, "\x1b\r") || strings.Contains(text, "\n# h") {
		t.Errorf("the text format has the project's control characters:\n%q", text)
	}
}

func TestCommentSaysWhatItCut(t *testing.T) {
	const finding = "\n- At "
	comment := rendered(t, Comment, hostileReport(2000))
	shown := strings.Count(comment, finding)
	notice := fmt.Sprintf("**Cut to fit a comment:** %d findings.", 2000-shown)
	if len(comment) > commentLimit || shown == 0 || !fixture.HasAll(comment, notice, "### Kinds") {
		t.Errorf("%d bytes with %d findings, ending in:\n%s", len(comment), shown, comment[len(comment)-300:])
	}
	if strings.Contains(rendered(t, Comment, hostileReport(2)), "Cut to fit") {
		t.Error("a short comment was cut")
	}
	if strings.Count(rendered(t, Markdown, hostileReport(2000)), finding) != 2000 {
		t.Error("Markdown was cut")
	}
}

func TestRepeatsAreGrouped(t *testing.T) {
	r := &report.Report{}
	for i := range 10 {
		at := report.Position{File: "a.go", Line: i + 1}
		note := report.Finding{Rule: "list", Severity: report.Note, Position: at, Fix: "the fix"}
		note.Message = fmt.Sprint("fact ", i)
		r.Findings = append(r.Findings, note)
	}
	warning := report.Finding{Rule: "other", Severity: report.Warning, Position: report.TopOf("z.go")}
	r.Findings = append(r.Findings, warning)
	r.Finish()
	text := rendered(t, Text, r)
	startsWithWarning := strings.HasPrefix(text, "Findings: 0 errors, 1 warning, 10 notes\nz.go:1: warning")
	if !startsWithWarning || strings.Count(text, "the fix") != 1 || !strings.Contains(text, "7 more of [list]") {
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
	schema := sarifSchema(t)
	text := rendered(t, SARIF, hostileReport(2), &report.Report{})
	if err := fixture.Validate(t, schema, text); err != nil {
		t.Error(err)
	}
	if err := fixture.Validate(t, schema, strings.Replace(text, `"error"`, `"fatal"`, 1)); err == nil {
		t.Error("the schema takes a level that there is not")
	}
	wanted := []string{`"a%20b/%C3%BC%23%3F.go"`, `\\[a\\](b)`, "{{0}}", `"check-failed"`}
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in:\n%s", want, text)
		}
	}
}

func TestSavedReportsOpenWhole(t *testing.T) {
	for _, reports := range [][]*report.Report{{hostileReport(1)}, {hostileReport(1), hostileReport(2)}} {
		saved := rendered(t, JSON, reports...)
		parsed, err := report.Parse([]byte(fixture.SaveAs{BOM: true, CRLF: true}.Apply(saved)))
		if err != nil || rendered(t, JSON, parsed...) != saved {
			t.Errorf("%v; got %+v", err, parsed)
		}
	}
}
