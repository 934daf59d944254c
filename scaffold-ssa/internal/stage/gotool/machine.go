package gotool

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// ErrMachine is in the error for a program that the machine has let down.
var ErrMachine = errors.New("could not do its work on this machine")

// machineFault matches what programs say then.
var machineFault = regexp.MustCompile(`(?im)no space left on device|disk quota exceeded|file too large|` +
	`cannot allocate memory|runtime: out of memory|too many open files|input/output error|` +
	`read-only file system|resource temporarily unavailable|signal: (killed|terminated|bus error)`)

// MachineFault returns an error if what a program has said shows such a fault, and otherwise nil.
// The run then says nothing about the project, and must not be made a result.
func MachineFault(program, said string) error {
	for line := range strings.Lines(said) {
		if machineFault.MatchString(line) {
			return machineError(program, strings.TrimSpace(line))
		}
	}
	return nil
}

// MachineAdvice is the next step after such a fault.
const MachineAdvice = "free some disk space or memory, and run again; SCAFFOLD_SSA_CACHE, GOCACHE and TMPDIR " +
	"name the folders that a run writes to"

func machineError(program, cause string) error {
	return fmt.Errorf("%s %w: %s\n  %s", program, ErrMachine, cause, MachineAdvice)
}

// withAdvice explains why a program of our own is not at hand. The error holds no [Failure], which
// callers would take for a fact about the project.
func withAdvice(err error, what, next string) error {
	switch {
	case err == nil || errors.Is(err, ErrMachine):
		return err
	case AsFailure(err) != nil:
		return fmt.Errorf("%s: %v\n  %s", what, err, next)
	}
	return fmt.Errorf("%s: %w\n  %s", what, err, next)
}
