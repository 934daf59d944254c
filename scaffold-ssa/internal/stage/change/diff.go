package change

import (
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff writes a patch for `git apply`. It has no "diff --git" lines: with them,
// git would silently skip every file of a project that is not at its repository's top.
func (s Set) Diff() string {
	var out strings.Builder
	for _, f := range s {
		oldLabel := label("a/"+f.Path, f.Old)
		newLabel := label("b/"+f.Path, f.New)
		out.WriteString(udiff.Unified(oldLabel, newLabel, string(f.Old), string(f.New)))
	}
	return out.String()
}

// label names one side of a file's diff, quoted as git would.
func label(name string, content []byte) string {
	switch {
	case content == nil:
		return "/dev/null"
	case strings.ContainsAny(name, " \t\n\"\\"):
		return strconv.Quote(name)
	}
	return name
}
