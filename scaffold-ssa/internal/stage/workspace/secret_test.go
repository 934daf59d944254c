package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/dev/fixture"
)

func TestStageHasWhatABuildNeedsAndNoSecret(t *testing.T) {
	c := fixture.Load[struct {
		Ignored string
		Plain   []string
	}](t, "testdata/secrets.txtar")
	gitignore := fixture.Files{".gitignore": c.Header.Ignored}
	for name, arrange := range map[string]func(t *testing.T, dir string){
		"in git": func(t *testing.T, dir string) {
			fixture.Write(t, dir, gitignore)
			fixture.Commit(t, dir)
		},
		"outside git": func(t *testing.T, dir string) { fixture.Write(t, dir, gitignore) },
		"ignored as a whole": func(t *testing.T, dir string) {
			fixture.Write(t, dir, gitignore, fixture.Files{"../.gitignore": "/op\n"})
			fixture.Commit(t, filepath.Dir(dir))
		},
		"without a .gitignore": func(t *testing.T, dir string) {
			for _, name := range c.Header.Plain {
				fixture.Must(t, os.Remove(filepath.Join(dir, name)))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir, home := filepath.Join(t.TempDir(), "op"), t.TempDir()
			fixture.Write(t, dir, c.Files)
			fixture.Write(t, home, fixture.Files{"cluster/config": "SECRET"})
			fixture.Must(t, os.Symlink(filepath.Join(home, "cluster"), filepath.Join(dir, "linked-folder")))
			fixture.Must(t, os.Symlink(filepath.Join(home, "cluster/config"), filepath.Join(dir, "linked-file")))
			fixture.Must(t, os.Symlink(".env", filepath.Join(dir, "settings")))
			arrange(t, dir)

			stage := openStage(t, dir)
			for name, text := range fixture.Tree(t, stage.base) {
				if strings.Contains(text, "SECRET") {
					t.Errorf("%s is staged", name)
				}
			}
			for name, want := range c.Files {
				got, err := stage.ReadFile(name)
				if !strings.Contains(want, "SECRET") && (err != nil || string(got) != want) {
					t.Errorf("%s is %q, %v", name, got, err)
				}
			}
			fixture.Run(t, stage.Dir(), "make")
			if _, err := stage.Runner().Go(t.Context(), "list", "-export", "./..."); err != nil {
				t.Error(err)
			}
			if changes, err := stage.Changes(); err != nil || len(changes) > 0 {
				t.Errorf("a new stage has the changes %+v, %v", changes, err)
			}
		})
	}
}

func TestStageFollowsGoEnvFile(t *testing.T) {
	dir := t.TempDir()
	fixture.Write(t, dir, oldTree(t))
	settings := filepath.Join(t.TempDir(), "env")
	t.Setenv("GOENV", settings)
	t.Setenv("GOFLAGS", "")
	for flags, want := range map[string][]string{
		"-mod=mod":            {"-buildvcs=false"},
		"-mod=vendor -tags=a": {"-mod=vendor", "-tags=a", "-buildvcs=false"},
	} {
		fixture.Must(t, os.WriteFile(settings, []byte("GOFLAGS="+flags), 0o600))
		stage := openStage(t, dir)
		out, err := stage.Runner().Go(t.Context(), "env", "GOFLAGS")
		if !slices.Equal(strings.Fields(string(out)), want) {
			t.Errorf("%s becomes %s, %v", flags, out, err)
		}
		stage.Close()
	}
	fixture.Must(t, os.WriteFile(settings, []byte("GOFLAGS=-modfile="+filepath.Join(dir, "go.mod")), 0o600))
	fixture.Want{Error: []string{"-modfile", "outside the copy"}}.AssertRefusal(t, dir, func() error {
		_, err := Open(t.Context(), dir)
		return err
	})
}
