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

// The launcher makes the go commands that go/packages starts end with the run.
//
// go/packages puts go list in a new process group, and kills that group when its context is cancelled. That covers
// SIGINT and SIGTERM, but after a SIGKILL go list and its compilers would keep running. So would those that a generator
// has started, whenever the generator is killed. TestChildrenEndWithAKilledRun fails without the launcher.
//
// A caller of go/packages controls only the environment. So the launcher is a script named go that comes first on PATH.
// If the environment names a [processGroup], the script runs this program, in which package launch joins the group and
// execs the real go command.
const (
	launcherDir   = "launcher-2"            // the script's folder in the cache
	selfVariable  = "SCAFFOLD_SSA_LAUNCHER" // the path of this program
	groupVariable = "SCAFFOLD_SSA_GROUP"    // "id of the group:pid of its owner"
)

// launcher is the text of the script. It first removes its own folder from PATH, in order to find the real go command.
// With IFS set to a colon, the shell also splits groupVariable into two arguments.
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

// WithLauncher returns a runner for programs that use go/packages themselves, such as generators. The go commands that
// they start are killed together with them. It puts the launcher on this process's PATH.
func (r Runner) WithLauncher() (Runner, error) {
	self, err := os.Executable()
	if err != nil {
		return Runner{}, err
	}
	return r.With(selfVariable + "=" + self), putLauncherOnPath()
}

// LoaderEnv returns the Env for a packages.Config. The go commands that the loader starts, and their descendants, are
// killed when ctx is done or this process ends.
func (r Runner) LoaderEnv(ctx context.Context) ([]string, error) {
	r, err := r.WithLauncher()
	if err != nil {
		return nil, err
	}
	g, err := newProcessGroup(ctx)
	if err != nil {
		return nil, err
	}
	return r.With(g.variable()).Environ(), nil
}

// launcherEnv returns the variable that tells the launcher to join g if the named program starts a go command. Its
// value is empty if the launcher has nothing to do.
func (r Runner) launcherEnv(name string, g processGroup) string {
	hasLauncher := slices.ContainsFunc(r.Env, func(v string) bool { return strings.HasPrefix(v, selfVariable+"=") })
	// A go command that the runner starts directly is in the group already.
	if !hasLauncher || name == "go" {
		return groupVariable + "="
	}
	return g.variable()
}

func (g processGroup) variable() string {
	return fmt.Sprintf("%s=%d:%d", groupVariable, g.id, os.Getpid())
}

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
	// Block forks during the write. A child would inherit the open file, and running the script would fail with
	// ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return renameio.WriteFile(name, []byte(launcher), 0o700)
}
