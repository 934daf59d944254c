package report

import "fmt"

// Position is a line of a file, relative to the project. Line 0 is the whole file.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// InFile is the position of a whole file or folder.
func InFile(name string) Position { return Position{File: name} }

// TopOf is the first line of a file, for a finding that has no better place.
func TopOf(name string) Position { return Position{File: name, Line: 1} }

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Problem is bad input that keeps the tool from its job. It becomes an error
// only through [Problem.Next], so that no such error lacks a next step.
type Problem struct {
	at    Position
	cause string
}

// Problemf says what is wrong at p.
func (p Position) Problemf(format string, args ...any) Problem {
	return Problem{at: p, cause: fmt.Sprintf(format, args...)}
}

// Next returns an error that names the place, the cause and what to do about it.
func (p Problem) Next(step string) error {
	return fmt.Errorf("%s: %s\n  %s", p.at, p.cause, step)
}
