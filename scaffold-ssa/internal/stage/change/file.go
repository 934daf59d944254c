package change

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// File is a file's content before and after a change. Old is nil for a new file, and New is nil for a deleted one.
type File struct {
	Path     string
	Old, New []byte
	Mode     fs.FileMode
}

// Action is what happens to a file.
type Action string

// The actions, as reports name them.
const (
	Created Action = "create"
	Edited  Action = "edit"
	Deleted Action = "delete"
)

func (f File) Action() Action {
	switch {
	case f.Old == nil:
		return Created
	case f.New == nil:
		return Deleted
	}
	return Edited
}

// Reversed is the change that undoes this one.
func (f File) Reversed() File { return File{Path: f.Path, Old: f.New, New: f.Old, Mode: f.Mode} }

// hunks returns the groups of adjacent lines that change.
func (f File) hunks() []udiff.Edit { return udiff.Lines(string(f.Old), string(f.New)) }

func (f File) CountLines() (added, removed int) {
	if f.Action() != Edited {
		return countLines(f.New), countLines(f.Old)
	}
	for _, hunk := range f.hunks() {
		added += strings.Count(hunk.New, "\n")
		removed += countLines(f.Old[hunk.Start:hunk.End])
	}
	return added, removed
}

// FirstLine is the first line of the old file that changes.
func (f File) FirstLine() int {
	hunks := f.hunks()
	if len(hunks) == 0 {
		return 1
	}
	return LineAt(f.Old, hunks[0].Start)
}

// newLine maps a line number of the old file to the new file. A line that changes maps to the most similar of the lines
// that replace it.
func (f File) newLine(line int) int {
	shift := 0
	for _, hunk := range f.hunks() {
		first := LineAt(f.Old, hunk.Start)
		removed := f.Old[hunk.Start:hunk.End]
		switch {
		case line >= first+countLines(removed): // the hunk lies above the line
			shift += strings.Count(hunk.New, "\n") - countLines(removed)
		case line >= first:
			oldText := strings.Split(string(removed), "\n")[line-first]
			candidates := strings.Split(strings.TrimSuffix(hunk.New, "\n"), "\n")
			return first + shift + mostSimilar(oldText, candidates)
		}
	}
	return line + shift
}

// mostSimilar returns the index of the candidate that differs from text in the fewest bytes.
func mostSimilar(text string, candidates []string) int {
	distances := make([]int, len(candidates))
	for i, candidate := range candidates {
		for _, edit := range udiff.Strings(text, candidate) {
			distances[i] += edit.End - edit.Start + len(edit.New)
		}
	}
	return slices.Index(distances, slices.Min(distances))
}

// Set is the files that one change touches, in order of their paths.
type Set []File

func (s Set) Find(name string) (File, bool) {
	i := slices.IndexFunc(s, func(f File) bool { return f.Path == name })
	if i < 0 {
		return File{}, false
	}
	return s[i], true
}

// Touches reports whether a file changes.
func (s Set) Touches(name string) bool {
	_, found := s.Find(name)
	return found
}

func (s Set) Without(drop func(File) bool) Set { return slices.DeleteFunc(slices.Clone(s), drop) }

// Reversed is the change that undoes this one.
func (s Set) Reversed() Set {
	reversed := make(Set, len(s))
	for i, f := range s {
		reversed[i] = f.Reversed()
	}
	return reversed
}

// LineAfter returns the number that a line of the named file has after the change.
func (s Set) LineAfter(name string, line int) int {
	f, found := s.Find(name)
	if !found || f.Action() != Edited {
		return line
	}
	return f.newLine(line)
}

// Diff returns the changes as a patch for git apply. It has no "diff --git" lines: with them, git would silently skip
// every file of a project that is in a subfolder of its repository.
func (s Set) Diff() string {
	var out strings.Builder
	for _, f := range s {
		oldLabel := label("a/"+f.Path, f.Old)
		newLabel := label("b/"+f.Path, f.New)
		out.WriteString(udiff.Unified(oldLabel, newLabel, string(f.Old), string(f.New)))
	}
	return out.String()
}

// label returns the file name for the --- or +++ line of a diff, quoted as git would quote it.
func label(name string, content []byte) string {
	switch {
	case content == nil:
		return "/dev/null"
	case strings.ContainsAny(name, " \t\n\"\\"):
		return strconv.Quote(name)
	}
	return name
}
