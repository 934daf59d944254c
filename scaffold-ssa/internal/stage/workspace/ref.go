package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// Checkout returns a workspace with the project as it was at a git ref. It is removed when the stage is closed. The
// user's index and work tree are not touched.
func (s *Stage) Checkout(ctx context.Context, ref string) (*Workspace, error) {
	project := gotool.Runner{Dir: s.project}
	top, err := git(ctx, project, "rev-parse", "--show-toplevel")
	if err != nil {
		const next = "run in a checkout, or leave --against out"
		return nil, fmt.Errorf("--against %s: %s is not in a git repository: %w\n  %s", ref, s.project, err, next)
	}
	commit, err := resolveRef(ctx, project, ref)
	if err != nil {
		return nil, err
	}
	// The project may be a folder of a larger repository.
	prefix, err := git(ctx, project, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, err
	}

	exported := s.scratch("export")
	if err := s.export(ctx, top, commit, exported); err != nil {
		return nil, fmt.Errorf("--against %s: %w", ref, err)
	}
	if !isProject(filepath.Join(exported, prefix)) {
		return nil, fmt.Errorf("--against %s: that commit has no %sgo.mod\n  name a later commit", ref, prefix)
	}
	ws, err := s.stageRef(ctx, top, prefix, exported)
	if err != nil {
		return nil, fmt.Errorf("--against %s: %w", ref, err)
	}
	return ws, nil
}

// DirInRepository returns the project's folder relative to the root of its git repository. It returns "" if the project
// is at the root, or not in a repository.
func (s *Stage) DirInRepository(ctx context.Context) string {
	prefix, _ := git(ctx, gotool.Runner{Dir: s.project}, "rev-parse", "--show-prefix")
	return strings.TrimSuffix(prefix, "/")
}

func resolveRef(ctx context.Context, project gotool.Runner, ref string) (commit string, err error) {
	commit, err = git(ctx, project, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err == nil {
		return commit, nil
	}
	shallow, _ := git(ctx, project, "rev-parse", "--is-shallow-repository")
	if shallow == "true" {
		const next = "run git fetch --unshallow; in GitHub Actions, check out with fetch-depth: 0"
		return "", fmt.Errorf("--against %s: this shallow clone does not have that ref\n  %s", ref, next)
	}
	const next = "name a branch, tag or commit of this repository, after git fetch if need be"
	return "", fmt.Errorf("--against %s: unknown ref\n  %s", ref, next)
}

// export writes the files of a commit and of its submodules to a folder. It uses a temporary git index.
func (s *Stage) export(ctx context.Context, repository, commit, to string) error {
	runner := gotool.Runner{Dir: repository}.With("GIT_INDEX_FILE=" + s.scratch("index"))
	// Override the user's settings that would write to the repository, leave files out or run programs.
	settings := []string{
		"-c", "core.splitIndex=false",
		"-c", "core.sparseCheckout=false",
		"-c", "core.fsmonitor=false",
		"-c", "core.hooksPath=/dev/null",
	}
	if _, err := git(ctx, runner, append(settings, "read-tree", commit)...); err != nil {
		return err
	}
	if _, err := git(ctx, runner, append(settings, "checkout-index", "--all", "--prefix="+to+"/")...); err != nil {
		return err
	}
	entries, err := git(ctx, runner, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		if rest, isSubmodule := strings.CutPrefix(entry, "160000 commit "); isSubmodule {
			pinned, dir, _ := strings.Cut(rest, "\t")
			err := s.exportSubmodule(ctx, filepath.Join(repository, dir), pinned, filepath.Join(to, dir))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// exportSubmodule exports a submodule at a commit. It skips a submodule that is not checked out. A missing commit is an
// error only if the submodule has Go code.
func (s *Stage) exportSubmodule(ctx context.Context, submodule, commit, to string) error {
	if !exists(filepath.Join(submodule, ".git")) {
		return nil
	}
	_, err := git(ctx, gotool.Runner{Dir: submodule}, "cat-file", "-e", commit+"^{commit}")
	switch {
	case err == nil:
		return s.export(ctx, submodule, commit, to)
	case !hasGoFiles(submodule):
		return nil
	}
	return report.InFile(submodule).Problemf("this submodule does not have the commit %s, which the ref names", commit).
		Next("run git fetch origin " + commit + " in it")
}

// git runs a git command, and returns its output without the final newline.
func git(ctx context.Context, runner gotool.Runner, args ...string) (string, error) {
	out, err := runner.Run(ctx, "git", args...)
	return strings.TrimSuffix(string(out), "\n"), err
}
