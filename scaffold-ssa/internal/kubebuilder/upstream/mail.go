package upstream

import (
	"bytes"
	"fmt"
	"go/doc/comment"
	"net/mail"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// mailStart is the fixed line by which git tells where a patch starts. The
// zeros stand for the commit, which does not exist yet.
const mailStart = "From 0000000000000000000000000000000000000000 Mon Sep 17 00:00:00 2001"

// mail formats a commit as "git format-patch" does. It has no date, so the
// same checkout always gives the same bytes and "git am" uses the current time.
func (pr pullRequest) mail(author mail.Address, summaries []string, changes []change) []byte {
	var out bytes.Buffer
	fmt.Fprintln(&out, mailStart)
	fmt.Fprintf(&out, "From: %s\n", author.String())
	fmt.Fprintf(&out, "Subject: [PATCH] %s\n\n", pr.subject)
	out.Write(wrap(append([]string{pr.reason}, summaries...)))
	out.WriteString("---\n")
	for _, c := range changes {
		writeDiff(&out, c)
	}
	return out.Bytes()
}

// wrap wraps paragraphs to the width of a commit message. The printer of doc
// comments is the standard library's only way to wrap text.
func wrap(paragraphs []string) []byte {
	var parser comment.Parser
	printer := comment.Printer{TextWidth: 72}
	return printer.Text(parser.Parse(strings.Join(paragraphs, "\n\n")))
}

func writeDiff(out *bytes.Buffer, c change) {
	from := "a/" + c.path
	to := "b/" + c.path
	fmt.Fprintf(out, "diff --git %s %s\n", from, to)
	if c.before == "" {
		out.WriteString("new file mode 100644\n")
		from = "/dev/null"
	}
	out.WriteString(udiff.Unified(from, to, c.before, c.after))
}
