package upstream

import (
	"bytes"
	"context"
	"fmt"
	"net/mail"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// A gitRunner runs git in one checkout, and returns its output. Every command
// that the package gives it only reads.
type gitRunner func(args ...string) (string, error)

func gitIn(ctx context.Context, dir string) gitRunner {
	return func(args ...string) (string, error) {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...)
		cmd.Env = slices.DeleteFunc(os.Environ(), namesRepository)
		cmd.Stderr = &stderr
		out, err := cmd.Output()
		if err == nil {
			return string(out), nil
		}
		reason, _, _ := strings.Cut(stderr.String(), "\n")
		if reason != "" {
			return "", fmt.Errorf("git %s: %s", args[0], reason)
		}
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
}

// namesRepository matches the environment variables that override git -C.
// Inside a git hook they point to the hook's repository.
func namesRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
}

// head returns the commit at HEAD, and the checkout's path below the top of its
// repository, which is "" at the top.
func (git gitRunner) head() (commit, subfolder string, err error) {
	out, err := git("rev-parse", "--show-prefix", "HEAD^{commit}")
	if err != nil {
		return "", "", err
	}
	subfolder, commit, _ = strings.Cut(out, "\n")
	return strings.TrimSpace(commit), subfolder, nil
}

// paths returns the set of a commit's files.
func (git gitRunner) paths(commit string) (map[string]bool, error) {
	out, err := git("ls-tree", "-r", "-z", "--name-only", commit)
	if err != nil {
		return nil, err
	}
	paths := map[string]bool{}
	for path := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		paths[path] = true
	}
	return paths, nil
}

// read returns the content that a file has in a commit.
func (git gitRunner) read(commit, path string) (string, error) {
	return git("cat-file", "blob", commit+":"+path)
}

// anonymous is the author of the patches if git has no identity configured. "git am" needs an author.
var anonymous = mail.Address{Name: "scaffold-ssa", Address: "scaffold-ssa@example.invalid"}

// author returns git's configured identity, or else anonymous.
func (git gitRunner) author() mail.Address {
	name := git.setting("user.name")
	email := git.setting("user.email")
	if name == "" || email == "" {
		return anonymous
	}
	return mail.Address{Name: name, Address: email}
}

// setting returns a value from git's config, or "" if the key is not set.
func (git gitRunner) setting(key string) string {
	value, _ := git("config", key) // git fails for a key that is not set
	return strings.TrimSpace(value)
}
