package gotool

import (
	"context"
	"fmt"
	"os/exec"
	"syscall"
)

// group is a process group whose members end when this process does, even by SIGKILL.
// Whatever a member starts is a member too.
//
// Its leader is a shell that waits for the end of its input, which only this process holds
// open, and then kills the group. Linux's Pdeathsig would reach no grandchild, and macOS has none.
type group struct{ id int }

// newGroup starts a group that lasts until ctx is done.
func newGroup(ctx context.Context) (group, error) {
	leader := exec.CommandContext(ctx, "/bin/sh", "-c", "read -r line; kill -s KILL 0")
	leader.Dir = "/"
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := leader.StdinPipe()
	if err != nil {
		return group{}, err
	}
	leader.Cancel = lifeline.Close
	if err := leader.Start(); err != nil {
		return group{}, fmt.Errorf("cannot start a process: %w", err)
	}
	go func() { _ = leader.Wait() }() // it always ends by its own signal
	return group{id: leader.Process.Pid}, nil
}

// add makes a command a member. It joins before it runs, and holds the leader's input open until then.
func (g group) add(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
}
