package render

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// autolinked matches a word that GitHub would turn into a mention, a reference or
// a link. It does so even after a backslash, but never inside code.
var autolinked = regexp.MustCompile("(?i)[^\\s|`]*(?:@|#|://|www\\.|gh-\\d|mailto:|xmpp:)[^\\s|`]*")

var markup = strings.NewReplacer(
	`\`, `\\`, "`", "&#96;", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", "&lt;", ">", "&gt;",
	"&", "&amp;", "|", `\|`, "~", `\~`, "$", `\$`)

// Escape makes text show as it is in GitHub's Markdown, in a table or after the
// start of a line.
func Escape(text string) string {
	text = oneLine(text)
	var out strings.Builder
	done := 0
	for _, match := range autolinked.FindAllStringIndex(text, -1) {
		start, end := match[0], match[1]
		out.WriteString(markup.Replace(text[done:start]))
		out.WriteString("`" + text[start:end] + "`")
		done = end
	}
	return out.String() + markup.Replace(text[done:])
}

// oneLine keeps text from a project on its line, and away from the terminal's controls.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)
}

// Fence puts text in a code block that the text cannot close.
func Fence(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence + "\n"
}

// Table writes a Markdown table whose cells are all plain text.
func Table(header []string, rows [][]string) string {
	var out strings.Builder
	out.WriteString(tableHead(header))
	for _, row := range rows {
		out.WriteString(tableRow(row))
	}
	return out.String()
}

func tableHead(header []string) string {
	return tableRow(header) + strings.Repeat("|---", len(header)) + "|\n"
}

func tableRow(cells []string) string {
	return "| " + strings.Join(mapCells(cells, Escape), " | ") + " |\n"
}

func mapCells(row []string, convert func(string) string) []string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = convert(cell)
	}
	return cells
}

// Link links to a line of source. A saved report may have been edited, so only a
// plain address on GitHub stays a link.
func Link(link report.SourceLink) string {
	if !strings.HasPrefix(link.URL, "https://github.com/") || strings.ContainsAny(link.URL, " ()<>\\\n\r\t") {
		return "At " + Escape(link.String())
	}
	return "[" + Escape(link.String()) + "](" + link.URL + ")"
}
