// Package hack_test tests the scripts behind the Make targets. It runs them as
// commands, and knows none of the module's Go code.
package hack_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const (
	marker     = "<!-- scaffold-ssa:report -->"
	markerLine = marker + "\n"
)

// The script's exit statuses.
const (
	exitPosted   = 0
	exitDeclined = 1
	exitFailed   = 2
)

// A poster runs the script with the stand-in for gh first on the PATH.
type poster struct {
	*testing.T
	dir string
}

func newPoster(t *testing.T, state issue) poster {
	t.Helper()
	for _, tool := range []string{"bash", "jq"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("needs %s", tool)
		}
	}
	p := poster{T: t, dir: t.TempDir()}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(self, filepath.Join(p.dir, "gh")); err != nil {
		t.Fatal(err)
	}
	if err := state.save(p.issueFile()); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p poster) issueFile() string { return filepath.Join(p.dir, "issue.json") }

// reportFile writes the text to post. The space in its name tests the script's quoting.
func (p poster) reportFile(text string) string {
	p.Helper()
	path := filepath.Join(p.dir, "the comment.md")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		p.Fatal(err)
	}
	return path
}

func (p poster) run(cmd *exec.Cmd, wantExit int) string {
	p.Helper()
	cmd.Env = []string{
		"PATH=" + p.dir + string(os.PathListSeparator) + os.Getenv("PATH"),
		issueFileVariable + "=" + p.issueFile(),
	}
	out, err := cmd.CombinedOutput()
	got := cmd.ProcessState.ExitCode()
	if got != wantExit {
		p.Fatalf("exit %d, want %d (%v):\n%s", got, wantExit, err, out)
	}
	return string(out)
}

func (p poster) post(wantExit int, args ...string) string {
	p.Helper()
	return p.run(exec.Command("./post-report.sh", args...), wantExit)
}

func (p poster) wantComments(want ...comment) {
	p.Helper()
	state, err := loadIssue(p.issueFile())
	if err != nil {
		p.Fatal(err)
	}
	if !slices.Equal(state.Comments, want) {
		p.Errorf("comments are %+v, want %+v", state.Comments, want)
	}
}

func TestPostReportShowsThenPostsThenUpdates(t *testing.T) {
	t.Parallel()
	p := newPoster(t, issue{})
	const first = "## Result\n\n`$(not run)` \\n 100% \"sure\"\n"
	out := p.post(exitPosted, "acme/tool#7", p.reportFile(first))
	p.wantComments(myComment(firstNewID, markerLine+first))
	shown, _, _ := strings.Cut(out, writeNotice)
	if !strings.Contains(shown, first) || !strings.Contains(shown, issueURL) {
		t.Errorf("the text and the target were not shown before posting:\n%s", out)
	}

	out = p.post(exitPosted, issueURL, p.reportFile(markerLine+"second\n"))
	p.wantComments(myComment(firstNewID, markerLine+"second\n"))
	if !strings.Contains(out, fmt.Sprintf("update %s#issuecomment-%d", issueURL, firstNewID)) {
		t.Errorf("the comment to update was not named:\n%s", out)
	}
}

func TestPostReportLeavesOtherCommentsAlone(t *testing.T) {
	others := []comment{
		{ID: 1, User: account{Login: "me-too"}, Body: markerLine + "another user's report"},
		myComment(2, "> "+markerLine+"a quotation"),
		myComment(3, "see\n"+markerLine),
		myComment(4, marker+" is the marker"),
	}
	t.Run("no earlier report", func(t *testing.T) {
		t.Parallel()
		p := newPoster(t, issue{Comments: others})
		p.post(exitPosted, issueURL, p.reportFile("new\n"))
		posted := myComment(firstNewID+len(others), markerLine+"new\n")
		p.wantComments(append(slices.Clone(others), posted)...)
	})
	t.Run("a report on a later page, saved by a browser, and not the last comment", func(t *testing.T) {
		t.Parallel()
		withReport := func(body string) []comment {
			return append(slices.Clone(others), myComment(5, body), myComment(6, "thanks"))
		}
		p := newPoster(t, issue{Comments: withReport(marker + "\r\nold")})
		p.post(exitPosted, issueURL, p.reportFile("new\n"))
		p.wantComments(withReport(markerLine + "new\n")...)
	})
}

func TestPostReportRefusesUnclearIssues(t *testing.T) {
	t.Parallel()
	p := newPoster(t, issue{})
	for _, target := range []string{
		"", "7", "#7", "tool#7", "acme/tool", "acme/tool#", "acme/tool#0", "acme/..#7",
		"acme/tool#7 acme/tool#8",
		"acme/tool#7\n",
		"--web",
		"https://github.com/acme/tool/pull/7",
		"https://github.com/acme/tool/issues",
		issueURL + "#issuecomment-1",
	} {
		out := p.post(exitFailed, target, p.reportFile("text"))
		if !strings.Contains(out, "does not name one issue") {
			t.Errorf("%q: %s", target, out)
		}
	}
	p.post(exitFailed, issueURL)
	p.wantComments()
}

func TestPostReportChangesNothingWhenUnsure(t *testing.T) {
	report := myComment(1, markerLine+"old")
	for name, tc := range map[string]struct {
		issue issue
		text  string // "" leaves the file unwritten
		want  string
	}{
		"empty file":    {text: " \n", want: "has no text"},
		"only a marker": {text: markerLine, want: "has no text"},
		"no file":       {want: "cannot read"},
		"not logged in": {
			issue: issue{Refuse: " user"},
			text:  "text",
			want:  "gh auth login",
		},
		"listing fails": {
			issue: issue{Comments: []comment{report}, Refuse: "--paginate"},
			text:  "text",
			want:  "cannot list",
		},
		"posting fails": {
			issue: issue{Refuse: "issue comment"},
			text:  "text",
			want:  "could not post",
		},
		"updating fails": {
			issue: issue{Comments: []comment{report}, Refuse: "PATCH"},
			text:  "text",
			want:  "could not update",
		},
		"two reports": {
			issue: issue{Comments: []comment{report, myComment(2, report.Body)}},
			text:  "text",
			want:  "comments 1 2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPoster(t, tc.issue)
			file := filepath.Join(p.dir, "missing.md")
			if tc.text != "" {
				file = p.reportFile(tc.text)
			}
			out := p.post(exitFailed, issueURL, file)
			if !strings.Contains(out, tc.want) {
				t.Errorf("want %q in:\n%s", tc.want, out)
			}
			p.wantComments(tc.issue.Comments...)
		})
	}
}

func TestPostReportAsksOnATerminal(t *testing.T) {
	if _, err := exec.LookPath("script"); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs util-linux's script for a terminal")
	}
	for answer, want := range map[string]struct {
		exit     int
		comments []comment
	}{
		"y": {exit: exitPosted, comments: []comment{myComment(firstNewID, markerLine+"text\n")}},
		"n": {exit: exitDeclined},
		"":  {exit: exitDeclined},
	} {
		t.Run("answer "+answer, func(t *testing.T) {
			t.Parallel()
			p := newPoster(t, issue{})
			line := fmt.Sprintf("./post-report.sh %s '%s'", issueURL, p.reportFile("text\n"))
			onTerminal := exec.Command("script", "--quiet", "--return", "--command", line, os.DevNull)
			onTerminal.Stdin = strings.NewReader(answer + "\n")
			out := p.run(onTerminal, want.exit)
			if !strings.Contains(out, "[y/N]") {
				t.Errorf("no question in:\n%s", out)
			}
			p.wantComments(want.comments...)
		})
	}
}
