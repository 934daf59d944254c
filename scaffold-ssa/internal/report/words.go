package report

import (
	"fmt"
	"strings"
)

// Count formats a number with its noun, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// ListFirst joins the first few items and counts the rest, as in "a, b and 3 more".
func ListFirst(items []string, most int) string {
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
}

// Clip cuts text that has more than the given number of characters, and marks the cut with an ellipsis.
func Clip(text string, most int) string {
	runes := []rune(text)
	if len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}
