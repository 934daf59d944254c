// Package launch is the part of the launcher that runs in this program: it joins a process group and becomes
// the real go command. That happens some hundred times in a run, so the package imports next to nothing.
// Go then initialises it before the libraries, which would take as long as most of these commands do.
package launch

import (
	"errors"
	"os"
	"strconv"
	"syscall"
)

// Flag starts the arguments with which the launcher's script hands over.
const Flag = "--launch-go"

// The arguments, in the order in which the script gives them. Those of the go command follow.
const (
	flagArg = iota + 1
	// groupArg is the process group, and ownerArg the run that it belongs to.
	groupArg
	ownerArg
	// callerArg is the process that has started the script.
	callerArg
	programArg
)

// Here the launcher serves every program that links the package, tests too.
func init() {
	if len(os.Args) <= programArg || os.Args[flagArg] != Flag {
		return
	}
	_, _ = os.Stderr.WriteString("cannot start go: " + becomeGo().Error() + "\n")
	os.Exit(1)
}

// becomeGo returns only if it fails.
func becomeGo() error {
	group, groupErr := strconv.Atoi(os.Args[groupArg])
	owner, ownerErr := strconv.Atoi(os.Args[ownerArg])
	if err := errors.Join(groupErr, ownerErr); err != nil {
		return err
	}
	if err := syscall.Setpgid(0, group); err != nil {
		return err
	}
	// A group that has been killed can still be joined until its last member is reaped.
	if strconv.Itoa(os.Getppid()) != os.Args[callerArg] || syscall.Kill(owner, 0) != nil {
		return errors.New("the run has ended")
	}
	return syscall.Exec(os.Args[programArg], os.Args[programArg:], os.Environ())
}
