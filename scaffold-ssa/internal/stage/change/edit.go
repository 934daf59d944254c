// Package change represents text edits and changed files as data, and prints them as a diff. It must not touch the
// disk, or know what an edit means.
package change

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Edit replaces the bytes from Start up to End of a file with Text. A missing file is created. Text has LF line ends,
// which are converted if the file uses CRLF.
type Edit struct {
	Path       string
	Start, End int
	Text       string
}

// Splice applies edits to the content of one file. Insertions at the same offset keep their order.
func Splice(data []byte, edits []Edit) ([]byte, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	crlf := UsesCRLF(data)
	out := []byte{} // never nil, which stands for a missing file
	done := 0
	for _, e := range edits {
		if e.Start < done || e.End < e.Start || e.End > len(data) {
			return nil, fmt.Errorf("%s: edits overlap at byte %d; please report this as a bug", e.Path, e.Start)
		}
		if crlf {
			e.Text = ToCRLF(e.Text)
		}
		out = append(out, data[done:e.Start]...)
		out = append(out, e.Text...)
		done = e.End
	}
	return append(out, data[done:]...), nil
}

// BOM is the byte order mark that some editors put at the start of a file.
const BOM = "\ufeff"

// UsesCRLF reports whether most lines end in CRLF.
func UsesCRLF(data []byte) bool {
	return 2*bytes.Count(data, []byte("\r\n")) > bytes.Count(data, []byte("\n"))
}

func ToLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func ToCRLF(text string) string { return strings.ReplaceAll(ToLF(text), "\n", "\r\n") }

// LineAt returns the number of the line that contains data[offset], counting from 1.
func LineAt(data []byte, offset int) int { return 1 + countLines(data[:offset]) }

func countLines(data []byte) int { return bytes.Count(data, []byte("\n")) }
