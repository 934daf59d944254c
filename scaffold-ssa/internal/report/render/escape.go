package render

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/scaffold-ssa/scaffold-ssa/scaffold-ssa/internal/report"
)

// autolinked matches a word that GitHub would turn into a mention, a reference or
// a link. A backslash does not prevent that, but a code span does.
var autolinked = regexp.MustCompile("(?i)[^\\s|`]*(?:@|#|://|www\\.|gh-\\d|mailto:|xmpp:)[^\\s|`]*")

var markupEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "&#96;", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", "&lt;", ">", "&gt;",
	"&", "&amp;", "|", `\|`, "~", `\~`, "$", `\$`)

// Escape makes text show literally in GitHub's Markdown. The result is safe in a table
// cell or within a line, but not at the start of one.
func Escape(text string) string {
	text = oneLine(text)
	var out strings.Builder
	done := 0
	for _, match := range autolinked.FindAllStringIndex(text, -1) {
		start, end := match[0], match[1]
		out.WriteString(markupEscaper.Replace(text[done:start]))
		out.WriteString("`" + text[start:end] + "`")
		done = end
	}
	return out.String() + markupEscaper.Replace(text[done:])
}

// oneLine replaces line breaks and control characters with spaces.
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

// Table returns a Markdown table whose cells are all plain text.
func Table(header []string, rows [][]string) string {
	return tableHead(header) + strings.Join(toStrings(rows, tableRow), "")
}

func tableHead(header []string) string {
	return tableRow(header) + strings.Repeat("|---", len(header)) + "|\n"
}

func tableRow(cells []string) string {
	return "| " + strings.Join(toStrings(cells, Escape), " | ") + " |\n"
}

func toStrings[T any](items []T, convert func(T) string) []string {
	converted := make([]string, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Link returns a Markdown link to a line of source. A saved report may have been
// edited, so anything but a plain GitHub URL is shown as text.
func Link(link report.SourceLink) string {
	if !strings.HasPrefix(link.URL, "https://github.com/") || strings.ContainsAny(link.URL, " ()<>\\\n\r\t") {
		return "At " + Escape(link.String())
	}
	return "[" + Escape(link.String()) + "](" + link.URL + ")"
}
