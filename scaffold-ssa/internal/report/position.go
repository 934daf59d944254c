package report

import "fmt"

// Position is a line of a file, relative to the project. Line 0 is the whole file.
type Position struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// InFile returns the position of a whole file or folder.
func InFile(name string) Position { return Position{File: name} }

// TopOf returns the first line of a file, for a finding that has no better place.
func TopOf(name string) Position { return Position{File: name, Line: 1} }

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Problem describes bad input that stops a run. It is not an error itself: only [Problem.Next]
// makes one of it, so that every such error tells the user what to do next.
type Problem struct {
	at    Position
	cause string
}

func (p Position) Problemf(format string, args ...any) Problem {
	return Problem{at: p, cause: fmt.Sprintf(format, args...)}
}

// Next returns an error that names the place, the cause and what to do about it.
func (p Problem) Next(step string) error {
	return fmt.Errorf("%s: %s\n  %s", p.at, p.cause, step)
}
