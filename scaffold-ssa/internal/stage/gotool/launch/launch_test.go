package launch

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestProgramRunsInTheGroupUnlessTheRunHasEnded(t *testing.T) {
	leader := exec.Command("sleep", "600")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	gone := exec.Command("true")
	if err := errors.Join(gone.Run(), leader.Start()); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = leader.Process.Kill(), leader.Wait() }()

	const refused = "cannot start go: the run has ended"
	for name, c := range map[string]struct {
		owner, caller int
		want          string
	}{
		"both are alive":       {os.Getpid(), os.Getpid(), "running"},
		"the owner has ended":  {gone.Process.Pid, os.Getpid(), refused},
		"the caller has ended": {os.Getpid(), gone.Process.Pid, refused},
	} {
		pids := strings.Fields(fmt.Sprint(leader.Process.Pid, c.owner, c.caller))
		cmd := exec.Command(os.Args[0], Flag, pids[0], pids[1], pids[2], "/bin/sh", "-c", "echo running >&2; read line")
		stdin, stdinErr := cmd.StdinPipe()
		stderr, stderrErr := cmd.StderrPipe()
		if err := errors.Join(stdinErr, stderrErr, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		line, _ := bufio.NewReader(stderr).ReadString('\n')
		group, _ := syscall.Getpgid(cmd.Process.Pid)
		if line != c.want+"\n" || (c.want != refused && group != leader.Process.Pid) {
			t.Errorf("%s: got %q in group %d; want %q in group %d", name, line, group, c.want, leader.Process.Pid)
		}
		_, _ = stdin.Close(), cmd.Wait()
	}
}
