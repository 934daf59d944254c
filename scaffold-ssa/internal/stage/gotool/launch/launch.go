// Package launch moves a go command into a given process group: it joins the group, and then execs the real go. The
// launcher script of package gotool runs this program with [Flag] for that, as a shell cannot call setpgid.
//
// This happens hundreds of times in a run, so the package must import only a few small standard packages. Go then runs
// its init function before those of the Kubernetes libraries, which take as long as most go commands do.
package launch

import (
	"errors"
	"os"
	"strconv"
	"syscall"
)

// Flag is the first argument when the launcher script runs this program.
const Flag = "--launch-go"

// The indexes in os.Args. The go command's own arguments follow programArg.
const (
	flagArg    = iota + 1
	groupArg   // the process group to join
	ownerArg   // the pid of the process that created the group
	callerArg  // the pid of the script's parent
	programArg // the path of the real go command
)

// Doing this in init makes it work in every binary that links the package, including tests.
func init() {
	if len(os.Args) <= programArg || os.Args[flagArg] != Flag {
		return
	}
	_, _ = os.Stderr.WriteString("cannot start go: " + execInGroup().Error() + "\n")
	os.Exit(1)
}

// execInGroup joins the process group and execs the go command. It returns only if it fails.
func execInGroup() error {
	group, groupErr := strconv.Atoi(os.Args[groupArg])
	owner, ownerErr := strconv.Atoi(os.Args[ownerArg])
	if err := errors.Join(groupErr, ownerErr); err != nil {
		return err
	}
	if err := syscall.Setpgid(0, group); err != nil {
		return err
	}
	// A killed group can still be joined until its last member is reaped, and nothing would kill it again. So check
	// that the script's parent and the group's owner are both still alive.
	if strconv.Itoa(os.Getppid()) != os.Args[callerArg] || syscall.Kill(owner, 0) != nil {
		return errors.New("the run has ended")
	}
	return syscall.Exec(os.Args[programArg], os.Args[programArg:], os.Environ())
}
