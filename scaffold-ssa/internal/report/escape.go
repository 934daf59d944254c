package report

import (
	"regexp"
	"strings"
)

// live matches a word that GitHub would turn into a mention, a reference or a
// link. It does so even after a backslash, but never inside code.
var live = regexp.MustCompile("(?i)[^\\s|`]*(?:@|#|://|www\\.|gh-\\d|mailto:|xmpp:)[^\\s|`]*")

var markup = strings.NewReplacer(
	`\`, `\\`, "`", "&#96;", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", "&lt;", ">", "&gt;",
	"&", "&amp;", "|", `\|`, "~", `\~`, "$", `\$`)

// Escape makes text show as it is in GitHub's Markdown, in a table or after the
// start of a line.
func Escape(text string) string {
	text = oneLine(text)
	var out strings.Builder
	done := 0
	for _, at := range live.FindAllStringIndex(text, -1) {
		out.WriteString(markup.Replace(text[done:at[0]]) + "`" + text[at[0]:at[1]] + "`")
		done = at[1]
	}
	return out.String() + markup.Replace(text[done:])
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
