package gotool

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/stage/gotool/launch"
)

// go/packages starts go list by itself and in a new process group, here and in a generator, and lets
// its caller choose only the environment. So a script named go comes first on the PATH. Where the environment
// names a group, the script hands over to this program, which joins the group and becomes the real go command.
const (
	launcherDir   = "launcher-2"
	selfVariable  = "SCAFFOLD_SSA_LAUNCHER"
	groupVariable = "SCAFFOLD_SSA_GROUP"
)

// launcher first takes itself off the PATH, where the real go command is then found.
// The colon that splits the PATH also splits the group's variable into its id and its owner.
const launcher = `#!/bin/sh
set -f
IFS=:
others=
for dir in $PATH; do
	case $dir in */` + launcherDir + `) ;; *) others=$others:$dir ;; esac
done
PATH=${others#:}
[ -n "$` + groupVariable + `" ] || exec go "$@"
exec "$` + selfVariable + `" ` + launch.Flag + ` $` + groupVariable + ` $PPID "$(command -v go)" "$@"
`

// WithLauncher returns a runner whose programs take along, when they end, each go command that they have started.
func (r Runner) WithLauncher() (Runner, error) {
	self, err := os.Executable()
	if err != nil {
		return Runner{}, err
	}
	return r.With(selfVariable + "=" + self), putLauncherOnPath()
}

// LoaderEnv is the environment for a library that starts the go command by itself.
// The command and all that it starts end with ctx, or with this process.
func (r Runner) LoaderEnv(ctx context.Context) ([]string, error) {
	r, err := r.WithLauncher()
	if err != nil {
		return nil, err
	}
	g, err := newGroup(ctx)
	if err != nil {
		return nil, err
	}
	return r.With(g.variable()).Environ(), nil
}

// launcherSetting tells the script which group to join, if any, when a program of this name runs.
func (r Runner) launcherSetting(name string, g group) string {
	hasLauncher := slices.ContainsFunc(r.Env, func(v string) bool { return strings.HasPrefix(v, selfVariable+"=") })
	// The go command itself is a member already.
	if !hasLauncher || name == "go" {
		return groupVariable + "="
	}
	return g.variable()
}

func (g group) variable() string { return fmt.Sprintf("%s=%d:%d", groupVariable, g.id, os.Getpid()) }

var pathMutex sync.Mutex

func putLauncherOnPath() error {
	pathMutex.Lock()
	defer pathMutex.Unlock()
	found, err := exec.LookPath("go")
	if err != nil {
		return err
	}
	if filepath.Base(filepath.Dir(found)) == launcherDir {
		return nil
	}
	cache, err := CacheDir()
	if err != nil {
		return err
	}
	dir := filepath.Join(cache, launcherDir)
	if err := writeLauncher(filepath.Join(dir, "go")); err != nil {
		return err
	}
	return os.Setenv("PATH", dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
}

func writeLauncher(name string) error {
	if data, _ := os.ReadFile(name); string(data) == launcher {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	// A child that is forked meanwhile would hold the file open for writing, and nobody could run it.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return renameio.WriteFile(name, []byte(launcher), 0o700)
}
