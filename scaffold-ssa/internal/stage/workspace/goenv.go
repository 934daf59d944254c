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

// goEnv is how the go command is set up in the user's project, by variables or by go env -w.
type goEnv struct {
	// goWork is the absolute path of the go.work in force, or empty.
	goWork string
	flags  []string
	// toolchain is its version and folder, and settingsFile what go env -w writes.
	toolchain, settingsFile string
}

func readGoEnv(ctx context.Context, project string) (goEnv, error) {
	out, err := gotool.Runner{Dir: project}.Go(ctx, "env", "-json", "GOWORK", "GOFLAGS", "GOVERSION", "GOROOT", "GOENV")
	if err != nil {
		const next = "install the Go version that go.mod asks for, and put it on the PATH"
		return goEnv{}, fmt.Errorf("cannot run go in %s: %w\n  %s", project, err, next)
	}
	var said struct{ GOWORK, GOFLAGS, GOVERSION, GOROOT, GOENV string }
	if err := json.Unmarshal(out, &said); err != nil {
		return goEnv{}, fmt.Errorf("cannot read what go env says: %w", err)
	}
	env := goEnv{
		flags:        strings.Fields(said.GOFLAGS),
		toolchain:    said.GOVERSION + " " + said.GOROOT,
		settingsFile: said.GOENV,
	}
	if said.GOWORK != "off" {
		env.goWork = said.GOWORK
	}
	for _, flag := range env.flags {
		name, isModFile := strings.CutPrefix(strings.TrimLeft(flag, `-"'`), "modfile=")
		if isModFile && !filepath.IsLocal(name) {
			const next = "take it out of GOFLAGS for this run"
			return goEnv{}, fmt.Errorf("GOFLAGS has %s, so go would write outside the copy\n  %s", flag, next)
		}
	}
	return env, nil
}

// workspace makes the go command work in a folder of a mirror as it does in the project.
// tmp is for all temporary files.
func (env goEnv) workspace(m mirror, dir, tmp string) (*Workspace, error) {
	// With -mod=mod, any go command could change go.mod behind the plan's back.
	flags := slices.DeleteFunc(slices.Clone(env.flags), func(flag string) bool {
		return strings.TrimLeft(flag, "-") == "mod=mod"
	})
	// The copy is no checkout, and its cache folder may lie in one. This also keeps
	// the variable from being empty, which would give way to go env -w.
	flags = append(flags, "-buildvcs=false")
	// The go command looks upwards for a go.work, and must not find one above the mirror.
	goWork := "off"
	if _, isThere := nearestGoWork(m.near, dir); isThere && env.goWork != "" {
		goWork = ""
	}
	runner := gotool.Runner{Dir: dir}.With("GOFLAGS="+strings.Join(flags, " "), "GOWORK="+goWork).
		With("GOTMPDIR="+tmp, "TMPDIR="+tmp)
	// The go command, the compiler and vet are short-lived, and by default spend a fifth of their time collecting.
	runner = runner.With("GOGC=" + cmp.Or(os.Getenv("GOGC"), "400"))
	runner, err := runner.WithLauncher()
	return &Workspace{runner: runner}, err
}

// nearestGoWork looks in dir, and in the folders above it up to top. The path that it returns is relative to top.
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
