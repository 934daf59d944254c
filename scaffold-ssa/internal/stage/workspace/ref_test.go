package workspace

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func TestCheckoutHasWhatTheModuleNames(t *testing.T) {
	top := filepath.Join(t.TempDir(), "with space")
	fixture.Write(t, top, fixture.Load[struct{}](t, "testdata/ref.txtar").Files)
	repository, submodule := filepath.Join(top, "repo"), filepath.Join(top, "repo", "op", "sub")
	fixture.Commit(t, submodule)
	fixture.Commit(t, repository)
	first := strings.TrimSpace(fixture.Run(t, submodule, "git", "rev-parse", "HEAD"))
	fixture.Replace(t, submodule, "sub.go", "old", "new")
	fixture.Commit(t, submodule)

	stage := openStage(t, filepath.Join(repository, "op"))
	atRef, err := stage.Checkout(t.Context(), "HEAD")
	fixture.Must(t, err)
	out, err := atRef.Runner().Go(t.Context(), "run", ".")
	if string(out) != "sibling ignored old\n" || stage.DirInRepository(t.Context()) != "op" {
		t.Errorf("the ref's program says %q, %v", out, err)
	}
	stage.Close()

	// A shallow clone of the submodule would be like this.
	fixture.Run(t, submodule, "rm", "-rf", ".git")
	fixture.Commit(t, submodule)
	fixture.Want{Error: []string{"submodule", "git fetch origin " + first}}.AssertRefusal(t, submodule, func() error {
		_, err := openStage(t, filepath.Join(repository, "op")).Checkout(t.Context(), "HEAD")
		return err
	})
}
