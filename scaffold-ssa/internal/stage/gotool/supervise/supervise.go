// Package supervise runs a program and, when it exits, kills all its descendants, as the end of a container would. On
// Linux that includes those that moved to another process group or session. It must not know which program it runs.
//
// The supervisor is this binary, started again with [Flag]. The package imports only a few small standard packages, so
// Go runs its init function before those of the Kubernetes libraries.
package supervise

import (
	"os"
	"syscall"
)

// Flag is the supervisor's first argument. The program's path and arguments follow.
const Flag = "--supervise"

// Files is the number of file descriptors that the program inherits, including the three standard ones. The supervisor
// must be given one more: the read end of a pipe. When that pipe is closed, it kills the program.
const Files = 5

// Doing this in init makes it work in every binary that links the package, including tests.
func init() {
	if len(os.Args) > 2 && os.Args[1] == Flag {
		os.Exit(run(os.Args[2:]))
	}
}

// run supervises a command and returns its exit status. After a signal that is 128 plus its number, as in a Pod.
func run(command []string) int {
	adoptOrphans()
	syscall.CloseOnExec(Files)
	attributes := &syscall.ProcAttr{Env: os.Environ(), Sys: &syscall.SysProcAttr{Setpgid: true}}
	for file := range Files {
		attributes.Files = append(attributes.Files, uintptr(file))
	}
	program, err := syscall.ForkExec(command[0], command, attributes)
	if err != nil {
		_, _ = os.Stderr.WriteString("cannot run " + command[0] + ": " + err.Error() + "\n")
		return 127
	}
	for file := range Files {
		_ = syscall.Close(file) // so that the other ends get EOF when the program exits
	}
	go func() {
		_, _ = os.NewFile(Files, "parent").Read(make([]byte, 1))
		_ = syscall.Kill(program, syscall.SIGKILL)
	}()

	var status syscall.WaitStatus
	for ended := 0; ended != program && err != syscall.ECHILD; {
		ended, err = syscall.Wait4(-1, &status, 0, nil)
	}
	_ = syscall.Kill(-program, syscall.SIGKILL)
	// Killing an orphan makes its children orphans, so repeat until there are none.
	for orphans := children(); len(orphans) > 0; orphans = children() {
		for _, orphan := range orphans {
			if syscall.Kill(orphan, syscall.SIGKILL) != nil {
				return 1 // it runs as another user, and waiting for it would never end
			}
			_, _ = syscall.Wait4(orphan, nil, 0, nil)
		}
	}
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
