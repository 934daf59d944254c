package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// update records the state of a project after "kubebuilder alpha update".
type update struct {
	Conflicts []string `json:"conflicts,omitempty"`
	// The other fields describe the project after we take the new scaffold's side of each conflict
	// and add a field to the API. Problem says why the project then does not build.
	Problem string `json:"problem,omitempty"`
	// Builders lists the folders with a builder for the Kind, and Stale those whose builder lacks the new field.
	Builders []string `json:"builders,omitempty"`
	Stale    []string `json:"stale,omitempty"`
}

// Works reports whether the project builds and all its builders are current.
func (u update) Works() bool { return u.Problem == "" && len(u.Stale) == 0 }

func (r *releases) tryUpdate(ctx context.Context, s newProject, to string) (update, error) {
	project, err := r.scaffold(ctx, s)
	if err != nil {
		return update{}, err
	}
	if err := project.commit(ctx); err != nil {
		return update{}, err
	}
	// With --force, alpha update commits conflict markers, and ends on the branch with its result.
	command := []string{r.cli(to), "alpha", "update", "--force", "--from-version=" + s.release, "--to-version=" + to}
	if err := project.run(ctx, command); err != nil {
		return update{}, err
	}
	result := update{Conflicts: project.filesWith(ctx, "^<<<<<<< ")}
	if err := project.takeScaffoldsSide(result.Conflicts); err != nil {
		return update{}, err
	}

	const laterField = "\tLater string `json:\"later,omitempty\"`\n"
	if err := project.replace(widgetTypes, widgetSpec, widgetSpec+laterField); err != nil {
		return update{}, err
	}
	if s.migrated {
		// Migrate again, as the manual advises: the update raised client-go, and the generator must match it.
		if err := project.run(ctx, tidy); err != nil {
			return update{}, err
		}
		if _, err := project.scaffoldSSA(ctx, "migrate"); err != nil {
			return update{}, err
		}
	}
	err = project.run(ctx, tidy, generate, tidy, []string{"go", "vet", "./..."})
	if failure := gotool.AsFailure(err); failure != nil {
		result.Problem = strings.ReplaceAll(failure.Stderr, project.Dir+"/", "")
		err = nil
	}
	current := project.filesWith(ctx, ") WithLater(")
	for _, name := range project.filesWith(ctx, "^type WidgetSpecApplyConfiguration ") {
		result.Builders = append(result.Builders, filepath.Dir(name))
		if !slices.Contains(current, name) {
			result.Stale = append(result.Stale, filepath.Dir(name))
		}
	}
	return result, err
}

// conflict matches a merge conflict and captures its first side. That side is the
// new scaffold's, since alpha update merges the project into the new scaffold.
var conflict = regexp.MustCompile(`(?ms)^<<<<<<< [^\n]*\n(.*?)^=======\n.*?^>>>>>>> [^\n]*\n`)

func (f folder) takeScaffoldsSide(names []string) error {
	for _, name := range names {
		data, err := os.ReadFile(f.path(name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(f.path(name), conflict.ReplaceAll(data, []byte("$1")), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (f folder) filesWith(ctx context.Context, pattern string) []string {
	names, _ := f.output(ctx, "git", "grep", "--untracked", "--files-with-matches", "-e", pattern) // fails if no match
	return strings.Fields(names)
}
