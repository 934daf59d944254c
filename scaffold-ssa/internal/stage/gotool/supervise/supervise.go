// Package supervise runs a program as the first process of a container would: when that ends, so does all that
// it has started, in whatever process group or session. It must not know which program it runs.
//
// The supervisor is this program again, started with [Flag]. The package imports next to nothing,
// so Go initialises it before the libraries.
package supervise

import (
	"os"
	"syscall"
)

// Flag is the first argument. The program and its arguments follow.
const Flag = "--supervise"

// Files is how many the program inherits, the standard three included.
// The supervisor gets one more: a pipe, at whose end it kills the program.
const Files = 5

// Here the supervisor serves every program that links the package, tests too.
func init() {
	if len(os.Args) > 2 && os.Args[1] == Flag {
		os.Exit(run(os.Args[2:]))
	}
}

// run returns the program's exit status. For a signal that is 128 and its number, as in a Pod's status.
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
		_ = syscall.Close(file) // so that their other ends see the program end
	}
	go func() {
		_, _ = os.NewFile(Files, "lifeline").Read(make([]byte, 1))
		_ = syscall.Kill(program, syscall.SIGKILL)
	}()

	var status syscall.WaitStatus
	for ended := 0; ended != program && err != syscall.ECHILD; {
		ended, err = syscall.Wait4(-1, &status, 0, nil)
	}
	_ = syscall.Kill(-program, syscall.SIGKILL)
	// The children of each that is killed become ours in turn.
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
