package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool"
)

// goEnv holds the go command's settings in the user's project, from the environment or from go env -w.
type goEnv struct {
	// GOWORK is the absolute path of the go.work in use, or empty. GOENV is the path of the file that go env -w writes.
	GOWORK, GOFLAGS, GOVERSION, GOROOT, GOENV string
}

func (env goEnv) flags() []string { return strings.Fields(env.GOFLAGS) }

func readGoEnv(ctx context.Context, project string) (goEnv, error) {
	out, err := gotool.Runner{Dir: project}.Go(ctx, "env", "-json", "GOWORK", "GOFLAGS", "GOVERSION", "GOROOT", "GOENV")
	if err != nil {
		const next = "install the Go version that go.mod asks for, and put it on the PATH"
		return goEnv{}, fmt.Errorf("cannot run go in %s: %w\n  %s", project, err, next)
	}
	var env goEnv
	if err := json.Unmarshal(out, &env); err != nil {
		return goEnv{}, fmt.Errorf("cannot read what go env says: %w", err)
	}
	if env.GOWORK == "off" {
		env.GOWORK = ""
	}
	for _, flag := range env.flags() {
		name, isModFile := strings.CutPrefix(strings.TrimLeft(flag, `-"'`), "modfile=")
		if isModFile && !filepath.IsLocal(name) {
			const next = "take it out of GOFLAGS for this run"
			return goEnv{}, fmt.Errorf("GOFLAGS has %s, so go would write outside the copy\n  %s", flag, next)
		}
	}
	return env, nil
}

// workspace returns a Workspace for dir, a folder in m, where the go command behaves as it does in the project.
// Programs that run there put their temporary files in tmp.
func (env goEnv) workspace(m mirror, dir, tmp string) (*Workspace, error) {
	// With -mod=mod, any go command could make unplanned edits to go.mod.
	flags := slices.DeleteFunc(env.flags(), func(flag string) bool {
		return strings.TrimLeft(flag, "-") == "mod=mod"
	})
	// The copy is not a git checkout, but the cache that holds it may be inside one. The flag also keeps GOFLAGS from
	// being empty, in which case the go command would use the value from go env -w.
	flags = append(flags, "-buildvcs=false")
	// The go command searches parent folders for a go.work, and must not find one above the mirror.
	goWork := "off"
	if _, isThere := nearestGoWork(m.topCopy, dir); isThere && env.GOWORK != "" {
		goWork = ""
	}
	runner := gotool.Runner{Dir: dir}.With("GOFLAGS="+strings.Join(flags, " "), "GOWORK="+goWork).
		With("GOTMPDIR="+tmp, "TMPDIR="+tmp)
	// The go command, the compiler and vet are short-lived, and by default spend a fifth of their time in the GC.
	runner = runner.With("GOGC=" + cmp.Or(os.Getenv("GOGC"), "400"))
	runner, err := runner.WithLauncher()
	return &Workspace{runner: runner}, err
}

// nearestGoWork looks for a go.work in dir and its parents up to top, and returns its path relative to top.
func nearestGoWork(top, dir string) (name string, ok bool) {
	for ; ; dir = filepath.Dir(dir) {
		if name := filepath.Join(dir, "go.work"); exists(name) {
			return below(top, name)
		}
		if dir == top {
			return "", false
		}
	}
}
