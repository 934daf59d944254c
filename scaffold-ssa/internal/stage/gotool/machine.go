package gotool

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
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
