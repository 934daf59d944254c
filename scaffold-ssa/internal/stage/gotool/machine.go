package gotool

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"syscall"
)

// ErrMachine is wrapped by the error for a program that failed because of the machine and not the project: for example,
// the disk was full or the program was killed.
var ErrMachine = errors.New("could not do its work on this machine")

// machineFault matches the messages that programs print in those cases.
var machineFault = regexp.MustCompile(`(?im)no space left on device|disk quota exceeded|file too large|` +
	`cannot allocate memory|runtime: out of memory|too many open files|input/output error|` +
	`read-only file system|resource temporarily unavailable|signal: (killed|terminated|bus error)`)

// MachineFault returns an [ErrMachine] if a program's output shows that it failed because of the machine, and otherwise
// nil. Such a failure says nothing about the project, so the caller must not turn it into a result.
func MachineFault(program, output string) error {
	for line := range strings.Lines(output) {
		if machineFault.MatchString(line) {
			return machineError(program, strings.TrimSpace(line))
		}
	}
	return nil
}

// MachineAdvice tells the user what to do after an [ErrMachine].
const MachineAdvice = "free some disk space or memory, and run again; SCAFFOLD_SSA_CACHE, GOCACHE and TMPDIR " +
	"name the folders that a run writes to"

func machineError(program, cause string) error {
	return fmt.Errorf("%s %w: %s\n  %s", program, ErrMachine, cause, MachineAdvice)
}

// withAdvice adds what failed and the next step to an error from setting up a tool. The result never wraps a [Failure],
// which callers would take for a fact about the project.
func withAdvice(err error, what, next string) error {
	switch {
	case err == nil || errors.Is(err, ErrMachine):
		return err
	case AsFailure(err) != nil:
		return fmt.Errorf("%s: %v\n  %s", what, err, next)
	}
	return fmt.Errorf("%s: %w\n  %s", what, err, next)
}

// CheckFreeSpace returns an error for the first of dirs whose disk has fewer than minFree bytes free. It is worth
// asking, because a program that runs out of space may fail with any message, or silently lose what it writes.
func CheckFreeSpace(minFree uint64, dirs ...string) error {
	for _, dir := range dirs {
		var disk syscall.Statfs_t
		if syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
			continue
		}
		if free := disk.Bavail * uint64(disk.Bsize); free < minFree {
			return diskFullError(fmt.Sprintf("the disk of %s has %d MiB free", dir, free>>20))
		}
	}
	return nil
}

// diskFullError is an ENOSPC that says how much space is left. Package cli calls SpaceLeft.
type diskFullError string

func (e diskFullError) SpaceLeft() string { return string(e) }
func (e diskFullError) Error() string     { return string(e) + ": " + syscall.ENOSPC.Error() }
func (e diskFullError) Unwrap() error     { return syscall.ENOSPC }
