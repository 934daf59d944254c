// Package hack_test tests the scripts behind the Make targets.
package hack_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const (
	reportMarker = "<!-- scaffold-ssa:report -->\n"
	issueURL     = "https://github.com/acme/tool/issues/7"
)

// TestMain makes the test binary the stand-in for gh when it is called by that name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != "gh" {
		os.Exit(m.Run())
	}
	if err := standInGH(os.Getenv("STAND_IN_ISSUE"), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "gh:", err)
		os.Exit(1)
	}
}

type account struct {
	Login string `json:"login"`
}

type comment struct {
	ID   int     `json:"id"`
	User account `json:"user"`
	Body string  `json:"body"`
}

// issue is all that the stand-in knows: one issue, seen by the user "me".
type issue struct {
	Comments []comment
	Refuse   string // calls that contain this fail
}

func loadIssue(path string) (issue, error) {
	var state issue
	data, err := os.ReadFile(path)
	if err != nil {
		return state, err
	}
	err = json.Unmarshal(data, &state)
	return state, err
}

func (i issue) save(path string) error {
	data, err := json.Marshal(i)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// standInGH answers the calls that it knows and refuses all others. It hands
// --jq filters to jq, so that the script's own filter is what gets tested.
func standInGH(path string, args []string) error {
	state, err := loadIssue(path)
	if err != nil {
		return err
	}
	var filter string
	if i := slices.Index(args, "--jq"); i >= 0 {
		filter = args[i+1]
		args = slices.Delete(args, i, i+2)
	}
	answer := func(value any) error {
		data, err := json.Marshal(value)
		if err != nil {
			return err
		}
		jq := exec.Command("jq", "-r", filter)
		jq.Stdin, jq.Stdout, jq.Stderr = strings.NewReader(string(data)), os.Stdout, os.Stderr
		return jq.Run()
	}

	const api = "api --hostname github.com "
	call := strings.Join(args, " ")
	switch {
	case state.Refuse != "" && strings.Contains(call, state.Refuse):
		return errors.New("HTTP 502")
	case call == api+"user":
		return answer(account{"me"})
	case call == api+"--paginate repos/acme/tool/issues/7/comments":
		for page := range slices.Chunk(state.Comments, 2) {
			if err := answer(page); err != nil {
				return err
			}
		}
		return nil
	}

	body, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	fmt.Println("stand-in writes")
	if call == "issue comment "+issueURL+" --body-file -" {
		state.Comments = append(state.Comments, comment{100 + len(state.Comments), account{"me"}, string(body)})
		return state.save(path)
	}
	for i, c := range state.Comments {
		if call == fmt.Sprintf(api+"--method PATCH repos/acme/tool/issues/comments/%d --field body=@-", c.ID) {
			state.Comments[i].Body = string(body)
			return state.save(path)
		}
	}
	return fmt.Errorf("unexpected call: %s", call)
}

// A poster runs the script with the stand-in first on the PATH.
type poster struct {
	*testing.T
	dir string
}

func newPoster(t *testing.T, state issue) poster {
	t.Helper()
	t.Parallel()
	for _, tool := range []string{"bash", "jq"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("needs %s", tool)
		}
	}
	p := poster{t, t.TempDir()}
	self, err := os.Executable()
	if err == nil {
		err = errors.Join(os.Symlink(self, filepath.Join(p.dir, "gh")), state.save(filepath.Join(p.dir, "issue.json")))
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (p poster) file(text string) string {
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
		"STAND_IN_ISSUE=" + filepath.Join(p.dir, "issue.json"),
	}
	out, err := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != wantExit {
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
	state, err := loadIssue(filepath.Join(p.dir, "issue.json"))
	if err != nil {
		p.Fatal(err)
	}
	if !reflect.DeepEqual(state.Comments, want) {
		p.Errorf("comments are %+v, want %+v", state.Comments, want)
	}
}

func TestPostReportShowsThenPostsThenUpdates(t *testing.T) {
	p := newPoster(t, issue{})
	const first = "## Result\n\n`$(not run)` \\n 100% \"sure\"\n"
	out := p.post(0, "acme/tool#7", p.file(first))
	p.wantComments(comment{100, account{"me"}, reportMarker + first})
	if shown, _, _ := strings.Cut(out, "stand-in writes"); !strings.Contains(shown, first) || !strings.Contains(shown, issueURL) {
		t.Errorf("the text and the target were not shown before posting:\n%s", out)
	}

	out = p.post(0, issueURL, p.file(reportMarker+"second\n"))
	p.wantComments(comment{100, account{"me"}, reportMarker + "second\n"})
	if !strings.Contains(out, "update "+issueURL+"#issuecomment-100") {
		t.Errorf("the comment to update was not named:\n%s", out)
	}
}

func TestPostReportLeavesOtherCommentsAlone(t *testing.T) {
	others := []comment{
		{1, account{"me-too"}, reportMarker + "another user's report"},
		{2, account{"me"}, "> " + reportMarker + "a quotation"},
		{3, account{"me"}, "see\n" + reportMarker},
		{4, account{"me"}, strings.TrimSpace(reportMarker) + " is the marker"},
	}
	t.Run("no earlier report", func(t *testing.T) {
		p := newPoster(t, issue{Comments: others})
		p.post(0, issueURL, p.file("new\n"))
		p.wantComments(append(slices.Clone(others), comment{104, account{"me"}, reportMarker + "new\n"})...)
	})
	t.Run("a report on a later page, saved by a browser, and not the last comment", func(t *testing.T) {
		with := func(body string) []comment {
			return append(slices.Clone(others), comment{5, account{"me"}, body}, comment{6, account{"me"}, "thanks"})
		}
		p := newPoster(t, issue{Comments: with(strings.TrimSpace(reportMarker) + "\r\nold")})
		p.post(0, issueURL, p.file("new\n"))
		p.wantComments(with(reportMarker + "new\n")...)
	})
}

func TestPostReportRefusesUnclearIssues(t *testing.T) {
	p := newPoster(t, issue{})
	for _, target := range []string{
		"", "7", "#7", "tool#7", "acme/tool", "acme/tool#", "acme/tool#0", "acme/..#7", "acme/tool#7 acme/tool#8", "acme/tool#7\n", "--web",
		"https://github.com/acme/tool/pull/7", "https://github.com/acme/tool/issues", issueURL + "#issuecomment-1",
	} {
		if out := p.post(2, target, p.file("text")); !strings.Contains(out, "does not name one issue") {
			t.Errorf("%q: %s", target, out)
		}
	}
	p.post(2, issueURL)
	p.wantComments()
}

func TestPostReportChangesNothingWhenUnsure(t *testing.T) {
	report := comment{1, account{"me"}, reportMarker + "old"}
	for name, tc := range map[string]struct {
		issue      issue
		text, want string
	}{
		"empty file":     {text: " \n", want: "has no text"},
		"only a marker":  {text: reportMarker, want: "has no text"},
		"no file":        {want: "cannot read"},
		"not logged in":  {issue{Refuse: " user"}, "text", "gh auth login"},
		"listing fails":  {issue{Comments: []comment{report}, Refuse: "--paginate"}, "text", "cannot list"},
		"posting fails":  {issue{Refuse: "issue comment"}, "text", "could not post"},
		"updating fails": {issue{Comments: []comment{report}, Refuse: "PATCH"}, "text", "could not update"},
		"two reports":    {issue{Comments: []comment{report, {2, report.User, report.Body}}}, "text", "comments 1 2"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPoster(t, tc.issue)
			file := filepath.Join(p.dir, "missing.md")
			if tc.text != "" {
				file = p.file(tc.text)
			}
			if out := p.post(2, issueURL, file); !strings.Contains(out, tc.want) {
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
	for answer, posts := range map[string]bool{"y": true, "n": false, "": false} {
		t.Run("answer "+answer, func(t *testing.T) {
			p := newPoster(t, issue{})
			cmd := exec.Command("script", "-qec", fmt.Sprintf("./post-report.sh %s '%s'", issueURL, p.file("text\n")), os.DevNull)
			cmd.Stdin = strings.NewReader(answer + "\n")
			wantExit, want := 1, []comment(nil)
			if posts {
				wantExit, want = 0, []comment{{100, account{"me"}, reportMarker + "text\n"}}
			}
			if out := p.run(cmd, wantExit); !strings.Contains(out, "[y/N]") {
				t.Errorf("no question in:\n%s", out)
			}
			p.wantComments(want...)
		})
	}
}
