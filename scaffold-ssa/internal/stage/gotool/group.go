package gotool

import (
	"context"
	"fmt"
	"os/exec"
	"syscall"
)

// processGroup is a process group whose members are killed when this process ends, even by SIGKILL. The children of a
// member are members too.
//
// The group's leader is a shell that reads from a pipe which only this process holds open. When the pipe closes, the
// shell kills the group. Pdeathsig is no substitute: it does not reach grandchildren, and macOS lacks it.
type processGroup struct{ id int }

// newProcessGroup starts a group that is killed when ctx is done.
func newProcessGroup(ctx context.Context) (processGroup, error) {
	leader := exec.CommandContext(ctx, "/bin/sh", "-c", "read -r line; kill -s KILL 0")
	leader.Dir = "/"
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := leader.StdinPipe()
	if err != nil {
		return processGroup{}, err
	}
	leader.Cancel = stdin.Close
	if err := leader.Start(); err != nil {
		return processGroup{}, fmt.Errorf("cannot start a process: %w", err)
	}
	go func() { _ = leader.Wait() }() // always an error, as the leader kills itself too
	return processGroup{id: leader.Process.Pid}, nil
}
