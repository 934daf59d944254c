package gotool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/google/renameio/v2"
)

// go/packages starts go list by itself, and lets its caller choose only the environment. So a script
// named go comes first on this process's PATH. Where the environment names a group, the script hands
// over to this program, which joins the group and becomes the real go command.
const (
	launcherDir   = "launcher-1"
	selfVariable  = "SCAFFOLD_SSA_LAUNCHER"
	groupVariable = "SCAFFOLD_SSA_GROUP"
)

// launcher first takes itself off the PATH, where the real go command is then found.
const launcher = `#!/bin/sh
set -f
IFS=:
others=
for dir in $PATH; do
	case $dir in */` + launcherDir + `) ;; *) others=$others:$dir ;; esac
done
PATH=${others#:}
exec "${` + selfVariable + `:-go}" "$@"
`

// LoaderEnv is the environment for a library that starts the go command by itself.
// The command and all that it starts end with ctx, or with this process.
func (r Runner) LoaderEnv(ctx context.Context) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if err := putLauncherOnPath(); err != nil {
		return nil, err
	}
	g, err := newGroup(ctx)
	if err != nil {
		return nil, err
	}
	return r.With(selfVariable+"="+self, fmt.Sprintf("%s=%d %d", groupVariable, g.id, os.Getpid())).Environ(), nil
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
	// A child that is forked meanwhile would hold the file open for writing, and nobody could run it.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return renameio.WriteFile(name, []byte(launcher), 0o700)
}

// The launcher gets the go command's arguments, so it cannot be a command. Here it serves
// every program that can call [Runner.LoaderEnv], tests too.
func init() {
	if os.Getenv(groupVariable) == "" {
		return
	}
	fmt.Fprintln(os.Stderr, "cannot start go:", becomeGo())
	os.Exit(1)
}

// becomeGo returns only if it fails.
func becomeGo() error {
	var id, owner int
	if _, err := fmt.Sscan(os.Getenv(groupVariable), &id, &owner); err != nil {
		return err
	}
	if err := syscall.Setpgid(0, id); err != nil {
		return err
	}
	// The group has then been killed already.
	if os.Getppid() != owner {
		return errors.New("the run has ended")
	}
	if err := errors.Join(os.Unsetenv(groupVariable), os.Unsetenv(selfVariable)); err != nil {
		return err
	}
	program, err := exec.LookPath("go")
	if err != nil {
		return err
	}
	return syscall.Exec(program, slices.Concat([]string{program}, os.Args[1:]), os.Environ())
}
