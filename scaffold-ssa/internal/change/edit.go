// Package change treats edits as data: it stages a project, applies edits to the
// copy, diffs it and writes the result back. It does not know what the edits mean.
package change

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Edit replaces the bytes from Start to End of a file, which it creates if need
// be. Text has LF line ends; they become CRLF in a file that uses those.
type Edit struct {
	Path       string
	Start, End int
	Text       string
}

// Splice applies the edits of one file. Insertions at one place keep their order.
func Splice(data []byte, edits []Edit) ([]byte, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	out, done, crlf := []byte{}, 0, UsesCRLF(data)
	for _, e := range edits {
		if e.Start < done || e.End < e.Start || e.End > len(data) {
			return nil, fmt.Errorf("%s: edits overlap at byte %d; please report this as a bug", e.Path, e.Start)
		}
		if crlf {
			e.Text = ToCRLF(e.Text)
		}
		out = append(append(out, data[done:e.Start]...), e.Text...)
		done = e.End
	}
	return append(out, data[done:]...), nil
}

// UsesCRLF reports whether most lines end in CRLF.
func UsesCRLF(data []byte) bool {
	return 2*bytes.Count(data, []byte("\r\n")) > bytes.Count(data, []byte("\n"))
}

// ToLF gives text LF line ends.
func ToLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// ToCRLF gives text CRLF line ends.
func ToCRLF(text string) string { return strings.ReplaceAll(ToLF(text), "\n", "\r\n") }
