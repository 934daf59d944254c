package change

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/gotool"
)

// Export writes the project as it was at a git ref beside the stage, and returns
// its folder. It uses an index of its own, so the user's is not touched.
func (s *Stage) Export(ctx context.Context, ref string) (string, error) {
	git := gotool.Runner{Dir: s.Source}
	ask := func(args ...string) (string, error) {
		out, err := git.Run(ctx, "git", args...)
		return strings.TrimSuffix(string(out), "\n"), err
	}
	top, err := ask("rev-parse", "--show-toplevel")
	if err != nil {
		return "", fmt.Errorf("--against %s: %s is not in a git repository: %w\n  run in a checkout, or leave --against out", ref, s.Source, err)
	}
	commit, err := ask("rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		if shallow, _ := ask("rev-parse", "--is-shallow-repository"); shallow == "true" {
			return "", fmt.Errorf("--against %s: this shallow clone does not have that ref\n  run git fetch --unshallow; in GitHub Actions, check out with fetch-depth: 0", ref)
		}
		return "", fmt.Errorf("--against %s: unknown ref\n  name a branch, tag or commit of this repository, after git fetch if need be", ref)
	}
	prefix, err := ask("rev-parse", "--show-prefix")
	if err != nil {
		return "", err
	}
	tree := s.Scratch("ref")
	git = gotool.Runner{Dir: top, Env: []string{"GIT_INDEX_FILE=" + s.Scratch("index")}}
	private := []string{"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"}
	for _, args := range [][]string{{"read-tree", commit}, {"checkout-index", "--all", "--prefix=" + tree + "/"}} {
		if _, err := ask(append(private, args...)...); err != nil {
			return "", fmt.Errorf("--against %s: %w", ref, err)
		}
	}
	dir := filepath.Join(tree, prefix)
	if !exists(filepath.Join(dir, "go.mod")) && !exists(filepath.Join(dir, "go.work")) {
		return "", fmt.Errorf("--against %s: that commit has no %sgo.mod\n  name a later commit", ref, prefix)
	}
	return dir, nil
}
