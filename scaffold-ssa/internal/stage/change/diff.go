package change

import (
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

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
