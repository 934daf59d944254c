package hack_test

// This file is a stand-in for the GitHub CLI, so that no test reaches GitHub.

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	// issueURL is the only issue that the stand-in knows.
	issueURL = "https://github.com/acme/tool/issues/7"
	// issueFileVariable is the environment variable that names the file in which the issue is kept between calls.
	issueFileVariable = "STAND_IN_ISSUE"
	// firstNewID is the ID of a comment posted on an issue that has none.
	firstNewID = 100
	// writeNotice is what the stand-in prints before it changes the issue.
	writeNotice = "stand-in writes"
)

// The command lines that the stand-in accepts, without any --jq filter.
const (
	apiCall    = "api --hostname github.com "
	userCall   = apiCall + "user"
	listCall   = apiCall + "--paginate repos/acme/tool/issues/7/comments"
	updateCall = apiCall + "--method PATCH repos/acme/tool/issues/comments/%d --field body=@-"
	postCall   = "issue comment " + issueURL + " --body-file -"
)

// TestMain runs the stand-in in place of the tests if the test binary is called by the name gh.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != "gh" {
		os.Exit(m.Run())
	}
	if err := standInGH(os.Getenv(issueFileVariable), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "gh:", err)
		os.Exit(1)
	}
}

type account struct {
	Login string `json:"login"`
}

// me is the user who is logged in.
var me = account{Login: "me"}

type comment struct {
	ID   int     `json:"id"`
	User account `json:"user"`
	Body string  `json:"body"`
}

func myComment(id int, body string) comment { return comment{ID: id, User: me, Body: body} }

// issue is all of the stand-in's state.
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

// standInGH answers the calls that it knows and refuses all others.
func standInGH(issueFile string, args []string) error {
	state, err := loadIssue(issueFile)
	if err != nil {
		return err
	}
	call, filter := splitFilter(args)
	switch {
	case state.Refuse != "" && strings.Contains(call, state.Refuse):
		return errors.New("HTTP 502")
	case call == userCall:
		return printFiltered(me, filter)
	case call == listCall:
		// Small pages, so that a few comments are enough to need several.
		for page := range slices.Chunk(state.Comments, 2) {
			if err := printFiltered(page, filter); err != nil {
				return err
			}
		}
		return nil
	}

	body, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	fmt.Println(writeNotice)
	if err := state.write(call, string(body)); err != nil {
		return err
	}
	return state.save(issueFile)
}

// write carries out a call that posts or updates a comment.
func (i *issue) write(call, body string) error {
	if call == postCall {
		i.Comments = append(i.Comments, myComment(firstNewID+len(i.Comments), body))
		return nil
	}
	for n, c := range i.Comments {
		if call == fmt.Sprintf(updateCall, c.ID) {
			i.Comments[n].Body = body
			return nil
		}
	}
	return fmt.Errorf("unexpected call: %s", call)
}

// splitFilter takes the value of --jq out of a command line.
func splitFilter(args []string) (call, filter string) {
	i := slices.Index(args, "--jq")
	if i >= 0 {
		filter = args[i+1]
		args = slices.Delete(args, i, i+2)
	}
	return strings.Join(args, " "), filter
}

// printFiltered runs the real jq, so that the script's own filter is what gets tested.
func printFiltered(response any, filter string) error {
	data, err := json.Marshal(response)
	if err != nil {
		return err
	}
	jq := exec.Command("jq", "-r", filter)
	jq.Stdin = bytes.NewReader(data)
	jq.Stdout = os.Stdout
	jq.Stderr = os.Stderr
	return jq.Run()
}
