package change

import (
	"bytes"
	"io/fs"
	"math"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// File is one file before and after. Old is nil for a new file, and New for a deleted one.
type File struct {
	Path     string
	Old, New []byte
	Mode     fs.FileMode
}

// Action says what happens to the file.
func (f File) Action() string {
	switch {
	case f.Old == nil:
		return "create"
	case f.New == nil:
		return "delete"
	}
	return "edit"
}

// Lines counts the lines that the change adds and removes.
func (f File) Lines() (added, removed int) {
	if f.Old == nil || f.New == nil {
		return bytes.Count(f.New, []byte("\n")), bytes.Count(f.Old, []byte("\n"))
	}
	for _, e := range udiff.Lines(string(f.Old), string(f.New)) {
		added += strings.Count(e.New, "\n")
		removed += bytes.Count(f.Old[e.Start:e.End], []byte("\n"))
	}
	return added, removed
}

// NewLine returns where a line of the old file stands in the new one. For a line
// that changes, that is the most alike of those that replace it.
func (f File) NewLine(line int) int {
	moved := line
	for _, e := range udiff.Lines(string(f.Old), string(f.New)) {
		first, gone := 1+bytes.Count(f.Old[:e.Start], []byte("\n")), strings.Split(string(f.Old[e.Start:e.End]), "\n")
		switch {
		case line >= first+len(gone)-1:
			moved += strings.Count(e.New, "\n") - (len(gone) - 1)
		case line >= first:
			nearest, least := 0, math.MaxInt
			for i, candidate := range strings.Split(strings.TrimSuffix(e.New, "\n"), "\n") {
				distance := 0
				for _, d := range udiff.Strings(gone[line-first], candidate) {
					distance += d.End - d.Start + len(d.New)
				}
				if distance < least {
					nearest, least = i, distance
				}
			}
			return moved - (line - first) + nearest
		}
	}
	return moved
}

// FirstLine is the first line of the old file that changes.
func (f File) FirstLine() int {
	if edits := udiff.Lines(string(f.Old), string(f.New)); len(edits) > 0 {
		return 1 + bytes.Count(f.Old[:edits[0].Start], []byte("\n"))
	}
	return 1
}

// Reversed is the change that undoes this one.
func (f File) Reversed() File { return File{Path: f.Path, Old: f.New, New: f.Old, Mode: f.Mode} }

// Diff writes a patch for `git apply`. It has no "diff --git" lines: with them,
// git would silently skip every file of a project that is not at its repository's top.
func Diff(files []File) string {
	var out strings.Builder
	for _, f := range files {
		out.WriteString(udiff.Unified(label("a/", f.Path, f.Old), label("b/", f.Path, f.New), string(f.Old), string(f.New)))
	}
	return out.String()
}

func label(prefix, path string, content []byte) string {
	switch {
	case content == nil:
		return "/dev/null"
	case strings.ContainsAny(path, " \t\n\"\\"):
		return strconv.Quote(prefix + path)
	}
	return prefix + path
}
